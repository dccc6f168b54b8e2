#include "analyzer/trace/lifetime.h"

#include <inttypes.h>

#include "analyzer/trace/losses.h"

/*
 * Exit handlers can run for any time after the exit is announced. So a process is closed before
 * the trace ends only when many others have exited since, and it has been silent for a while.
 */
#define MAX_LINGERING 64
#define MIN_LINGER_NS (2 * NS_PER_S)
/** A child can announce itself this long before its parent tells of it. */
#define SPAWN_RACE_NS (10 * NS_PER_S)

#define REGENERATE                                                                              \
	"run `lttng regenerate statedump` after each rotation, or before taking a snapshot or " \
	"attaching a viewer"

#define ABRUPT_ENDS "SIGKILL, a stack overflow, or an exit that bypasses libc, as Go's does"

static void untraced_warn(struct reader *reader, struct process *parent, const char *path)
{
	/* What the parent itself did is all there. */
	bool may_lack_operations = parent->shown.may_lack_operations;

	findings_add(&reader->findings, FINDING_UNTRACED_PROGRAM, &parent->shown,
		     "it ran %s, which the trace does not show\nEither the provider was not loaded "
		     "(a static or setuid program, or no LD_PRELOAD in its environment), or LTTng "
		     "could not start in it (a low `ulimit -n`, `-u`, `-v` or `-d`, a sandbox, or "
		     "`unshare --pid` without `--fork`).",
		     path);
	parent->shown.may_lack_operations = may_lack_operations;
}

static void end_announce(struct reader *reader, struct process *process, enum process_end end)
{
	reader_add_record(reader, process,
			  (struct record){.kind = RECORD_PROCESS_END, .number = end});
}

static void unfinished_warn(struct reader *reader, struct process *process)
{
	g_autofree char *extent =
		process->known_until_ns == TIME_MIN_NS
			? g_strdup("any of its operations may be missing")
			: g_strdup_printf("its operations are known up to %.3f s into the trace",
					  (double)(process->known_until_ns - reader->start_ns) /
						  NS_PER_S);

	findings_add(&reader->findings, FINDING_UNFINISHED, &process->shown,
		     "the trace does not show its end; %s\nIt outlived the session, its last "
		     "events were lost, or it ended without warning (" ABRUPT_ENDS
		     "). `ustack record "
		     "--per-call` keeps every operation up to such an end.",
		     extent);
}

/*
 * A kill in the middle of a per-call event wedges the buffer, and hides what any process writes to
 * it later. `ustack record` looks for that only if it sees the kill, which is of its own child.
 */
static bool kill_may_hide_events(const struct reader *reader, const struct process *process)
{
	const struct manifest *manifest = process->manifest;

	if (!manifest || manifest->attached || !process->is_announced)
		return false;
	for (guint i = 0; i < reader->processes.all->len; i++) {
		const struct process *other = reader->processes.all->pdata[i];

		if (other->manifest == manifest && other->is_announced &&
		    other->shown.pid == process->shown.parent_pid)
			return true;
	}
	return false;
}

/* @unseen_end is its end if it has announced none. */
static void process_close(struct reader *reader, struct process *process,
			  enum process_end unseen_end)
{
	bool is_unseen = process->end == PROCESS_RUNNING;
	bool is_batched =
		process->form == FORM_NONE ? process->is_packed : process->form == FORM_PACKED;
	bool is_cut = is_unseen && is_batched && process->manifest && process->manifest->attached &&
		      process->known_until_ns != TIME_MIN_NS;

	object_list_settle(&process->objects, process->space, &reader->modules, TIME_MAX_NS);
	timeline_release(reader->timeline, process, is_cut);
	if (is_unseen && (is_batched || (process->form == FORM_EXPANDED && process->is_packed)) &&
	    !is_cut)
		unfinished_warn(reader, process);
	else if (is_unseen && unseen_end == PROCESS_UNFINISHED &&
		 kill_may_hide_events(reader, process))
		findings_add(&reader->findings, FINDING_UNFINISHED, &process->shown,
			     "the trace does not show its end\nIt outlived the session, or ended "
			     "without warning (" ABRUPT_ENDS
			     "). That can hide other processes' later "
			     "events too.");
	if (losses_may_hit(&reader->losses, process))
		process->shown.may_lack_operations = true;
	if (process->end == PROCESS_EXITED)
		g_queue_remove(&reader->exited, process);
	else
		end_announce(reader, process, is_unseen ? unseen_end : process->end);
	reader_add_record(reader, process, (struct record){.kind = RECORD_PROCESS_GONE});
	process_set_close(&reader->processes, process);
}

