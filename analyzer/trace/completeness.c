#include "analyzer/trace/completeness.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/trace/manifest.h"
#include "analyzer/trace/spawns.h"

#define REGENERATE                                                                              \
	"run `lttng regenerate statedump` after each rotation, or before taking a snapshot or " \
	"attaching a viewer"

#define UNTRACED_CAUSES                                                                         \
	"Either ustack's library was not loaded (a static or setuid program, or no LD_PRELOAD " \
	"in its environment), or it could not start (a low `ulimit -n`, `-u`, `-v` or `-d`, a " \
	"sandbox, `unshare --pid` without `--fork`, or a signal that killed it first)."

#define ABRUPT_REMEDY "Plain `ustack record` keeps every operation up to such an end."

/* Each of the next three returns whether it has its evidence, and otherwise warns. */

static bool beginning_is_seen(struct findings *findings, struct process *process)
{
	struct trace_process *shown = &process->shown;

	if (process->tally.form == FORM_LIBC_WRAPPER) {
		findings_add(findings, FINDING_LATE, shown,
			     "LTTng's libc wrapper does not tell whether it saw all of a process\n"
			     "Preload libustack.so in its place, or use `ustack record`.");
	} else if (!process->life.is_announced) {
		findings_add(
			findings, FINDING_LATE, shown,
			"the trace lacks its `process` event, so its beginning and any sample "
			"rate are unknown\nEnable all of ustack's events, and give the earlier "
			"chunks too.");
	} else if (process->tally.unapplied_sample_bytes) {
		findings_add(findings, FINDING_LATE, shown,
			     "it is sampled every %" PRIu64 " bytes, but the trace says so too "
			     "late: its figures count the samples alone\nGive the earlier chunks "
			     "too, or " REGENERATE ".",
			     process->tally.unapplied_sample_bytes);
	} else if (process->life.is_late && !(process->manifest && process->manifest->attached)) {
		findings_add(findings, FINDING_LATE, shown,
			     "it was running before the trace begins, so its earlier operations "
			     "are missing\nStart the session first, give the earlier chunks too, "
			     "or record just this period with `ustack record --pid`.");
	} else {
		return true;
	}
	return false;
}

static char *extent_describe(const struct trace_state *state, const struct process *process)
{
	int64_t known_ns = process->tally.known_until_ns;

	if (process->tally.form != FORM_EXPANDED && !process_is_batched(process))
		return g_strdup("its last operations may be missing, as may other processes' "
				"later ones");
	if (known_ns == TIME_MIN_NS)
		return g_strdup("any of its operations may be missing");
	return g_strdup_printf("its operations are known up to %.3f s into the trace",
			       (double)MAX(known_ns - state->start_ns, 0) / NS_PER_S);
}

/*
 * A per-call process holds nothing back. But one that dies in the middle of an event leaves its
 * sub-buffer open, and then LTTng gives up nothing from there on, and counts no loss.
 */
static bool per_call_end_is_sure(const struct process *process)
{
	const struct manifest *manifest = process->manifest;

	return process->shown.end == PROCESS_EXECED || manifest_leaves_running(manifest) ||
	       (process->shown.end == PROCESS_EXITED && manifest && manifest->drained);
}

static bool end_is_seen(struct trace_state *state, struct process *process)
{
	struct trace_process *shown = &process->shown;
	const struct process_life *life = &process->life;
	bool is_per_call = process->tally.form != FORM_EXPANDED && !process_is_batched(process);

	if (life->end != PROCESS_RUNNING || process->queue.is_cut ||
	    (life->is_detached && manifest_leaves_running(process->manifest)) ||
	    (is_per_call && per_call_end_is_sure(process)))
		return true;
	/* The lack of its beginning has been told, and has the same remedy. */
	if (is_per_call && !life->is_announced)
		return false;

	g_autofree char *extent = extent_describe(state, process);

	if (life->is_detached)
		findings_add(&state->findings, FINDING_UNFINISHED, shown,
			     "it outlived the recording; %s", extent);
	else if (life->is_collected)
		findings_add(&state->findings, FINDING_UNFINISHED, shown,
			     "the trace does not show its end; %s\nThe collector of `ustack "
			     "record` ended first, or its last events were lost.",
			     extent);
	else if (shown->end == PROCESS_SIGNALLED)
		findings_add(&state->findings, FINDING_UNFINISHED, shown,
			     "SIG%s ended it without warning; %s\n" ABRUPT_REMEDY,
			     sigabbrev_np(shown->end_status) ?: "RT", extent);
	else if (shown->end == PROCESS_EXITED)
		findings_add(&state->findings, FINDING_UNFINISHED, shown,
			     "it exited without warning, past libc or from a signal handler; "
			     "%s\n" ABRUPT_REMEDY,
			     extent);
	else
		findings_add(
			&state->findings, FINDING_UNFINISHED, shown,
			"the trace does not show its end; %s\nIt outlived the session, its "
			"last events were lost, or it ended without warning (SIGKILL, a stack "
			"overflow, or an exit that bypasses libc, as Go's does). " ABRUPT_REMEDY,
			extent);
	return false;
}

