/* usage: gallery PAINTINGS. Known allocations on two threads, under names that look like markup. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define NOINLINE __attribute__((noinline))

static void *volatile kept;

static NOINLINE void hang_painting(void)
{
	kept = malloc(1000);
}

static NOINLINE void sell_tickets(int count)
{
	for (int i = 0; i < count; i++) {
		kept = malloc(24);
		free(kept);
	}
}

static void *guard_rooms(void *name)
{
	pthread_setname_np(pthread_self(), name);
	for (int i = 0; i < 7; i++)
		kept = malloc(3000);
	return NULL;
}

static NOINLINE void forge(void);

static NOINLINE void descend(int floors)
{
	if (floors)
		descend(floors - 1);
	else
		forge();
}

int main(int argc, char **argv)
{
	int paintings = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
	pthread_t guard;

	for (int i = 0; i < paintings; i++)
		hang_painting();
	sell_tickets(500000 / (paintings + 1));
	pthread_create(&guard, NULL, guard_rooms, "<b>guard\x1b[1m");
	pthread_join(guard, NULL);
	descend(120);
	return mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
}

#line 1 "<!--<img src=x onerror=alert(1)>#.c"
static void forge(void)
{
	kept = malloc(9000);
}
