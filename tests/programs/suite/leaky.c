/* Each argument is a test, or with BARE set just a step. LEAK names the functions that leak. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <ustack/ustack.h>

static void settle(void *block, const char *name)
{
	if (!strstr(getenv("LEAK") ?: "", name))
		free(block);
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
static void parse(void)
{
	settle(malloc(64), "parse"); /* @parse */
}

static void print(void)
{
	settle(malloc(64), "print"); /* @print */
}

static void tally(void)
{
	settle(malloc(8), "tally"); /* @tally */
}

// NOLINTEND(clang-analyzer-unix.Malloc)

static void configure(void)
{
	setenv("LEAKY", "1", 1);
	freelocale(newlocale(LC_ALL_MASK, "C.UTF-8", NULL) ?: newlocale(LC_ALL_MASK, "C", NULL));
}

/* A stale pointer on the stack would hide a leak. */
static void stack_wipe(void)
{
	char space[16384];

	explicit_bzero(space, sizeof(space));
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!getenv("BARE"))
			ustack_test_begin(argv[i]);
		if (!strcmp(argv[i], "parse"))
			parse();
		else if (!strcmp(argv[i], "print"))
			print();
		else if (!strcmp(argv[i], "tally"))
			tally();
		else
			configure();
		if (!getenv("BARE"))
			ustack_test_end();
	}
	stack_wipe();
	return 0;
}
