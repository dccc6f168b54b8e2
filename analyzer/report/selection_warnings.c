#include "analyzer/report/selection_warnings.h"

#include <string.h>

#include "analyzer/base/spelling.h"

#define MAX_SUGGESTIONS 12

static void suggestion_add(GPtrArray *names, const char *name)
{
	if (*name && names->len < MAX_SUGGESTIONS &&
	    !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
		g_ptr_array_add(names, g_strdup(name));
}

/* Returns "" or a line of detail. Takes @names. */
static char *suggestions_join(const char *intro, GPtrArray *names)
{
	g_autoptr(GPtrArray) owned = names;

	if (!names->len)
		return g_strdup("");
	if (names->len == MAX_SUGGESTIONS)
		g_ptr_array_add(names, g_strdup("..."));
	g_ptr_array_add(names, NULL);

	g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);

	return g_strdup_printf("\n%s: %s", intro, list);
}

static void unmatched_warn(struct report *report, const struct pattern_list *list,
			   const char *option, const char *what, const char *detail)
{
	for (guint i = 0; i < list->count; i++)
		if (!list->has_matched[i])
			warning_list_add(&report->warnings, "no-match", "%s '%s' matches no %s%s",
					 option, list->patterns[i], what, detail);
}

static void patterns_warn(struct report *report)
{
	const struct selector *selector = &report->profile->selector;
	const struct resolver *resolver = report->resolver;
	GPtrArray *thread_names = g_ptr_array_new_with_free_func(g_free);
	GPtrArray *process_names = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < selector->thread_names->len; i++)
		suggestion_add(thread_names, selector->thread_names->pdata[i]);
	for (guint i = 0; i < report->profile->processes->len; i++) {
		const struct trace_process *process = report->profile->processes->pdata[i];

		if (process)
			suggestion_add(process_names, process->name);
	}

	g_autofree char *threads = suggestions_join("its threads are", thread_names);
	g_autofree char *processes = suggestions_join("its processes are", process_names);

	unmatched_warn(report, &selector->processes, "--process", "process of the trace",
		       processes);
	unmatched_warn(report, &selector->threads, "--thread", "thread of the trace", threads);
	unmatched_warn(report, &selector->also_threads, "--also-thread", "thread of the trace",
		       threads);
	unmatched_warn(report, &resolver->functions, "--function", "function in any stack", "");
	unmatched_warn(report, &resolver->modules, "--module", "module in any stack", "");
	unmatched_warn(report, &resolver->wrappers, "--wrapper", "function in any stack", "");
	unmatched_warn(report, &resolver->not_wrappers, "--not-wrapper", "function in any stack",
		       "");
	unmatched_warn(report, &resolver->own_code.own, "--own",
		       "source file or module in any stack", "");
	unmatched_warn(report, &resolver->own_code.not_own, "--not-own",
		       "source file or module in any stack", "");
}

static void tests_warn(struct report *report)
{
	const struct tests *tests = report->profile->tests;
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < tests->names->len; i++)
		suggestion_add(names, tests->names->pdata[i]);

	g_autofree char *known = suggestions_join("its tests are", names);

	unmatched_warn(report, &report->profile->selector.tests, "--test", "test of the trace",
		       tests->names->len ? known
					 : "\nit has none: ustack(3) says how to mark them");
}

