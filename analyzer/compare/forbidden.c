#include "analyzer/compare/forbidden.h"

#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"
#include "analyzer/report/function_name.h"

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

/* The allocations of one line beneath a forbidden function. */
struct breach {
	const struct site *site;
	struct figures figures;
};

static void breach_report(const struct report *report, const char *subject, const char *name,
			  const struct breach *breach, struct outcomes *outcomes)
{
	struct blame blame = resolver_blame(report->resolver, breach->site->stack);
	struct outcome *outcome = outcomes_fail(outcomes, subject, blame.line);
	g_autofree char *function = printable_dup(name);
	g_autoptr(GString) text = g_string_new("through ");

	g_string_append_printf(outcome->headline, "%s (%s) beneath %s, which must not allocate",
			       COUNT_OF(breach->figures.allocations, "allocation"),
			       SIZE(breach->figures.allocated_bytes), function);
	text_append_through(text, &blame, breach->site->op_type);
	g_string_append(text, " in ");
	text_append_caller(text, blame.line);
	for (const struct report_frame *frame = blame.line;
	     !frame_matches(name, frame) && (frame = blame_next_caller(&blame));) {
		g_string_append(text, " <- ");
		text_append_caller(text, frame);
	}
	outcome_note(outcome, "%s", text->str);
}

static bool stack_has_function(struct resolver *resolver, uint32_t stack, const char *name,
			       GHashTable *other_frames)
{
	struct frame_cursor cursor = frame_cursor_at(resolver, stack);

	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));) {
		if (g_hash_table_contains(other_frames, frame))
			continue;
		if (frame_matches(name, frame))
			return true;
		g_hash_table_add(other_frames, (void *)frame);
	}
	return false;
}

void forbidden_judge(const struct report *report, const char *name, struct outcomes *outcomes)
{
	const struct site_table *heap = report_heap(report);
	g_autoptr(GHashTable) other_frames = g_hash_table_new(NULL, NULL);
	g_autofree char *subject = g_strconcat("forbid ", name, NULL);
	guint failures = outcomes->failures;

	for (guint i = 0; i < heap->lines->len; i++) {
		struct breach breach = {0};

		for (uint32_t id = line_at(heap, i)->first_site; id != ID_NONE;) {
			const struct site *site = site_at(heap, id);

			if (site_figures(site).allocations &&
			    stack_has_function(report->resolver, site->stack, name, other_frames)) {
				breach.site = site;
				site_add_to(&breach.figures, site);
			}
			id = site->next_in_line;
		}
		if (breach.site)
			breach_report(report, subject, name, &breach, outcomes);
	}
	if (outcomes->failures == failures) {
		GString *headline = outcomes_pass(outcomes, subject)->headline;

		printable_append(g_string_append(headline, "nothing allocates beneath "), name);
	}
}

static bool function_is_allocator(const char *name)
{
	static const char *const allocators[] = {
		"malloc",   "calloc", "realloc", "reallocarray", "posix_memalign", "aligned_alloc",
		"memalign", "valloc", "pvalloc", "operator new", "operator new[]", NULL};

	return g_strv_contains(allocators, name);
}

/* Returns a frame that allocates in code which @name shares, but that goes by another name. */
static const struct report_frame *twin_find(const struct report *report, const char *name)
{
	struct resolver *resolver = report->resolver;
	const struct site_table *heap = report_heap(report);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < heap->sites->len; i++) {
		for (uint32_t stack = site_at(heap, i)->stack; stack_has_frames(stack);
		     stack = stack_table_parent(resolver->stacks, stack)) {
			uint32_t location = stack_table_leaf(resolver->stacks, stack);

			if (!g_hash_table_add(seen, GUINT_TO_POINTER(location)))
				continue;

			const struct report_frame *frame = resolver_leaf(resolver, stack);

			while (frame->symbol.inlined)
				frame++;
			if (frame->name && !frame_matches(name, frame) &&
			    !symbolizer_visit_aliases(resolver->symbolizer,
						      resolver_location(resolver, stack),
						      function_differs, (void *)name))
				return frame;
		}
	}
	return NULL;
}

static void name_examine(const struct report *report, const char *name, struct warning_list *gaps)
{
	const struct report_frame *twin;

	if (function_is_allocator(name))
		warning_list_add(gaps, "no-match",
				 "--forbid '%s' names the allocator, which is in no stack\n"
				 "name a caller, or use --max-allocations 0",
				 name);
	else if (!function_exists(report, name))
		warning_list_add(gaps, "no-match",
				 "--forbid '%s' matches no function of the traced program%s", name,
				 strpbrk(name, "(<")
					 ? "\nleave out its parameters and template arguments"
					 : "");
	else if ((twin = twin_find(report, name)))
		warning_list_add(gaps, "merged-functions",
				 "--forbid '%s' shares its code with %s, which allocates\n"
				 "to tell them apart, build with -fno-ipa-icf and without the "
				 "linker's --icf",
				 name, twin->name);
}

void forbidden_examine(const struct report *report, const char *const *names,
		       struct warning_list *gaps)
{
	const struct site_table *heap = report_heap(report);
	uint64_t cut_allocations = 0;

	for (guint i = 0; i < heap->sites->len; i++)
		if (site_at(heap, i)->is_truncated)
			cut_allocations += site_figures(site_at(heap, i)).allocations;
	if (cut_allocations)
		warning_list_add(
			gaps, "stacks-cut",
			"the stacks of %s are cut short, and may hide a forbidden function\n"
			"record without --per-call, or leave them out with --thread or "
			"--within",
			COUNT_OF(cut_allocations, "allocation"));
	for (; *names; names++)
		name_examine(report, *names, gaps);
}
