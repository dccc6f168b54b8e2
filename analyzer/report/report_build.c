#include "analyzer/report/report_build.h"

#include <signal.h>
#include <string.h>

#include "analyzer/base/spelling.h"
#include "analyzer/report/selection_warnings.h"
#include "analyzer/report/stack_warnings.h"

static bool process_is_selected(const struct profile *profile, const struct trace_process *process)
{
	const struct pattern_list *wanted = &profile->selector.processes;

	for (guint i = 0; i < wanted->count; i++)
		if (process_matches(wanted->patterns[i], process))
			return true;
	return !wanted->count;
}

static void threads_collect(struct report *report)
{
	const struct site_table *heap = report_heap(report);
	const GArray *owners = heap->ledger->owners;
	struct figures *sums = g_new0(struct figures, owners->len + 1);
	struct id_map places = {0};

	for (guint id = 0; id < heap->ledger->cells->len; id++)
		site_table_add_cell_to(&sums[ledger_cell(heap->ledger, id)->owner], heap, id);
	for (guint i = 0; i < owners->len; i++) {
		struct report_thread fresh = {
			.thread = g_array_index(owners, struct cell_owner, i).thread};
		uint32_t at = id_map_intern(&places, fresh.thread->index, report->threads->len);

		if (at == report->threads->len)
			g_array_append_val(report->threads, fresh);
		figures_add(&g_array_index(report->threads, struct report_thread, at).figures,
			    &sums[i]);
	}
	id_map_clear(&places);
	g_free(sums);
}

static void processes_collect(struct report *report)
{
	const struct profile *profile = report->profile;
	struct figures *sums = g_new0(struct figures, profile->processes->len + 1);

	for (guint i = 0; i < report->threads->len; i++) {
		const struct report_thread *thread =
			&g_array_index(report->threads, struct report_thread, i);

		figures_add(&sums[thread->thread->process->index], &thread->figures);
	}
	for (guint i = 0; i < profile->processes->len; i++) {
		const struct trace_process *process = profile->processes->pdata[i];

		if (!process || !(sums[i].allocations ||
				  (process->is_traced && process_is_selected(profile, process))))
			continue;

		const struct process_profile *found =
			&g_array_index(profile->process_profiles, struct process_profile, i);
		struct report_process entry = {
			.process = process,
			.figures = sums[i],
			.own_peak_bytes = ledger_process_peak(report_heap(report)->ledger, process),
			.resident_peak_bytes = found->resident_peak_bytes,
			.resident = found->resident,
			.end_ns = found->end_ns,
		};

		g_array_append_val(report->processes, entry);
		report->sample_bytes = MAX(report->sample_bytes, process->sample_bytes);
	}
	g_free(sums);
}

static void stack_resolve(struct resolver *resolver, uint32_t stack)
{
	struct frame_cursor cursor = frame_cursor_at_event(resolver, stack);

	while (frame_cursor_next(&cursor))
		continue;
}

/* A module's trouble shows only once its addresses have been looked up. */
static void slow_stacks_resolve(const struct report *report)
{
	const struct windows *windows = report->profile->windows;

	for (guint i = 0; windows && i < windows->slowest->len; i++) {
		const struct window *window = windows->slowest->pdata[i];

		if (window->waits->len)
			stack_resolve(report->resolver, window->stack);
		for (guint at = 0; at < window->waits->len; at++)
			stack_resolve(
				report->resolver,
				g_array_index(window->waits, struct window_wait, at).kernel_stack);
	}
}

static void calls_review(struct report *report)
{
	const struct call_log *log = report->calls;

	for (guint i = 0; i < log->probes->len; i++)
		stack_resolve(report->resolver,
			      g_array_index(log->probes, struct probe_site, i).stack);
	for (guint i = 0; i < log->slow_calls->len; i++) {
		const struct slow_call *call = log->slow_calls->pdata[i];

		stack_resolve(report->resolver, call->stack);
		for (guint j = 0; j < call->samples->len; j++)
			stack_resolve(
				report->resolver,
				g_array_index(call->samples, struct slow_sample, j).kernel_stack);
	}
	if (log->slow_count > log->slow_calls->len)
		warning_list_add(&report->notes, "slow-calls-left-out",
				 "only the longest %s of %s are listed; `ustack print` shows all",
				 COUNT(log->slow_calls->len),
				 COUNT_OF(log->slow_count, "slow call"));
}

static bool signal_is_crash(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGABRT || number == SIGSYS || number == SIGTRAP || number == SIGXCPU ||
	       number == SIGXFSZ;
}

