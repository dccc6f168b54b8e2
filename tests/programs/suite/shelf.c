/*
 * A small library and its tests, marked by hand. The arguments are the tests to run, in that order;
 * without any, all but the odd ones run. Each word in $CHANGE turns on one change to the code.
 * Tests find the lines by their `@` marks.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ustack/ustack.h>

#define SIZED_TESTS 30

static void *volatile seen;

static bool changed(const char *word)
{
	const char *changes = getenv("CHANGE");

	return changes && strstr(changes, word);
}

static void use(void *block)
{
	seen = block;
	free(block);
}

static void word_read(void)
{
	use(malloc(12));
	if (changed("extra"))
		use(malloc(40)); /* @extra */
}

static void page_print(int words)
{
	use(malloc((size_t)words * (changed("buffer") ? 900 : 8))); /* @buffer */
	use(malloc(5));
}

static void index_sort(void)
{
	use(malloc(7));
	use(malloc(9));
}

struct book {
	char *title;
	char *cover;
	char *notes;
};

static void book_annotate(struct book *book)
{
	book->cover = malloc(20);
	book->notes = malloc(30);
}

static void book_read(int words)
{
	struct book *book = malloc(sizeof(*book)); /* @book */

	book->title = malloc(1); /* @title */
	book_annotate(book);
	for (int i = 0; i < (changed("fewer") ? words / 2 : words); i++)
		word_read();
	if (words % 2)
		page_print(words);
	for (int i = 0; words % 3 == 0 && i < (changed("loop") ? 9 : 6); i++)
		index_sort(); /* @loop */
	seen = book;
	if (changed("structure"))
		return;
	if (!changed("leak"))
		use(book->title);
	use(book->cover);
	use(book->notes);
	use(book);
}

static void stack_move(void)
{
	void *held[8];

	for (int i = 0; i < 8; i++) {
		seen = held[i] = malloc(1000); /* @held */
		if (!changed("hold"))
			use(held[i]);
	}
	for (int i = 0; changed("hold") && i < 8; i++)
		use(held[i]);
}

/* Two ways of making the first test that needs it pay. */
static void tables_need(void)
{
	static void *by_hand, *marked;

	for (int i = 0; !by_hand && i < 10; i++) {
		void *draft = malloc(500);

		seen = draft;
		if (i < 9 || changed("tidy"))
			use(draft);
		if (i == 9)
			by_hand = &by_hand;
	}
	if (!marked) {
		ustack_setup_begin();
		book_read(50);
		marked = malloc(64);
		ustack_setup_end();
	}
}

static void *worker_run(void *data)
{
	book_read(4);
	return data;
}

static void test_run(const char *name)
{
	pthread_t worker;

	ustack_test_begin(name);
	if (!strncmp(name, "words-", strlen("words-"))) {
		book_read((int)strtol(name + strlen("words-"), NULL, 10));
	} else if (!strncmp(name, "lazy", strlen("lazy"))) {
		tables_need();
		word_read();
	} else if (!strcmp(name, "move")) {
		stack_move();
	} else if (!strcmp(name, "thread")) {
		pthread_create(&worker, NULL, worker_run, NULL);
		pthread_join(worker, NULL);
		use(malloc(1));
	} else if (!strcmp(name, "death")) {
		if (!fork()) {
			book_read(9);
			abort();
		}
		wait(NULL);
	} else if (!strcmp(name, "exit")) {
		exit(0);
	} else {
		word_read();
	}
	ustack_test_end();
}

int main(int argc, char **argv)
{
	static const char *const others[] = {"lazy-a", "lazy-b", "move", "thread", "death"};

	/* Outside any test. */
	book_read(2);
	for (int i = 1; i < argc; i++)
		test_run(argv[i]);
	for (int i = 1; argc == 1 && i <= SIZED_TESTS; i++)
		test_run((char[]){'w', 'o', 'r', 'd', 's', '-', '0' + i / 10, '0' + i % 10, '\0'});
	for (size_t i = 0; argc == 1 && i < sizeof(others) / sizeof(others[0]); i++)
		test_run(others[i]);
}
