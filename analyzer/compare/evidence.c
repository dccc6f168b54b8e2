#include "analyzer/compare/evidence.h"

#include "analyzer/compare/forbidden.h"
#include "analyzer/report/test_code.h"

static void warnings_adopt(const struct report *report, const char *const *kinds,
			   struct warning_list *gaps)
{
	for (guint i = 0; i < report->warnings.items->len; i++) {
		const struct warning *warning = warning_list_at(&report->warnings, i);

		if (g_strv_contains(kinds, warning->kind))
			warning_list_add(gaps, warning->kind, "%s", warning->message);
	}
}

static void trace_examine(const struct report *report, const struct evidence_needs *needs,
			  struct warning_list *gaps)
{
	static const char *const kinds[] = {
		"events-lost",      "damaged-trace", "frees-missed",   "no-allocations",
		"nothing-selected", "no-windows",    "missing-stacks", NULL};
	guint known = gaps->items->len;

	warnings_adopt(report, kinds, gaps);
	if (!report->profile->recorded_allocations && !warning_list_has(gaps, "no-allocations"))
		warning_list_add(gaps, "no-allocations", "the trace holds no allocations");
	if (!report->complete && gaps->items->len == known &&
	    !(needs->only_leaks && report->leaks.is_enough))
		warning_list_add(gaps, "incomplete",
				 "operations may be missing from the trace: see the warnings");
	warnings_adopt(report, (const char *const[]){"crashed", "killed", NULL}, gaps);
	if (!needs->is_subset)
		warnings_adopt(report, (const char *const[]){"no-match", NULL}, gaps);
	if (needs->only_tests)
		warnings_adopt(report,
			       (const char *const[]){"unfinished-test", "overlapping-tests", NULL},
			       gaps);
	if (report->sample_bytes)
		warning_list_add(gaps, "sampled",
				 "the trace is sampled, so it can miss any one allocation\n"
				 "record without --sample");
}

/* Returns, for each of the heap's sites, whether the verdict rests on it. */
static bool *sites_mark(const struct report *report, bool only_tests)
{
	const struct site_table *heap = report_heap(report);
	bool *is_judged = g_new0(bool, heap->sites->len + 1);

	for (guint cell = 0; cell < heap->ledger->cells->len; cell++)
		is_judged[heap->site_of_cell[cell]] |=
			!only_tests || ledger_owner(heap->ledger, cell)->test;
	return is_judged;
}

static void symbols_examine(const struct report *report, const bool *is_judged,
			    const struct evidence_needs *needs, struct warning_list *gaps)
{
	/* Tests need them to tell a framework's inlined code from their own. */
	bool needs_inlines = needs->paths || needs->forbidden || needs->only_tests;
	struct resolver *resolver = report->resolver;
	const struct site_table *heap = report_heap(report);
	bool *is_seen = g_new0(bool, stack_table_count(resolver->stacks) + 1);
	g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < heap->sites->len; i++) {
		for (uint32_t stack = site_at(heap, i)->stack;
		     is_judged[i] && stack_has_frames(stack) && !is_seen[stack];
		     stack = stack_table_parent(resolver->stacks, stack)) {
			const struct report_frame *frame = resolver_leaf(resolver, stack);
			const struct module *module = resolver_location(resolver, stack)->module;

			if (needs->only_tests && test_code_is_framework(frame))
				break;
			is_seen[stack] = true;
			if (frame->rank != RANK_OWN || frame->symbol.file ||
			    (frame->name && !needs_inlines) || !module ||
			    !g_hash_table_add(modules, (void *)module))
				continue;

			const struct module_problem *problem =
				symbolizer_problem(resolver->symbolizer, module);

			if (problem)
				warning_list_add(gaps, problem->kind,
						 "your code cannot be named: %s\n%s%sif it is not "
						 "your code, say what is with --own",
						 problem->headline, problem->details ?: "",
						 problem->details && *problem->details ? "\n" : "");
		}
	}
	g_free(is_seen);
}

void evidence_examine(const struct report *report, const struct evidence_needs *needs,
		      struct warning_list *gaps)
{
	const struct site_table *heap = report_heap(report);
	bool is_unfreed_uncertain = false;

	trace_examine(report, needs, gaps);
	for (guint i = 0; needs->leaks && i < report->leaks.gaps.items->len; i++)
		warning_list_add(gaps, warning_list_at(&report->leaks.gaps, i)->kind, "%s",
				 warning_list_at(&report->leaks.gaps, i)->message);
	if (!report->profile->recorded_allocations)
		return;

	bool *is_judged = sites_mark(report, needs->only_tests);

	if (!needs->only_leaks)
		symbols_examine(report, is_judged, needs, gaps);
	for (guint i = 0; i < heap->sites->len; i++)
		is_unfreed_uncertain |= is_judged[i] && site_at(heap, i)->is_unfreed_uncertain;
	g_free(is_judged);
	if (needs->unfreed && is_unfreed_uncertain && report->complete)
		warning_list_add(gaps, "unfinished",
				 "the trace does not follow a process to its end, so what it left "
				 "unfreed is unknown");
	if (needs->forbidden)
		forbidden_examine(report, needs->forbidden, gaps);
}
