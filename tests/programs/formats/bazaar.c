/*
 * Seeded traffic from several threads, tests and processes, with one spike and a line that grows.
 * The child starts after the overall peak. Built with STALL it is a library, whose haggle() has a
 * namesake in the program.
 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ustack/ustack.h>

#define SHELVES 64
#define ROUNDS 12

static void *volatile kept;

static void haggle(size_t bytes)
{
	kept = malloc(bytes);
}

#ifdef STALL
void open_stall(void)
{
	haggle(30000);
}
#else
void open_stall(void);

struct trader {
	unsigned seed;
	char *shelves[SHELVES];
};

static void stock_spice(struct trader *trader, int shelf)
{
	trader->shelves[shelf] = malloc(1 + rand_r(&trader->seed) % 300);
}

static void stock_cloth(struct trader *trader, int shelf, int bolts)
{
	if (bolts)
		stock_cloth(trader, shelf, bolts - 1);
	else
		trader->shelves[shelf] = calloc(7, 1 + rand_r(&trader->seed) % 200);
}

static void *trade(void *data)
{
	struct trader *trader = data;

	for (int deal = 0; deal < 300; deal++) {
		int shelf = rand_r(&trader->seed) % SHELVES;
		int kind = rand_r(&trader->seed) % 5;

		if (kind == 0) {
			trader->shelves[shelf] = realloc(trader->shelves[shelf], 100 + deal);
			continue;
		}
		free(trader->shelves[shelf]);
		if (kind == 1)
			stock_spice(trader, shelf);
		else if (kind == 2)
			stock_cloth(trader, shelf, deal % 3);
		else
			trader->shelves[shelf] = NULL;
		if (kind == 3)
			free(kept = malloc(40));
	}
	return NULL;
}

static void flash_sale(void)
{
	free(kept = malloc(400000));
}

static void open_gates(int round)
{
	ustack_window_begin("cycle");
	kept = malloc(2000);
	if (round == ROUNDS / 2)
		flash_sale();
	ustack_window_end("cycle");
}

static void market_day(struct trader traders[2], int round)
{
	pthread_t partner;

	ustack_test_begin(round % 3 ? "Market.Weekday" : "Market.<i>Fair's</i>");
	pthread_create(&partner, NULL, trade, &traders[1]);
	trade(&traders[0]);
	pthread_join(partner, NULL);
	ustack_test_end();
}

int main(void)
{
	static struct trader traders[] = {{.seed = 1}, {.seed = 2}, {.seed = 3}, {.seed = 4}};

	haggle(20000);
	open_stall();
	for (int round = 0; round < ROUNDS; round++) {
		open_gates(round);
		market_day(traders, round);
	}
	if (!fork()) {
		market_day(traders + 2, 0);
		return 0;
	}
	trade(&traders[0]);
	return wait(NULL) < 0;
}
#endif
