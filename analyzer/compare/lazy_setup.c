#include "analyzer/compare/lazy_setup.h"

#include <string.h>

/* One line in one run, where some of its blocks outlived the test. */
struct keeping {
	guint run;
	uint32_t line;
	uint32_t process;
	const char *function;
	/**
	 * All that the line did in the run. If other tests of the process use the line too, only
	 * what its stacks with such blocks did.
	 */
	struct costs costs;
	bool is_credited;
};

/* How many runs of a process allocate at a line, and how many keep blocks from it. */
struct line_use {
	guint last_run;
	guint runs;
	guint keepings;
};

struct survey {
	/** Of struct keeping, in the order of the runs. */
	GArray *keepings;
	/** Of struct line_use, and its places by process and line. */
	GArray *uses;
	struct id_map use_ids;
};

static const struct report_run *run_at(const struct lazy_setup *setup, guint run)
{
	return &g_array_index(setup->runs, struct report_run, run);
}

/* What a census proves leaked is of no use to a later test, so it is not set-up. */
static bool part_leaks(const GArray *parts, guint index)
{
	return g_array_index(parts, struct test_part, index).figures.leaked_blocks > 0;
}

static struct keeping *keeping_at(const struct survey *survey, guint index)
{
	return &g_array_index(survey->keepings, struct keeping, index);
}

static struct line_use *use_find(struct survey *survey, uint32_t process, uint32_t line)
{
	uint32_t id = id_map_intern(&survey->use_ids, id_pair(process, line), survey->uses->len);

	if (id == survey->uses->len)
		g_array_set_size(survey->uses, id + 1);
	return &g_array_index(survey->uses, struct line_use, id);
}

static void uses_count(struct survey *survey, const struct lazy_setup *setup, guint index)
{
	const struct report_run *run = run_at(setup, index);

	for (guint i = 0; i < run->parts->len; i++) {
		struct line_use *use =
			use_find(survey, run->run->process->index,
				 g_array_index(run->parts, struct test_part, i).site->line);

		use->runs += !use->runs || use->last_run != index;
		use->last_run = index;
	}
}

static void keepings_add(struct survey *survey, const struct lazy_setup *setup, guint index)
{
	const struct report_run *run = run_at(setup, index);
	const GArray *charges = setup->charges->pdata[index];
	uint32_t process = run->run->process->index;
	struct id_map by_line = {0};

	for (guint i = 0; i < charges->len; i++) {
		const struct charge *charge = &g_array_index(charges, struct charge, i);
		const struct budget *function = setup->functions->list->pdata[charge->function];
		struct keeping fresh = {index, charge->site->line, process,
					.function = function->name};

		if (!g_array_index(run->parts, struct test_part, i).outlives ||
		    part_leaks(run->parts, i) || id_map_find(&by_line, fresh.line))
			continue;
		id_map_insert(&by_line, fresh.line,
			      g_array_append_val(survey->keepings, fresh)->len);
		use_find(survey, process, fresh.line)->keepings++;
	}
	for (guint i = 0; by_line.count && i < charges->len; i++) {
		const struct charge *charge = &g_array_index(charges, struct charge, i);
		uint32_t number = id_map_find(&by_line, charge->site->line);

		if (number && !part_leaks(run->parts, i) &&
		    (g_array_index(run->parts, struct test_part, i).outlives ||
		     use_find(survey, process, charge->site->line)->runs == 1)) {
			costs_add(&keeping_at(survey, number - 1)->costs, &charge->costs);
			keeping_at(survey, number - 1)->costs.of[COST_PEAK] = 0;
		}
	}
	id_map_clear(&by_line);
}

static struct survey survey_make(const struct lazy_setup *setup)
{
	struct survey survey = {.keepings = g_array_new(FALSE, FALSE, sizeof(struct keeping)),
				.uses = g_array_new(FALSE, TRUE, sizeof(struct line_use))};

	for (guint i = 0; i < setup->runs->len; i++)
		uses_count(&survey, setup, i);
	for (guint i = 0; i < setup->runs->len; i++)
		keepings_add(&survey, setup, i);
	return survey;
}

static void survey_deinit(struct survey *survey)
{
	g_array_unref(survey->keepings);
	g_array_unref(survey->uses);
	id_map_clear(&survey->use_ids);
}

/* Moves up to @amount from the charges of @keeping's line to what its run paid once. */
static void keeping_credit(const struct lazy_setup *setup, struct keeping *keeping,
			   struct costs amount)
{
	const GArray *parts = run_at(setup, keeping->run)->parts;
	GArray *charges = setup->charges->pdata[keeping->run];

