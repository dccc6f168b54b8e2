#include "analyzer/trace/lifetime.h"

#include "analyzer/trace/completeness.h"
#include "analyzer/trace/manifest.h"
#include "analyzer/trace/spawns.h"

/*
 * Exit handlers can run for any time after the exit is announced. So a process is closed before
 * the trace ends only when many others have ended since, and it has been silent for a while.
 */
#define MAX_LINGERING 64
#define MIN_LINGER_NS (2 * NS_PER_S)

static void end_show(struct trace_state *state, struct process *process, enum process_end end)
{
	process->life.is_end_shown = true;
	trace_state_add(state, process, (struct record){.kind = RECORD_PROCESS_END, .number = end});
}

/* Returns @fallback unless `ustack record` saw how @process ended. */
static enum process_end end_look_up(struct process *process, enum process_end fallback)
{
	const struct manifest_end *end =
		manifest_find_end(process->manifest, process->shown.pid_ns, process->shown.pid);

	if (!end)
		return fallback;
	process->life.end_status = end->status;
	return end->is_signal ? PROCESS_SIGNALLED : PROCESS_EXITED;
}

/* @unseen_end is its end if it has announced none. */
static void process_close(struct trace_state *state, struct process *process,
			  enum process_end unseen_end)
{
	struct process_life *life = &process->life;
	struct process_tally *tally = &process->tally;
	bool is_unseen = life->end == PROCESS_RUNNING;
	/* A running process holds back what follows its last watermark, and only some of that. */
	bool is_cut = is_unseen && !life->is_collected && process_is_batched(process) &&
		      manifest_leaves_running(process->manifest) &&
		      tally->known_until_ns != TIME_MIN_NS;

	if (process->queue.collector && is_unseen && !life->is_detached)
		tally->known_until_ns = process->queue.collector->time_ns;
	census_schedule_close(process);
	object_list_settle(&process->code.objects, process->code.space, &state->modules,
			   TIME_MAX_NS);
	timeline_release(state->timeline, process, is_cut ? tally->known_until_ns : TIME_MAX_NS);
	if (losses_may_hit(&state->losses, process->shown.host, process->first_ns))
		process->shown.may_lack_operations = true;
	if (life->is_end_shown)
		g_queue_remove(&state->ended, process);
	else
		end_show(state, process, is_unseen ? unseen_end : life->end);
	trace_state_add(state, process, (struct record){.kind = RECORD_PROCESS_GONE});
	process_set_close(&state->processes, process);
}

static struct process *process_begin(struct trace_state *state, const struct process_key *key)
{
	struct process *process = process_set_add(&state->processes, key);

	process->first_ns = process->last_ns = state->now_ns;
	return process;
}

struct process *lifetime_find(struct trace_state *state, const struct process_key *key)
{
	return process_set_find(&state->processes, key) ?: process_begin(state, key);
}

struct process *lifetime_succeed(struct trace_state *state, struct process *old,
				 enum process_end unseen_end)
{
	const struct process_key key = {old->shown.host, old->shown.pid_ns, old->shown.pid};
	bool was_exec = (old->life.end ?: unseen_end) == PROCESS_EXECED;

	process_close(state, old, unseen_end);

	struct process *process = process_begin(state, &key);

	process->manifest = old->manifest;
	process->life.predecessor = was_exec ? old : NULL;
	return process;
}

static void pauses_note(struct process *process, const struct announcement *announcement)
{
	uint64_t *known = &process->tally.pauses[announcement->form];

	process->tally.was_paused |= *known && announcement->pauses + 1 > *known;
	*known = announcement->pauses + 1;
}

static void identity_take(struct trace_state *state, struct process *process,
			  const struct announcement *announcement)
{
	struct trace_process *shown = &process->shown;
	struct process_life *life = &process->life;

	if (process->tally.form == FORM_LIBC_WRAPPER)
		process->tally.form = FORM_NONE;
	life->is_announced = shown->is_traced = true;
	life->instance = announcement->instance;
	life->is_late = announcement->is_late;
	shown->has_earlier_blocks = announcement->is_late || announcement->is_forked;
	life->is_collected = announcement->is_collected;
	shown->parent_pid = announcement->parent_pid;
	shown->name = process_set_intern(&state->processes, announcement->name);
	shown->path = process_set_intern(&state->processes, announcement->path);
	/* A block must weigh as much when it is freed as when it was allocated. */
	if (process->queue.has_shown_ops)
		process->tally.unapplied_sample_bytes = announcement->sample_bytes;
	else
		shown->sample_bytes = announcement->sample_bytes;
	if (life->predecessor)
		life->predecessor->life.exec_path = NULL;
	life->awaits_spawn = !announcement->is_forked && !life->predecessor;
	spawns_take_child(state, process);
}

struct process *lifetime_announce(struct trace_state *state, struct process *process,
				  const struct announcement *announcement,
				  struct watermark *collector)
{
	if (process->life.is_announced && process->life.instance != announcement->instance) {
		/* An exec by a raw system call keeps the parent; a reused pid rarely does. */
		bool was_exec = !announcement->is_forked &&
				announcement->parent_pid == process->shown.parent_pid;

		process = lifetime_succeed(state, process,
					   was_exec ? PROCESS_EXECED : PROCESS_UNFINISHED);
	}
	if (collector)
		timeline_entrust(state->timeline, process, collector, state->now_ns);
	if (announcement->form == FORM_PACKED && !process->life.is_packed) {
		process->life.is_packed = true;
		if (process->tally.form <= FORM_LIBC_WRAPPER)
			timeline_expect(state->timeline, process, state->now_ns);
	}
	pauses_note(process, announcement);
	if (!process->life.is_announced)
		identity_take(state, process, announcement);
	return process;
}

