/* The lines of a test suite's baseline: what each test, or each function, may cost. */
#pragma once

#include <stdio.h>

#include "analyzer/compare/costs.h"

enum budget_kind {
	/** A test's own figures, which give the verdict. */
	BUDGET_TEST,
	/** A function's share of all tests, which only helps to find the line to blame. */
	BUDGET_FUNCTION,
	/** What a function allocates for the first test that needs it, and keeps: see suite.h. */
	BUDGET_ONCE,
	/** The blocks and bytes that a function leaks. */
	BUDGET_LEAK,
	BUDGET_KIND_COUNT,
};

struct budget {
	/** A test's may be any bytes. */
	char *name;
	struct costs costs;
	/** Of a test: what it paid of BUDGET_ONCE, which only the peak of `costs` includes. */
	struct costs once;
	/** Of BUDGET_ONCE: in how many tests of a process it may occur. */
	uint64_t times;
	/** Of a run's BUDGET_LEAK: how many of its bytes are in the figures of tests. */
	uint64_t leaked_in_tests;
};

/** Of one kind. Only BUDGET_ONCE may have a name twice. */
struct budgets {
	/** Of struct budget *. */
	GPtrArray *list;
	GHashTable *by_name;
};

void budgets_init(struct budgets *budgets);
void budgets_deinit(struct budgets *budgets);

/** Adds one whose figures are 0. */
struct budget *budgets_add(struct budgets *budgets, const char *name);

static inline struct budget *budgets_find(const struct budgets *budgets, const char *name)
{
	return g_hash_table_lookup(budgets->by_name, name);
}

/** The word that starts a line of @kind. */
const char *budget_keyword(enum budget_kind kind);

/** Writes a line for each, sorted, but for functions that allocate nothing. */
void budgets_write(FILE *out, enum budget_kind kind, const struct budgets *budgets);

/** Adds the budget that @text, a line after its keyword, gives. */
bool budgets_parse(struct budgets *budgets, enum budget_kind kind, const char *text,
		   GError **error);
