/* The tests of a trace by name, each with its own figures and the sites that make them up. */
#pragma once

#include "analyzer/base/warning_list.h"
#include "analyzer/heap/tests.h"
#include "analyzer/report/measure.h"
#include "analyzer/report/sites.h"

/** What one site did on one thread of a test. */
struct test_part {
	const struct site *site;
	/** `peak_bytes` is what it held at the test's own peak. */
	struct figures figures;
	/** Whether some of its blocks outlived the test, freed later or not. */
	bool outlives;
};

struct report_run {
	const struct test_run *run;
	/** The sum of its parts. */
	struct figures figures;
	/** Of struct test_part. */
	GArray *parts;
};

struct report_test {
	const char *name;
	/** Each is the highest of any of its runs. */
	struct figures figures;
	/** Of const struct report_run *. */
	GPtrArray *runs;
};

struct test_table {
	/** Of struct report_run, by the run's number less one. */
	GArray *runs;
	/** Of struct report_test, sorted by name. */
	GArray *tests;
};

/** @tests may be NULL, which leaves the table empty. Adds what is amiss to @warnings. */
void test_table_init(struct test_table *table, const struct tests *tests,
		     const struct site_table *heap, struct warning_list *warnings);
void test_table_deinit(struct test_table *table);

/** Sorts @tests, of const struct report_test *, with the highest @measure first. */
void report_tests_rank(GPtrArray *tests, enum measure measure);

static inline const struct report_test *test_at(const struct test_table *table, guint index)
{
	return &g_array_index(table->tests, struct report_test, index);
}