static struct process *process_begin(struct reader *reader, const char *host, uint64_t pid_ns,
				     int32_t pid)
{
	struct process *process = process_set_add(&reader->processes, host, pid_ns, pid);

	process->first_ns = process->last_ns = reader->now_ns;

	return process;
}

static struct process *process_succeed(struct reader *reader, struct process *old,
				       enum process_end unseen_end)
{
	struct process *process;

	process_close(reader, old, unseen_end);
	process = process_begin(reader, old->shown.host, old->shown.pid_ns, old->shown.pid);
	process->manifest = old->manifest;
	process->predecessor = old->end == PROCESS_EXECED ? old : NULL;
	return process;
}

static bool event_starts_image(const struct process *process, const struct event_view *event)
{
	switch (event->layout->type) {
	case EVENT_PROCESS:
		return process->is_announced &&
		       process->instance != event_integer(event, FIELD_INSTANCE);
	/* These two can precede the announcement of the image that they belong to. */
	case EVENT_DUMP_START:
		return process->end != PROCESS_RUNNING;
	case EVENT_OP:
		return process->end == PROCESS_EXECED && event->layout->form == FORM_EXPANDED;
	/* The thread that is inside exec emits nothing more in the old image. */
	case EVENT_OTHER:
		return process->end == PROCESS_EXECED && !event->layout->is_kernel &&
		       process->ending_tid == process->shown.pid &&
		       (int32_t)event_integer(event, CONTEXT_TID) == process->shown.pid;
	default:
		return false;
	}
}

struct process *lifetime_process(struct reader *reader, const char *host, int32_t pid,
				 const struct event_view *event)
{
	uint64_t pid_ns = event_integer(event, CONTEXT_PID_NS);
	struct process *process = process_set_find(&reader->processes, host, pid_ns, pid);

	if (!process)
		return process_begin(reader, host, pid_ns, pid);
	if (!event_starts_image(process, event))
		return process;

	/* An exec by a raw system call keeps the parent; a pid that is used again rarely does. */
	bool was_exec =
		!event_integer(event, FIELD_FORKED) &&
		(int32_t)event_integer(event, FIELD_PARENT_PID) == process->shown.parent_pid;

	return process_succeed(reader, process, was_exec ? PROCESS_EXECED : PROCESS_UNFINISHED);
}

static void spawn_forget(struct reader *reader, const char *host, int32_t pid)
{
	for (guint i = reader->spawns->len; i-- > 0;) {
		const struct spawn *spawn = &g_array_index(reader->spawns, struct spawn, i);

		if (spawn->pid == pid && spawn->parent->shown.host == host) {
			g_array_remove_index(reader->spawns, i);
			return;
		}
	}
}

static bool child_has_announced(const struct reader *reader, const struct process *parent,
				int32_t pid)
{
	for (guint i = reader->processes.all->len; i-- > 0;) {
		const struct process *child = reader->processes.all->pdata[i];

		if (reader->now_ns - child->first_ns > SPAWN_RACE_NS)
			break;
		if (child->shown.pid == pid && child->shown.host == parent->shown.host &&
		    child->is_announced)
			return true;
	}
	return false;
}

static void spawn_take(struct reader *reader, struct process *parent,
		       const struct event_view *event)
{
	struct spawn spawn = {
		.parent = parent,
		.pid = (int32_t)event_integer(event, FIELD_CHILD_PID),
		.path = process_set_intern(&reader->processes, event_string(event, FIELD_PATH)),
	};

	spawn_forget(reader, parent->shown.host, spawn.pid);
	if (*spawn.path && !child_has_announced(reader, parent, spawn.pid))
		g_array_append_val(reader->spawns, spawn);
}

