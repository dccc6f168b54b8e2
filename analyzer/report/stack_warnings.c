#include "analyzer/report/stack_warnings.h"

#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/base/spelling.h"
#include "analyzer/report/interpreters.h"
#include "analyzer/symbols/diagnosis.h"

#define MODULES_A_PASS 64
#define SUMMARY_LIBRARIES 4

/* A module that lacks names or lines. */
struct flaw {
	const struct module_problem *problem;
	/** Those with such a frame anywhere in their stacks, and of them those blamed on it. */
	uint64_t allocations;
	uint64_t blamed_allocations;
};

/* Returns the place of @module's flaw among @flaws, or ID_NONE. Equal flaws are one. */
static uint32_t flaw_intern(const struct resolver *resolver, const struct module *module,
			    GArray *flaws)
{
	struct flaw fresh = {.problem = symbolizer_problem(resolver->symbolizer, module)};

	if (!fresh.problem)
		return ID_NONE;
	for (guint i = 0; i < flaws->len; i++)
		if (!strcmp(g_array_index(flaws, struct flaw, i).problem->headline,
			    fresh.problem->headline))
			return i;
	return g_array_append_val(flaws, fresh)->len - 1;
}

/* Returns the flaws, and sets each location's place among them, or ID_NONE. */
static GArray *flaws_find(const struct resolver *resolver, uint32_t *flaw_of_location)
{
	GArray *flaws = g_array_new(FALSE, FALSE, sizeof(struct flaw));
	struct id_map first_locations = {0};

	for (uint32_t i = 0; i < stack_table_location_count(resolver->stacks); i++) {
		const struct module *module = stack_table_location(resolver->stacks, i)->module;
		uint32_t first = id_map_intern(&first_locations, (uintptr_t)module, i);

		if (first < i)
			flaw_of_location[i] = flaw_of_location[first];
		else
			flaw_of_location[i] =
				module ? flaw_intern(resolver, module, flaws) : ID_NONE;
	}
	id_map_clear(&first_locations);
	return flaws;
}

/* Most of a flawed module's frames may be whole. */
static void whole_locations_clear(const struct resolver *resolver, const GArray *flaws,
				  uint32_t *flaw_of_location)
{
	for (uint32_t i = 0; i < stack_table_location_count(resolver->stacks); i++) {
		if (flaw_of_location[i] == ID_NONE)
			continue;

		const struct module_problem *problem =
			g_array_index(flaws, struct flaw, flaw_of_location[i]).problem;
		size_t count;
		const struct frame *frames = symbolizer_resolve(
			resolver->symbolizer, stack_table_location(resolver->stacks, i), &count);

		if (!diagnosis_shows_in(problem, &frames[count - 1]))
			flaw_of_location[i] = ID_NONE;
	}
}

/* One pass down the tree gives every stack the set of these flaws that it has, as bits. */
static void flaws_count(const struct report *report, const uint32_t *flaw_of_location,
			GArray *flaws, uint32_t first)
{
	const struct stack_table *stacks = report->resolver->stacks;
	const struct site_table *heap = report_heap(report);
	uint32_t count = stack_table_count(stacks);
	uint64_t *sets = g_new0(uint64_t, MAX(count, WIRE_FIRST_STACK));

	for (uint32_t stack = WIRE_FIRST_STACK; stack < count; stack++) {
		uint64_t bit = (uint64_t)flaw_of_location[stack_table_leaf(stacks, stack)] - first;

		sets[stack] = sets[stack_table_parent(stacks, stack)] |
			      (bit < MODULES_A_PASS ? UINT64_C(1) << bit : 0);
	}
	for (guint i = 0; i < heap->sites->len; i++) {
		const struct site *site = site_at(heap, i);
		const struct report_frame *blamed = line_at(heap, site->line)->frame;

		for (uint64_t set = sets[site->stack]; set; set &= set - 1) {
			struct flaw *flaw =
				&g_array_index(flaws, struct flaw, first + __builtin_ctzll(set));

			flaw->allocations += site_figures(site).allocations;
			if (!g_strcmp0(blamed->symbol.module, flaw->problem->module->path))
				flaw->blamed_allocations += site_figures(site).allocations;
		}
	}
	g_free(sets);
}