static void ended_add(struct trace_state *state, struct process *process)
{
	end_show(state, process, process->life.end);
	g_queue_push_tail(&state->ended, process);
	while (state->ended.length > MAX_LINGERING) {
		struct process *oldest = g_queue_peek_head(&state->ended);

		if (state->now_ns - oldest->last_ns < MIN_LINGER_NS)
			return;
		process_close(state, oldest, oldest->life.end);
	}
}

static void end_take_back(struct trace_state *state, struct process *process)
{
	if (process->life.is_end_shown) {
		g_queue_remove(&state->ended, process);
		trace_state_add(state, process, (struct record){.kind = RECORD_PROCESS_RESUMED});
	}
	process->life.is_end_shown = false;
	process->life.end = PROCESS_RUNNING;
	process->life.exec_path = NULL;
}

void lifetime_end(struct trace_state *state, struct process *process, const struct ending *ending)
{
	struct process_life *life = &process->life;
	const struct manifest *manifest = process->manifest;

	process->tally.emitted[ending->form] = ending->emitted;
	/* The provider tells of a signal once in each form. */
	if (life->end == PROCESS_EXITED || life->end == PROCESS_VANISHED ||
	    (life->end == PROCESS_SIGNALLED && ending->reason == WIRE_END_SIGNAL))
		return;
	end_take_back(state, process);
	life->ending_tid = ending->tid;
	life->end_status = ending->status;
	process->tally.known_until_ns = trace_state_time(state, process);
	timeline_release(state->timeline, process, TIME_MAX_NS);
	switch (ending->reason) {
	case WIRE_END_EXIT:
		life->end = PROCESS_EXITED;
		break;
	case WIRE_END_SIGNAL:
		life->end = PROCESS_SIGNALLED;
		break;
	case WIRE_END_GONE:
		/* Any pid but the command's may have stood for another process too. */
		life->end = manifest && manifest->pid == process->shown.pid
				    ? end_look_up(process, PROCESS_VANISHED)
				    : PROCESS_VANISHED;
		break;
	case WIRE_END_EXEC:
		life->end = PROCESS_EXECED;
		life->exec_path = process_set_intern(&state->processes, ending->path);
		/* The provider's is only about to happen, and often fails. */
		if (!life->is_collected)
			return;
		break;
	case WIRE_END_DETACHED:
		life->is_detached = true;
		return;
	default:
		life->end_status = 0;
		if (process_is_batched(process))
			timeline_expect(state->timeline, process, state->now_ns);
		return;
	}
	ended_add(state, process);
}

static void dump_name_show(struct process *process)
{
	if (process->life.is_announced || !process->life.dump_name || process->life.has_dump_name)
		return;
	process->shown.name = process->life.dump_name;
	process->life.has_dump_name = true;
}

void lifetime_name_dump(struct trace_state *state, struct process *process, const char *name)
{
	process->life.dump_name = process_set_intern(&state->processes, name);
	dump_name_show(process);
}

struct process *lifetime_end_dump(struct trace_state *state, struct process *old)
{
	/* LTTng reads the name once in an image's life, so a rename does not change it. */
	bool was_renamed = old->life.has_dump_name && old->life.dump_name != old->shown.name;

	if (old->life.is_announced ||
	    !(was_renamed || object_list_was_replaced(&old->code.objects)))
		return old;

	struct process *process = lifetime_succeed(state, old, PROCESS_EXECED);
	const GArray *mappings = old->code.space->map.mappings;

	process->life.dump_name = old->life.dump_name;
	process->code.objects.dumps = 1;
	process->code.objects.dump_start_ns = old->code.objects.dump_start_ns;
	g_array_append_vals(process->code.space->map.mappings, mappings->data, mappings->len);
	dump_name_show(process);
	return process;
}

void lifetime_finish(struct trace_state *state)
{
	GPtrArray *all = state->processes.all;

	census_schedule_add_due(&state->censuses, state->timeline, TIME_MAX_NS, state->now_ns);
	for (guint i = 0; i < all->len; i++) {
		struct process *process = all->pdata[i];
		bool is_open_ended =
			process->life.end == PROCESS_RUNNING && !process->life.is_detached;

		if (!process->is_closed)
			process_close(state, process,
				      is_open_ended ? end_look_up(process, PROCESS_UNFINISHED)
						    : PROCESS_UNFINISHED);
	}
}

void lifetime_show(struct trace_state *state, const struct record *record)
{
	struct process *process = process_of(record->process);

	if (record->kind == RECORD_PROCESS_END) {
		process->shown.end = record->number;
		process->shown.end_status = process->life.end_status;
	} else if (record->kind == RECORD_PROCESS_RESUMED) {
		process->shown.end = PROCESS_RUNNING;
	} else if (record->kind == RECORD_THREAD_NAME) {
		record->thread->name = record->label;
	} else if (record->kind == RECORD_PROCESS_GONE && !process_is_foreign(process)) {
		completeness_review(state, process);
	}
}