static void pauses_check(struct reader *reader, struct process *process,
			 const struct event_view *event)
{
	uint64_t *known = &process->pauses[event->layout->form];
	uint64_t pauses = event_integer(event, FIELD_PAUSES) + 1;

	if (*known && pauses > *known)
		findings_add(&reader->findings, FINDING_OPERATIONS_LOST, &process->shown,
			     "tracing was stopped and started again, so the operations in between "
			     "are missing\nKeep the session running, or give each period a trace "
			     "of its own.");
	*known = pauses;
}

static void announcement_take(struct reader *reader, struct process *process,
			      const struct event_view *event)
{
	struct trace_process *shown = &process->shown;

	if (event->layout->form == FORM_PACKED && !process->is_packed) {
		process->is_packed = true;
		if (process->form <= FORM_LIBC_WRAPPER)
			timeline_expect(reader->timeline, process, reader->now_ns);
	}
	pauses_check(reader, process, event);
	if (process->is_announced)
		return;
	if (process->form == FORM_LIBC_WRAPPER)
		process->form = FORM_NONE;
	process->is_announced = shown->is_traced = true;
	process->instance = event_integer(event, FIELD_INSTANCE);
	process->is_late = event_integer(event, FIELD_LATE);
	shown->parent_pid = (int32_t)event_integer(event, FIELD_PARENT_PID);
	shown->sample_bytes = event_integer(event, FIELD_SAMPLE_BYTES);
	shown->name = process_set_intern(&reader->processes, event_string(event, FIELD_NAME));
	shown->path = process_set_intern(&reader->processes, event_string(event, FIELD_PATH));
	if (process->predecessor)
		process->predecessor->exec_path = NULL;
	spawn_forget(reader, shown->host, shown->pid);
}

static void exited_trim(struct reader *reader)
{
	while (reader->exited.length > MAX_LINGERING) {
		struct process *oldest = g_queue_peek_head(&reader->exited);

		if (reader->now_ns - oldest->last_ns < MIN_LINGER_NS)
			return;
		process_close(reader, oldest, PROCESS_EXITED);
	}
}

static void end_take(struct reader *reader, struct process *process, const struct event_view *event)
{
	uint64_t reason = event_integer(event, FIELD_REASON);

	process->emitted[event->layout->form] = event_integer(event, FIELD_EMITTED);
	if (process->end == PROCESS_EXITED)
		return;
	process->exec_path = NULL;
	process->known_until_ns = reader->now_ns;
	process->ending_tid = (int32_t)event_integer(event, CONTEXT_TID);
	process->end_status = (int32_t)event_integer(event, FIELD_STATUS);
	timeline_release(reader->timeline, process, false);
	if (reason == WIRE_END_EXIT) {
		process->end = PROCESS_EXITED;
		end_announce(reader, process, PROCESS_EXITED);
		g_queue_push_tail(&reader->exited, process);
		exited_trim(reader);
	} else if (reason == WIRE_END_SIGNAL) {
		process->end = PROCESS_SIGNALLED;
	} else if (reason == WIRE_END_EXEC) {
		process->end = PROCESS_EXECED;
		process->exec_path =
			process_set_intern(&reader->processes, event_string(event, FIELD_PATH));
	} else {
		process->end = PROCESS_RUNNING;
		process->end_status = 0;
		if (process->form == FORM_PACKED ||
		    (process->form == FORM_NONE && process->is_packed))
			timeline_expect(reader->timeline, process, reader->now_ns);
	}
}

void lifetime_take(struct reader *reader, struct process *process, const struct event_view *event)
{
	if (event->layout->type == EVENT_PROCESS)
		announcement_take(reader, process, event);
	else if (event->layout->type == EVENT_PROCESS_END)
		end_take(reader, process, event);
	else
		spawn_take(reader, process, event);
}

struct process *lifetime_take_dump(struct reader *reader, struct process *process,
				   const struct event_view *event)
{
	if (event->layout->type == EVENT_DUMP_NAME)
		process->dump_name =
			process_set_intern(&reader->processes, event_string(event, FIELD_PROCNAME));
	if (process->is_announced)
		return process;

	/* LTTng reads the name once in an image's life, so a rename does not change it. */
	bool was_renamed = process->has_dump_name && process->dump_name != process->shown.name;

	if (event->layout->type == EVENT_DUMP_END &&
	    (was_renamed || object_list_was_replaced(&process->objects))) {
		struct process *old = process;

		process = process_succeed(reader, old, PROCESS_EXECED);
		process->dump_name = old->dump_name;
		process->objects.dumps = 1;
		process->objects.dump_start_ns = old->objects.dump_start_ns;
		g_array_append_vals(process->space->map.mappings, old->space->map.mappings->data,
				    old->space->map.mappings->len);
	}
	if (process->dump_name && !process->has_dump_name) {
		process->shown.name = process->dump_name;
		process->has_dump_name = true;
	}
	return process;
}