/* A system library deserves more than a note only where the report is mostly about it. */
static bool flaw_is_minor(const struct report *report, const struct flaw *flaw)
{
	const struct module *module = flaw->problem->module;

	return module->kind != MODULE_KERNEL && module_is_system(module->path) &&
	       strcmp(flaw->problem->kind, "build-id-mismatch") != 0 &&
	       flaw->blamed_allocations * 2 <= report_heap(report)->total.allocations;
}

static void library_note(struct report *report, const struct flaw *flaw, const char *headline)
{
	GString *summary = report->library_summary;
	guint earlier = report->library_notes.items->len;

	warning_list_add(&report->library_notes, flaw->problem->kind, "%s", headline);
	if (earlier == SUMMARY_LIBRARIES)
		g_string_append(summary, " and more");
	if (earlier >= SUMMARY_LIBRARIES)
		return;
	g_string_append_printf(summary, "%s%s", earlier ? ", " : "system files lack some symbols: ",
			       path_base(flaw->problem->module->path));
	if (flaw->allocations)
		g_string_append_printf(summary, " (%s)",
				       earlier ? COUNT(flaw->allocations)
					       : COUNT_OF(flaw->allocations, "allocation"));
}

static int flaw_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct flaw *)left)->allocations;
	uint64_t b = ((const struct flaw *)right)->allocations;

	return (a < b) - (a > b);
}

static void flaw_warn(struct report *report, const struct flaw *flaw)
{
	const struct module_problem *problem = flaw->problem;
	bool has_details = problem->details && *problem->details;
	g_autofree char *headline =
		flaw->allocations ? g_strdup_printf("%s, in the stacks of %s", problem->headline,
						    COUNT_OF(flaw->allocations, "allocation"))
				  : g_strdup(problem->headline);

	if (!flaw_is_minor(report, flaw))
		warning_list_add(&report->warnings, problem->kind, "%s%s%s", headline,
				 has_details ? "\n" : "", has_details ? problem->details : "");
	else if (flaw->allocations || report->calls->probes->len || report->calls->slow_calls->len)
		library_note(report, flaw, headline);
}

static void modules_warn(struct report *report)
{
	uint32_t *flaw_of_location =
		g_new0(uint32_t, stack_table_location_count(report->resolver->stacks) + 1);
	g_autoptr(GArray) flaws = flaws_find(report->resolver, flaw_of_location);

	whole_locations_clear(report->resolver, flaws, flaw_of_location);
	for (uint32_t first = 0; first < flaws->len; first += MODULES_A_PASS)
		flaws_count(report, flaw_of_location, flaws, first);
	g_array_sort(flaws, flaw_compare);
	for (guint i = 0; i < flaws->len; i++)
		flaw_warn(report, &g_array_index(flaws, struct flaw, i));
	g_free(flaw_of_location);
}

static void replacements_note(struct report *report)
{
	const struct resolver *resolver = report->resolver;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (uint32_t i = 0; i < stack_table_location_count(resolver->stacks); i++) {
		const struct module *module = stack_table_location(resolver->stacks, i)->module;
		const char *kind = module && g_hash_table_add(seen, (void *)module)
					   ? symbolizer_replacement(resolver->symbolizer, module)
					   : NULL;

		if (kind)
			warning_list_add(
				&report->notes, kind,
				"%s has been replaced since the recording; names and lines are "
				"those of the copy in the trace",
				module->path);
	}
}

/* Stacks that end for one reason in one module. */
struct cut {
	enum wire_stop stop;
	const char *module;
	uint64_t allocations;
};

static const char *outermost_module(struct resolver *resolver, uint32_t stack)
{
	if (!stack_has_frames(stack))
		return NULL;
	while (stack_has_frames(stack_table_parent(resolver->stacks, stack)))
		stack = stack_table_parent(resolver->stacks, stack);

	const struct frame *outermost = &resolver_leaf(resolver, stack)->symbol;

	return outermost->is_generated ? NULL : outermost->module;
}

