/* A program here is a set of scenarios, and its first argument picks one. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps a function, under its own name, in the stacks of what it calls. */
#ifdef __clang__
#define FRAME __attribute__((noinline, disable_tail_calls))
#else
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

static void *volatile kept;

/* Defines NAME(), which leaks SIZE bytes at each call. */
#define LEAKER(name, size)           \
	FRAME static void name(void) \
	{                            \
		kept = malloc(size); \
	}

/* Defines NAME(), which allocates SIZE bytes and frees them. */
#define CHURNER(name, size)                          \
	FRAME static void name(void)                 \
	{                                            \
		void *volatile block = malloc(size); \
		free(block);                         \
	}

struct scenario {
	const char *name;
	int (*run)(void);
};

/* clang-format off */
#define SCENARIO(name) {#name, name}
/* clang-format on */

#define SCENARIOS(...)                                                            \
	int main(int argc, char **argv)                                           \
	{                                                                         \
		static const struct scenario all[] = {__VA_ARGS__};               \
		setvbuf(stdout, NULL, _IONBF, 0);                                 \
		for (size_t i = 0; argc > 1 && i < sizeof all / sizeof *all; i++) \
			if (!strcmp(argv[1], all[i].name))                        \
				return all[i].run();                              \
		return 99;                                                        \
	}