static bool process_crashed(const struct trace_process *process)
{
	return process->end == PROCESS_SIGNALLED && signal_is_crash(process->end_status);
}

static bool process_was_killed(const struct trace_process *process)
{
	return process->end == PROCESS_VANISHED ||
	       (process->end == PROCESS_SIGNALLED && process->end_status == SIGKILL);
}

/* Returns the first that @fits, or NULL, and counts the others. A death test's is meant to die. */
static const struct trace_process *
deaths_find(const struct report *report, bool (*fits)(const struct trace_process *), guint *others)
{
	const struct trace_process *first = NULL;

	*others = 0;
	for (guint i = 0; i < report->processes->len; i++) {
		const struct trace_process *process =
			g_array_index(report->processes, struct report_process, i).process;

		if (!fits(process) || tests_have_started(report->profile->tests, process))
			continue;
		*others += first != NULL;
		first = first ?: process;
	}
	return first;
}

#define CUT_SHORT "its work is cut short, and all that it held counts as unfreed"

/* Other signals are how a service is stopped. */
static void deaths_warn(struct report *report)
{
	guint others;
	const struct trace_process *first = deaths_find(report, process_crashed, &others);

	if (first)
		warning_list_add(&report->warnings, "crashed",
				 "%s (pid %d) crashed with SIG%s%s%s%s\n" CUT_SHORT, first->name,
				 first->pid, sigabbrev_np(first->end_status),
				 others ? ", and " : "",
				 others ? COUNT_OF(others, "other process") : "",
				 others ? " crashed too" : "");
	first = deaths_find(report, process_was_killed, &others);
	if (first)
		warning_list_add(&report->warnings, "killed", "%s (pid %d) %s%s%s\n%s" CUT_SHORT,
				 first->name, first->pid,
				 first->end == PROCESS_VANISHED
					 ? "was killed, or left by an exit that bypasses libc"
					 : "was killed by SIGKILL",
				 others ? "; likewise " : "",
				 others ? COUNT_OF(others, "other process") : "",
				 first->end == PROCESS_VANISHED ? "if it was killed, " : "");
}

void report_build(struct report *report, struct keepers *keepers,
		  const struct suppressions *suppressions)
{
	const struct warning_list *trace_warnings = reader_warnings(report->reader);
	const struct profile *profile = report->profile;
	bool has_all_events = !report->facts->lost_events && !profile->missed_frees;

	report->complete = report->facts->complete && !profile->missed_frees;
	warning_list_init(&report->notes);
	leaks_init(&report->leaks, profile, report->reader, report->resolver, keepers,
		   &report->notes);
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		site_table_init(&report->memory[kind], &profile->ledgers[kind], report->resolver,
				suppressions, has_all_events);
	leaks_group(&report->leaks, report_heap(report));
	report->processes = g_array_new(FALSE, FALSE, sizeof(struct report_process));
	report->threads = g_array_new(FALSE, FALSE, sizeof(struct report_thread));
	threads_collect(report);
	processes_collect(report);
	slow_stacks_resolve(report);

	warning_list_init(&report->warnings);
	warning_list_init(&report->library_notes);
	report->library_summary = g_string_new(NULL);
	for (guint i = 0; i < trace_warnings->items->len; i++) {
		const struct warning *warning = warning_list_at(trace_warnings, i);

		warning_list_add(&report->warnings, warning->kind, "%s", warning->message);
	}
	deaths_warn(report);
	for (guint i = 0; report->leaks.is_wanted && i < report->leaks.gaps.items->len; i++)
		warning_list_add(&report->warnings, warning_list_at(&report->leaks.gaps, i)->kind,
				 "%s", warning_list_at(&report->leaks.gaps, i)->message);
	test_table_init(&report->tests, profile->tests, report_heap(report), &report->warnings);
	report_warn_of_selection(report);
	calls_review(report);
	report_warn_of_stacks(report);
	if (profile->unknown_remaps)
		warning_list_add(&report->notes, "unknown-mapping",
				 "Mapped memory leaves out %s, of mappings older than the trace "
				 "or made inside the C library.",
				 COUNT_OF(profile->unknown_remaps, "mremap call"));
}

void report_deinit(struct report *report)
{
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		site_table_deinit(&report->memory[kind]);
	g_array_unref(report->processes);
	g_array_unref(report->threads);
	test_table_deinit(&report->tests);
	leaks_deinit(&report->leaks);
	warning_list_deinit(&report->warnings);
	warning_list_deinit(&report->notes);
	warning_list_deinit(&report->library_notes);
	g_string_free(report->library_summary, TRUE);
}