	keeping->is_credited = true;
	for (int outlives = 1; outlives >= 0; outlives--) {
		for (guint i = 0; i < charges->len; i++) {
			struct charge *charge = &g_array_index(charges, struct charge, i);

			if (charge->site->line != keeping->line || part_leaks(parts, i) ||
			    g_array_index(parts, struct test_part, i).outlives != outlives)
				continue;
			for (enum cost cost = 0; cost < COST_COUNT; cost++) {
				uint64_t taken = MIN(amount.of[cost], charge->costs.of[cost]);

				amount.of[cost] -= taken;
				charge->costs.of[cost] -= taken;
				setup->paid[keeping->run].of[cost] += taken;
			}
		}
	}
}

static int keeping_compare(const void *left, const void *right)
{
	uint32_t a = ((const struct keeping *)left)->line;
	uint32_t b = ((const struct keeping *)right)->line;

	return (a > b) - (a < b);
}

void lazy_setup_find(const struct lazy_setup *setup, struct budgets *once)
{
	struct survey survey = survey_make(setup);

	g_array_sort(survey.keepings, keeping_compare);
	for (guint first = 0, end; first < survey.keepings->len; first = end) {
		const struct keeping *model = keeping_at(&survey, first);
		bool is_once = true;

		for (end = first;
		     end < survey.keepings->len && keeping_at(&survey, end)->line == model->line;
		     end++) {
			const struct keeping *other = keeping_at(&survey, end);

			is_once &= use_find(&survey, other->process, other->line)->keepings == 1 &&
				   !memcmp(&other->costs, &model->costs, sizeof(model->costs));
		}
		if (!is_once)
			continue;

		struct budget *budget = budgets_add(once, model->function);

		/* With a process for each test, a leak in every test has the same shape. */
		budget->times = end - first;
		budget->costs = model->costs;
		for (guint i = first; i < end; i++)
			keeping_credit(setup, keeping_at(&survey, i), budget->costs);
	}
	survey_deinit(&survey);
}

/* The ways in which a keeping may be a budget's, the surest first. */
enum likeness {
	LIKE_IN_ALL,
	/** Its function was renamed, so no keeping is like the budget in all. */
	LIKE_IN_FIGURES,
	LIKE_IN_NAME,
	LIKENESS_COUNT,
};

static bool keeping_is_like(const struct keeping *keeping, const struct budget *budget,
			    enum likeness likeness)
{
	enum cost count =
		budget->costs.of[COST_UNFREED_BLOCKS] || keeping->costs.of[COST_UNFREED_BLOCKS]
			? COST_UNFREED_BLOCKS
			: COST_ALLOCATIONS;
	enum cost size = count == COST_ALLOCATIONS ? COST_BYTES : COST_UNFREED;

	return (likeness == LIKE_IN_NAME || (keeping->costs.of[count] == budget->costs.of[count] &&
					     keeping->costs.of[size] == budget->costs.of[size])) &&
	       (likeness == LIKE_IN_FIGURES || !strcmp(keeping->function, budget->name));
}

/*
 * A function may also be missing from a run because the tests that need it were left out, and the
 * size of a single block is too little to know it by.
 */
static bool budget_may_be_renamed(const struct lazy_setup *setup, const struct budget *budget,
				  const struct budgets *tests)
{
	if (budgets_find(setup->functions, budget->name))
		return false;
	if (budget->costs.of[COST_ALLOCATIONS] > 1)
		return true;
	for (guint i = 0; i < setup->runs->len; i++) {
		const struct budget *test = budgets_find(tests, run_at(setup, i)->run->name);

		if (test && test->once.of[COST_BYTES] >= budget->costs.of[COST_BYTES])
			return true;
	}
	return false;
}

struct costs lazy_setup_credit(const struct lazy_setup *setup, const struct budgets *once,
			       const struct budgets *tests)
{
	struct survey survey = survey_make(setup);
	g_autofree bool *is_used = g_new0(bool, once->list->len + 1);
	/* By process and budget: in how many tests it was paid. */
	g_autoptr(GArray) counts = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	struct id_map count_ids = {0};
	struct costs unused = {0};

	for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
		for (guint at = 0; at < once->list->len; at++) {
			const struct budget *budget = once->list->pdata[at];

			if (likeness == LIKE_IN_FIGURES &&
			    (is_used[at] || !budget_may_be_renamed(setup, budget, tests)))
				continue;
			for (guint i = 0; i < survey.keepings->len; i++) {
				struct keeping *keeping = keeping_at(&survey, i);

				if (keeping->is_credited ||
				    !keeping_is_like(keeping, budget, likeness))
					continue;

				uint32_t id = id_map_intern(
					&count_ids, id_pair(keeping->process, at), counts->len);

				g_array_set_size(counts, MAX(counts->len, id + 1));
				if (g_array_index(counts, uint64_t, id)++ >= budget->times)
					continue;
				keeping_credit(setup, keeping, budget->costs);
				is_used[at] = true;
			}
		}
	}
	for (guint at = 0; at < once->list->len; at++)
		if (!is_used[at])
			costs_add(&unused, &((const struct budget *)once->list->pdata[at])->costs);
	id_map_clear(&count_ids);
	survey_deinit(&survey);
	return unused;
}