void lifetime_finish(struct reader *reader)
{
	GPtrArray *all = reader->processes.all;

	for (guint i = 0; i < all->len; i++) {
		struct process *process = all->pdata[i];

		if (process->exec_path)
			untraced_warn(reader, process, process->exec_path);
		if (!process->is_closed)
			process_close(reader, process, PROCESS_UNFINISHED);
	}
	for (guint i = 0; i < reader->spawns->len; i++) {
		const struct spawn *spawn = &g_array_index(reader->spawns, struct spawn, i);

		untraced_warn(reader, spawn->parent, spawn->path);
	}
}

static void counts_review(struct findings *findings, struct process *process)
{
	enum event_form form = process->form ?: (process->is_packed ? FORM_PACKED : FORM_PER_CALL);
	uint64_t missing = process->missing_batches;

	/* Other threads may emit more after the count is taken, so only a shortfall tells. */
	if (process->is_announced && !process->is_late &&
	    process->seen[form] < process->emitted[form])
		missing = MAX(missing, process->emitted[form] - process->seen[form]);
	if (missing && form == FORM_PACKED)
		findings_add(findings, FINDING_OPERATIONS_LOST, &process->shown,
			     "the trace lacks %" PRIu64 " of its batches of operations", missing);
	else if (missing)
		findings_add(
			findings, FINDING_OPERATIONS_LOST, &process->shown,
			"the trace lacks %" PRIu64 " of its %" PRIu64
			" operations\nThey were lost, or a filter of the session dropped them.",
			missing, process->emitted[form]);
	if (process->damaged_events)
		findings_add(findings, FINDING_DAMAGED_EVENTS, &process->shown,
			     "%" PRIu64 " of its packed events cannot be decoded",
			     process->damaged_events);
}

static void names_review(struct findings *findings, struct process *process)
{
	uint64_t unknown = address_space_unknown_count(process->space);

	if (process->ops_without_stack)
		findings_add(findings, FINDING_MISSING_STACKS, &process->shown,
			     "the trace lacks the stacks of %" PRIu64
			     " of its operations\nStacks and modules are written once, in "
			     "`ustack_packed:stacks` and `ustack_packed:module` events. Give the "
			     "earlier chunks too, or " REGENERATE ".",
			     process->ops_without_stack);
	if (unknown && process->has_own_stacks)
		findings_add(findings, FINDING_MISSING_MODULES, &process->shown,
			     "the trace names no module for %" PRIu64
			     " of its code addresses\nEnable `ustack:module`, or "
			     "`lttng_ust_statedump:*` and `lttng_ust_lib:*` with "
			     "liblttng-ust-dl.so preloaded. They are written once: give the "
			     "earlier chunks too, keep them in a separate channel, or " REGENERATE
			     ".",
			     unknown);
}

void lifetime_review(struct reader *reader, struct process *process)
{
	struct findings *findings = &reader->findings;

	counts_review(findings, process);
	names_review(findings, process);
	if (process->was_forced && g_hash_table_size(process->threads) > 1)
		findings_add(findings, FINDING_DISORDER, &process->shown,
			     "its threads' operations may be out of order: %d MiB of the trace "
			     "went by without a watermark\nEnable all of `ustack_packed:*`.",
			     TIMELINE_MAX_HELD_BYTES >> 20);
	else if (process->delay_ns > NS_PER_MS && process->end != PROCESS_RUNNING)
		findings_add(
			findings, FINDING_DELAYED, &process->shown,
			"it sent no watermark for a long time, so some of its operations count as "
			"up to %.3f s later than they were\nIt was stopped or blocked. Totals are "
			"exact; windows and the timeline around that time are not.",
			(double)process->delay_ns / NS_PER_S);
}