static bool operations_are_seen(struct findings *findings, struct process *process)
{
	const struct process_tally *tally = &process->tally;
	enum event_form form =
		tally->form ?: (process->life.is_packed ? FORM_PACKED : FORM_PER_CALL);
	uint64_t missing = tally->missing_batches;

	/* Other threads may emit more after the count is taken, so only a shortfall tells. */
	if (process->life.is_announced && !process->life.is_late &&
	    tally->seen[form] < tally->emitted[form])
		missing = MAX(missing, tally->emitted[form] - tally->seen[form]);
	if (missing && form == FORM_PACKED)
		findings_add(findings, FINDING_OPERATIONS_LOST, &process->shown,
			     "the trace lacks %" PRIu64 " of its batches of operations", missing);
	else if (missing)
		findings_add(
			findings, FINDING_OPERATIONS_LOST, &process->shown,
			"the trace lacks %" PRIu64 " of its %" PRIu64
			" operations\nThey were lost, or a filter of the session dropped them.",
			missing, tally->emitted[form]);
	if (tally->was_paused)
		findings_add(findings, FINDING_OPERATIONS_LOST, &process->shown,
			     "tracing was stopped and started again, so the operations in between "
			     "are missing\nKeep the session running, or give each period a trace "
			     "of its own.");
	if (tally->damaged_events)
		findings_add(findings, FINDING_DAMAGED_EVENTS, &process->shown,
			     "%" PRIu64 " of its packed events are damaged, and are left out",
			     tally->damaged_events);
	return !missing && !tally->was_paused && !tally->damaged_events;
}

static void names_review(struct findings *findings, struct process *process)
{
	/* Where the provider was heard from the start, what is in no module is generated code. */
	bool knows_all = process->life.is_announced && !process->life.is_late &&
			 process->code.space->has_provider_modules;
	uint64_t unknown = knows_all ? 0 : address_space_unknown_count(process->code.space);

	if (process->tally.ops_without_stack)
		findings_add(findings, FINDING_MISSING_STACKS, &process->shown,
			     "the trace lacks the stacks of %" PRIu64
			     " of its operations\nStacks and modules are written once, in "
			     "`ustack_packed:stacks` and `ustack_packed:module` events. Give the "
			     "earlier chunks too, or " REGENERATE ".",
			     process->tally.ops_without_stack);
	if (unknown && process->code.has_own_stacks)
		findings_add(findings, FINDING_MISSING_MODULES, &process->shown,
			     "the trace names no module for %" PRIu64
			     " of its code addresses\nEnable `ustack:module`, or "
			     "`lttng_ust_statedump:*` and `lttng_ust_lib:*` with "
			     "liblttng-ust-dl.so preloaded. They are written once: give the "
			     "earlier chunks too, keep them in a separate channel, or " REGENERATE
			     ".",
			     unknown);
}

static void order_review(struct findings *findings, struct process *process)
{
	const struct process_queue *queue = &process->queue;

	if (queue->was_forced && process->threads->len > 1)
		findings_add(findings, FINDING_DISORDER, &process->shown,
			     "its threads' operations may be out of order: %d MiB of the trace "
			     "went by without a watermark\nEnable all of `ustack_packed:*`.",
			     TIMELINE_MAX_HELD_BYTES >> 20);
	else if (queue->delay_ns > NS_PER_MS && process->life.end != PROCESS_RUNNING)
		findings_add(
			findings, FINDING_DELAYED, &process->shown,
			"it sent no watermark for a long time, so some of its operations count as "
			"up to %.3f s later than they were\nIt was stopped or blocked. Totals are "
			"exact; windows and the timeline around that time are not.",
			(double)queue->delay_ns / NS_PER_S);
}

void completeness_review(struct trace_state *state, struct process *process)
{
	struct findings *findings = &state->findings;

	if (process->shown.is_traced) {
		bool has_beginning = beginning_is_seen(findings, process);
		bool has_end = end_is_seen(state, process);

		process->is_whole =
			operations_are_seen(findings, process) && has_beginning && has_end;
	}
	names_review(findings, process);
	order_review(findings, process);
}

static void untraced_warn(struct findings *findings, struct process *parent, const char *path)
{
	findings_add(findings, FINDING_UNTRACED_PROGRAM, &parent->shown,
		     "it ran %s, which the trace does not show\n" UNTRACED_CAUSES, path);
}

static bool command_is_seen(const struct trace_state *state, const struct manifest *manifest)
{
	for (guint i = 0; i < state->processes.all->len; i++) {
		const struct process *process = state->processes.all->pdata[i];

		if (process->manifest == manifest && process->shown.is_traced &&
		    (!manifest->pid || process->shown.pid == manifest->pid))
			return true;
	}
	return false;
}

bool completeness_decide(struct trace_state *state, const GPtrArray *manifests)
{
	struct findings *findings = &state->findings;
	bool are_whole = true;

	for (guint i = 0; i < state->processes.all->len; i++) {
		struct process *process = state->processes.all->pdata[i];

		are_whole &= process->is_whole || !process->shown.is_traced;
		if (process->life.exec_path)
			untraced_warn(findings, process, process->life.exec_path);
	}
	spawns_settle(state);
	for (guint i = 0; i < state->spawns->len; i++) {
		const struct spawn *spawn = &g_array_index(state->spawns, struct spawn, i);

		untraced_warn(findings, spawn->parent, spawn->path);
	}
	for (guint i = 0; i < manifests->len; i++)
		if (!findings->gaps.items->len && !command_is_seen(state, manifests->pdata[i]))
			findings_add(findings, FINDING_UNTRACED_PROGRAM, NULL,
				     "the trace does not show the command that was "
				     "recorded\n" UNTRACED_CAUSES);
	findings_finish(findings);
	return are_whole && !findings->gaps.items->len;
}