static void no_windows_warn(struct report *report)
{
	const struct windows *windows = report->profile->windows;
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < windows->other_events->len; i++) {
		const struct window_event *event =
			&g_array_index(windows->other_events, struct window_event, i);
		const char *name = windows->label ? event->label : event->name;

		if (name && !g_str_has_prefix(name, "lttng_ust_") &&
		    (event->label || !g_str_has_prefix(name, "ustack:")))
			suggestion_add(names, name);
	}

	g_autofree char *others = suggestions_join(
		windows->label ? "the trace has the marks" : "the trace has the events", names);

	if (windows->skipped)
		warning_list_add(&report->warnings, "no-windows",
				 "no window is left: --skip or the time range leaves out all %s",
				 COUNT(windows->skipped));
	else if (windows->label)
		warning_list_add(&report->warnings, "no-windows",
				 "no window was seen: no selected thread called "
				 "ustack_window_begin(\"%s\")%s",
				 windows->label, others);
	else
		warning_list_add(&report->warnings, "no-windows",
				 "no window was seen: no selected thread has the event %s%s\n%s",
				 windows->begin_event, others,
				 strchr(windows->begin_event, ':')
					 ? "`ustack record` needs --event for it, and for the end"
					 : "a program's events are named PROVIDER:NAME, and the "
					   "kernel's need `lttng enable-event -k`");
}

static void windows_warn(struct report *report)
{
	const struct windows *windows = report->profile->windows;

	if (!windows->count)
		no_windows_warn(report);
	else if (windows->unclosed == windows->count)
		warning_list_add(&report->warnings, "no-windows",
				 "no window ended: no thread has a %s to match its %s",
				 windows->end_event, windows->begin_event);
	else if (windows->unclosed && windows->begin_event != windows->end_event)
		warning_list_add(windows->nested ? &report->warnings : &report->notes,
				 "unmatched-windows",
				 "%s never ended, and lasted until the process or the trace did",
				 COUNT_OF(windows->unclosed, "window"));
	if (windows->count && !windows->has_selected_owner &&
	    !report->profile->selector.has_selected_helper)
		warning_list_add(&report->warnings, "nothing-selected",
				 "--thread leaves nothing to count: it picks neither a thread that "
				 "has windows nor an --also-thread");
	if (windows->nested)
		warning_list_add(&report->notes, "nested-windows",
				 "%s began inside another, and counted as part of the outer one",
				 COUNT_OF(windows->nested, "window"));
	if (windows->stray_ends && windows->count)
		warning_list_add(&report->notes, "unmatched-windows",
				 "ignored %s that followed no %s",
				 COUNT_OF(windows->stray_ends, "end"), windows->begin_event);
}

static void emptiness_warn(struct report *report)
{
	const struct profile *profile = report->profile;
	bool has_other_events =
		report->calls->probes->len || (profile->windows && profile->windows->has_switches);
	const char *cause =
		"no process had the provider loaded and its events enabled. A static or setuid "
		"program ignores LD_PRELOAD, and LTTng cannot start under a low ulimit -n, -u, -v "
		"or -d";

	if (!report->complete)
		cause = "they may be among what is missing from it";
	else if (report->sample_bytes)
		cause = "none was sampled: record with a smaller --sample";
	else if (report->processes->len)
		cause = "the program made none, or has an allocator of its own inside the "
			"executable, which ustack cannot see";

	if (profile->recorded_allocations) {
		if (!report_heap(report)->sites->len && !profile->windows && !profile->tests)
			warning_list_add(&report->warnings, "nothing-selected",
					 "the filters leave none of the trace's %s",
					 COUNT_OF(profile->recorded_allocations, "allocation"));
	} else if (has_other_events && !report->processes->len) {
		warning_list_add(&report->notes, "no-allocations",
				 "the trace holds no allocations, only other events");
	} else {
		warning_list_add(&report->warnings, "no-allocations",
				 "the trace holds no allocations\n%s", cause);
	}
}

void report_warn_of_selection(struct report *report)
{
	if (report->profile->missed_frees)
		warning_list_add(&report->warnings, "frees-missed",
				 "the trace lacks the free of %s whose address was used again\n"
				 "those count as freed; blocks shown as unfreed may have been too",
				 COUNT_OF(report->profile->missed_frees, "block"));
	emptiness_warn(report);
	patterns_warn(report);
	if (report->profile->tests)
		tests_warn(report);
	if (report->profile->windows)
		windows_warn(report);
}
