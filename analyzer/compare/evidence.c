#include "analyzer/compare/evidence.h"

#include <string.h>

#include "analyzer/base/spelling.h"
#include "analyzer/report/function_name.h"

static void trace_examine(const struct report *report, struct warning_list *gaps)
{
	static const char *const kinds[] = {"events-lost",    "damaged-trace",    "frees-missed",
					    "no-allocations", "nothing-selected", "no-match",
					    "no-windows",     "missing-stacks",   NULL};
	guint known = gaps->items->len;

	for (guint i = 0; i < report->warnings.items->len; i++) {
		const struct warning *warning = warning_list_at(&report->warnings, i);

		if (g_strv_contains(kinds, warning->kind))
			warning_list_add(gaps, warning->kind, "%s", warning->message);
	}
	if (!report->profile->recorded_allocations && !warning_list_has(gaps, "no-allocations"))
		warning_list_add(gaps, "no-allocations", "the trace holds no allocations");
	if (!report->complete && gaps->items->len == known)
		warning_list_add(gaps, "incomplete",
				 "operations may be missing from the trace: see the warnings");
	if (report->sample_bytes)
		warning_list_add(gaps, "sampled",
				 "the trace is sampled, so it can miss any one allocation\n"
				 "record without --sample");
}

static void symbols_examine(const struct report *report, bool needs_inlines,
			    struct warning_list *gaps)
{
	struct resolver *resolver = report->resolver;
	const struct site_table *heap = report_heap(report);
	bool *is_seen = g_new0(bool, stack_table_count(resolver->stacks) + 1);
	g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < heap->sites->len; i++) {
		for (uint32_t stack = site_at(heap, i)->stack;
		     stack_has_frames(stack) && !is_seen[stack];
		     stack = stack_table_parent(resolver->stacks, stack)) {
			const struct report_frame *frame = resolver_leaf(resolver, stack);
			const struct module *module = resolver_location(resolver, stack)->module;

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

static bool function_differs(const char *function, void *pattern)
{
	g_autofree char *name = function_name_shorten(function);

	return strcmp(function, pattern) != 0 && !function_name_matches(pattern, name);
}

/* A function that allocates nothing is in no stack, so its module has to vouch for it. */
static bool function_exists(const struct report *report, const char *pattern)
{
	struct resolver *resolver = report->resolver;
	g_autoptr(GPtrArray) modules = reader_modules(report->reader);

	for (guint i = 0; i < resolver->frames->len; i++)
		if (frame_matches(pattern, resolver->frames->pdata[i]))
			return true;
	for (int is_system = 0; is_system <= 1; is_system++) {
		for (guint i = 0; i < modules->len; i++) {
			const struct module *module = modules->pdata[i];

			if (module->kind != MODULE_KERNEL &&
			    module_is_system(module->path) == is_system &&
			    !symbolizer_visit_functions(resolver->symbolizer, module,
							function_differs, (void *)pattern))
				return true;
		}
	}
	return false;
}

void evidence_examine(const struct report *report, const struct evidence_needs *needs,
		      struct warning_list *gaps)
{
	const struct site_table *heap = report_heap(report);
	uint64_t cut_allocations = 0;
	bool is_unfreed_uncertain = false;

	trace_examine(report, gaps);
	if (!report->profile->recorded_allocations)
		return;
	symbols_examine(report, needs->paths || needs->forbidden, gaps);
	for (guint i = 0; i < heap->sites->len; i++) {
		const struct site *site = site_at(heap, i);

		cut_allocations += site->is_truncated ? site->figures.allocations : 0;
		is_unfreed_uncertain |= site->is_unfreed_uncertain;
	}
	if (needs->unfreed && is_unfreed_uncertain && report->complete)
		warning_list_add(gaps, "unfinished",
				 "the trace does not follow a process to its end, so what it left "
				 "unfreed is unknown");
	if (needs->forbidden && cut_allocations)
		warning_list_add(
			gaps, "stacks-cut",
			"the stacks of %s are cut short, and may hide a forbidden function\n"
			"record without --per-call, or leave them out with --thread or "
			"--within",
			COUNT_OF(cut_allocations, "allocation"));
	for (const char *const *name = needs->forbidden; name && *name; name++)
		if (!function_exists(report, *name))
			warning_list_add(gaps, "no-match",
					 "--forbid '%s' matches no function of the traced program",
					 *name);
}