static void cut_warn(struct report *report, const struct cut *cut)
{
	g_autofree char *count = g_strdup(COUNT_OF(cut->allocations, "allocation"));
	const char *where = cut->module ?: "code outside every module, such as a JIT's";

	if (cut->stop == WIRE_STOP_DEPTH)
		warning_list_add(&report->notes, "stacks-cut",
				 "the stacks of %s were cut at the depth limit (%d frames in the "
				 "per-call form, %d in the packed)",
				 count, WIRE_PER_CALL_DEPTH, WIRE_MAX_DEPTH);
	else if (cut->stop == WIRE_STOP_NO_UNWIND_INFO)
		warning_list_add(&report->warnings, "no-unwind-info",
				 "no unwind data in %s: the stacks of %s end there%s", where, count,
				 cut->module ? "\nbuild it with -fasynchronous-unwind-tables, and "
					       "give its assembly code CFI directives"
					     : "");
	else if (cut->stop == WIRE_STOP_BAD_STACK)
		warning_list_add(
			&report->warnings, "bad-stack",
			"unwinding led outside the stack in %s: the stacks of %s end there", where,
			count);
	else if (!warning_list_has(&report->warnings, "missing-stacks"))
		warning_list_add(&report->warnings, "missing-stacks",
				 "the trace lacks the stacks of %s", count);
}

static void cuts_warn(struct report *report)
{
	const struct site_table *heap = report_heap(report);
	g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(struct cut));

	for (guint i = 0; i < heap->sites->len; i++) {
		const struct site *site = site_at(heap, i);

		if (!site->is_truncated)
			continue;

		struct cut fresh = {
			.stop = stack_table_stop(report->resolver->stacks, site->stack)};
		guint at = 0;

		if (fresh.stop == WIRE_STOP_NO_UNWIND_INFO || fresh.stop == WIRE_STOP_BAD_STACK)
			fresh.module = outermost_module(report->resolver, site->stack);
		while (at < cuts->len &&
		       (g_array_index(cuts, struct cut, at).stop != fresh.stop ||
			g_array_index(cuts, struct cut, at).module != fresh.module))
			at++;
		if (at == cuts->len)
			g_array_append_val(cuts, fresh);
		g_array_index(cuts, struct cut, at).allocations += site_figures(site).allocations;
	}
	for (guint i = 0; i < cuts->len; i++)
		cut_warn(report, &g_array_index(cuts, struct cut, i));
}

static const struct frame *frame_at(const struct resolver *resolver, guint id)
{
	return &((const struct report_frame *)resolver->frames->pdata[id])->symbol;
}

static void interpreters_note(struct report *report)
{
	const struct resolver *resolver = report->resolver;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < resolver->frames->len; i++)
		if (frame_at(resolver, i)->is_generated)
			return;
	for (guint i = 0; i < resolver->frames->len; i++) {
		const char *module = frame_at(resolver, i)->module;
		const struct interpreter *interpreter =
			module && g_hash_table_add(seen, (void *)module)
				? interpreter_of_module(module)
				: NULL;

		if (interpreter && interpreter->options &&
		    g_hash_table_add(seen, (void *)interpreter))
			warning_list_add(&report->notes, "no-perf-map",
					 "to see %s functions in the stacks, run %s",
					 interpreter->language, interpreter->options);
	}
}

static void perf_maps_warn(struct report *report)
{
	const struct perf_map_gaps *gaps = symbolizer_perf_map_gaps(report->resolver->symbolizer);

	if (gaps->refusal)
		warning_list_add(&report->warnings, "bad-perf-map",
				 "generated code has no names, since a perf map cannot be used: %s",
				 gaps->refusal);
	else if (gaps->reused_addresses)
		warning_list_add(&report->notes, "reused-code",
				 "no name for %s in generated code: the perf map lists several "
				 "functions there, and does not say when each was",
				 COUNT_OF(gaps->reused_addresses, "address"));
	else
		interpreters_note(report);
}

void report_warn_of_stacks(struct report *report)
{
	modules_warn(report);
	replacements_note(report);
	perf_maps_warn(report);
	cuts_warn(report);
}
