#include "analyzer/compare/suite.h"

#include "analyzer/compare/call_paths.h"
#include "analyzer/compare/lazy_setup.h"

/* Returns each of @heap's lines' function, as a place in @functions, to which it adds them. */
static uint32_t *functions_number(const struct site_table *heap, struct budgets *functions)
{
	uint32_t *numbers = g_new(uint32_t, heap->lines->len + 1);
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < heap->lines->len; i++) {
		g_autoptr(GString) name = g_string_new(NULL);

		call_path_append_step(name, line_at(heap, i)->frame);
		if (!budgets_find(functions, name->str)) {
			void *place = GUINT_TO_POINTER(functions->list->len);

			g_hash_table_insert(places, budgets_add(functions, name->str), place);
		}
		numbers[i] = GPOINTER_TO_UINT(
			g_hash_table_lookup(places, budgets_find(functions, name->str)));
	}
	return numbers;
}

/* Returns an array of struct charge for each run, with a charge for each of its parts. */
static GPtrArray *runs_charge(const struct report *report, struct budgets *functions)
{
	GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	uint32_t *numbers = functions_number(report_heap(report), functions);

	for (guint i = 0; i < report->tests.runs->len; i++) {
		const GArray *parts = g_array_index(report->tests.runs, struct report_run, i).parts;
		GArray *charges =
			g_array_sized_new(FALSE, FALSE, sizeof(struct charge), parts->len);

		for (guint at = 0; at < parts->len; at++) {
			const struct test_part *part = &g_array_index(parts, struct test_part, at);
			struct charge charge = {part->site, numbers[part->site->line],
						costs_of(&part->figures)};

			g_array_append_val(charges, charge);
		}
		g_ptr_array_add(runs, charges);
	}
	g_free(numbers);
	return runs;
}

static struct costs charges_sum(const GArray *charges)
{
	struct costs sum = {0};

	for (guint i = 0; i < charges->len; i++)
		costs_add(&sum, &g_array_index(charges, struct charge, i).costs);
	return sum;
}

static bool costs_are_worse(const struct costs *a, const struct costs *b)
{
	static const enum cost order[] = {COST_UNFREED_BLOCKS, COST_ALLOCATIONS, COST_BYTES,
					  COST_PEAK};

	for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
		if (a->of[order[i]] != b->of[order[i]])
			return a->of[order[i]] > b->of[order[i]];
	return false;
}

/* @runs and @paid go by the run. */
static void test_add(struct suite *suite, const struct report_test *test, const GPtrArray *runs,
		     const struct costs *paid)
{
	struct budget *budget = budgets_add(&suite->budgets[BUDGET_TEST], test->name);
	const GPtrArray *functions = suite->budgets[BUDGET_FUNCTION].list;
	GArray *worst = NULL;
	struct costs worst_costs = {0};

	for (guint i = 0; i < test->runs->len; i++) {
		guint index = ((const struct report_run *)test->runs->pdata[i])->run->number - 1;
		struct costs costs = charges_sum(runs->pdata[index]);

		for (enum cost cost = 0; cost < COST_COUNT; cost++) {
			budget->costs.of[cost] = MAX(budget->costs.of[cost], costs.of[cost]);
			budget->once.of[cost] = MAX(budget->once.of[cost], paid[index].of[cost]);
		}
		if (!worst || costs_are_worse(&costs, &worst_costs)) {
			worst = runs->pdata[index];
			worst_costs = costs;
		}
	}
	g_assert(worst);
	g_ptr_array_add(suite->charges, g_array_ref(worst));
	for (guint i = 0; i < worst->len; i++) {
		const struct charge *charge = &g_array_index(worst, struct charge, i);

		costs_add(&((struct budget *)functions->pdata[charge->function])->costs,
			  &charge->costs);
	}
}

struct suite *suite_create(const struct report *report, const struct budgets *known)
{
	struct suite *suite = g_new0(struct suite, 1);

	for (int kind = 0; kind < BUDGET_KIND_COUNT; kind++)
		budgets_init(&suite->budgets[kind]);
	suite->charges = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	g_autoptr(GPtrArray) runs = runs_charge(report, &suite->budgets[BUDGET_FUNCTION]);
	g_autofree struct costs *paid = g_new0(struct costs, runs->len + 1);
	const struct lazy_setup setup = {report->tests.runs, runs, &suite->budgets[BUDGET_FUNCTION],
					 paid};

	if (known)
		suite->unpaid = lazy_setup_credit(&setup, &known[BUDGET_ONCE], &known[BUDGET_TEST]);
	else
		lazy_setup_find(&setup, &suite->budgets[BUDGET_ONCE]);
	for (guint i = 0; i < report->tests.tests->len; i++)
		test_add(suite, test_at(&report->tests, i), runs, paid);
	return suite;
}

void suite_destroy(struct suite *suite)
{
	for (int kind = 0; kind < BUDGET_KIND_COUNT; kind++)
		budgets_deinit(&suite->budgets[kind]);
	g_ptr_array_unref(suite->charges);
	g_free(suite);
}
