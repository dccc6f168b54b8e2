#include "analyzer/collector/guest_process.h"

#include <inttypes.h>

#include "analyzer/collector/output.h"
#include "analyzer/collector/process_status.h"
#include "base/trace_clock.h"
#include "wire/gaps.h"

struct guest_process *guest_process_create(struct collector_context *context,
					   const struct shared_owner *owner)
{
	struct guest_process *process = g_new(struct guest_process, 1);

	*process = (struct guest_process){
		.context = context,
		.owner = *owner,
		.rings = g_ptr_array_new_with_free_func(g_free),
		.stack_end = WIRE_FIRST_STACK,
		.last_time = MIN(owner->since, trace_clock_now()),
	};
	return process;
}

void guest_process_destroy(struct guest_process *process)
{
	g_ptr_array_unref(process->rings);
	g_free(process->told.path);
	g_free(process);
}

static struct guest_ring *ring_at(const struct guest_process *process, guint index)
{
	return process->rings->pdata[index];
}

void guest_process_add_ring(struct guest_process *process, struct guest_ring *ring)
{
	guint index = process->rings->len;

	while (index && ring_at(process, index - 1)->owner.since > ring->owner.since)
		index--;
	for (guint i = 0; i < process->rings->len; i++) {
		if (ring_at(process, i)->owner.tid == ring->owner.tid) {
			/* It has ended by now, even if it had not at the last look. */
			guest_ring_look(ring_at(process, i));
			process->has_namesakes = true;
		}
	}
	g_ptr_array_insert(process->rings, (gint)index, ring);
	process->has_main_ring |= ring->owner.tid == ring->owner.pid;
	process->silent_since = 0;
}

static struct wire_origin origin_of(const struct guest_process *process, int32_t tid, uint64_t at)
{
	process->context->newest_time = MAX(process->context->newest_time, at);
	return (struct wire_origin){.pid_ns = process->owner.pid_ns,
				    .pid = process->owner.pid,
				    .thread = tid,
				    .at = at};
}

void collector_notice(struct collector_context *context, const struct guest_process *process,
		      const char *kind, const char *message)
{
	bool is_known = process && process->is_announced;

	context->has_gaps = true;
	output_event(is_known ? origin_of(process, process->owner.pid, process->last_time)
			      : (struct wire_origin){.at = context->now.time},
		     &(struct wire_event){.type = WIRE_EVENT_NOTICE,
					  .name = kind,
					  .text = message,
					  .is_lossy = true});
}

void collector_notice_gaps(struct collector_context *context, const struct guest_process *process,
			   uint32_t gaps)
{
	for (enum wire_gap gap = 0; gap < WIRE_GAP_COUNT; gap++)
		if (gaps >> gap & 1)
			collector_notice(context, process, wire_gap_notice(gap).name,
					 wire_gap_notice(gap).text);
}

static void stacks_flush(struct guest_process *process)
{
	if (!process->pending_stacks)
		return;

	struct wire_packed event = packer_pack_stacks(&process->context->packer);

	event.first = process->stack_end - process->pending_stacks;
	event.count = process->pending_stacks;
	output_stacks(origin_of(process, process->owner.pid, process->last_time), &event);
	process->pending_stacks = 0;
}

static bool stack_take(struct guest_process *process, struct wire_stack stack)
{
	struct packed_encoder *encoder = &process->context->packer.bits;

	if (stack.id != process->stack_end || stack.parent >= stack.id ||
	    stack.id >= WIRE_MAX_STACKS)
		return false;
	for (;; stacks_flush(process)) {
		if (!process->pending_stacks)
			encoder->size = 0;
		if (packed_encode_stack(encoder, stack.id, stack.parent, stack.module,
					stack.address))
			break;
	}
	process->pending_stacks++;
	process->stack_end++;
	return true;
}

/* An end counts only once the kernel confirms it, so it waits here. */
static bool end_take(struct guest_process *process, const struct guest_ring *ring,
		     const struct guest_note *note)
{
	g_free(process->told.path);
	process->told = (struct told_end){
		.is_told = note->event.end.reason != WIRE_END_RESUMED,
		.end = note->event.end,
		.at = note->head.at,
		.path = g_strdup(note->text),
		.ring = ring,
		.position = note->head.position,
	};
	return note->event.end.reason <= WIRE_END_RESUMED;
}

/* A thread that goes on after _exit() had only lent its memory to a vfork child. */
static void end_doubt(struct guest_process *process, const struct guest_ring *ring)
{
	if (process->told.ring == ring && process->told.end.may_be_childs)
		process->told.is_told = false;
}

/* Returns false if it makes no sense. */
static bool note_emit(struct guest_process *process, const struct guest_ring *ring,
		      struct guest_note *note)
{
	struct collector_context *context = process->context;
	struct wire_event *event = &note->event;

	/* The process comes first, and only then. */
	if (process->is_announced == (event->type == WIRE_EVENT_PROCESS) ||
	    (note->head.at > context->now.time && note->head.at > trace_clock_now()))
		return false;
	process->last_time = MAX(process->last_time, note->head.at);
	end_doubt(process, ring);
	switch (event->type) {
	case WIRE_EVENT_STACK:
		return stack_take(process, event->stack);
	case WIRE_EVENT_PROCESS_END:
		return end_take(process, ring, note);
	case WIRE_EVENT_CHILD_END:
		g_array_append_val(context->child_ends,
				   ((struct child_end){process->owner.pid_ns, event->child.pid,
						       event->child.status, note->head.at}));
		return true;
	case WIRE_EVENT_PROCESS:
		process->is_announced = true;
		event->process.collected = true;
		note->head.at = MIN(note->head.at, process->owner.since);
		break;
	case WIRE_EVENT_NOTICE:
		context->has_gaps |= event->is_lossy;
		break;
	default:
		break;
	}
	output_event(origin_of(process, ring->owner.tid, note->head.at), event);
	return true;
}

/* Stops at a definition that must wait for another ring's. Returns whether it read any note. */
static bool ring_notes_drain(struct guest_process *process, struct guest_ring *ring)
{
	struct guest_note *note = &process->context->note;
	uint64_t first = ring->note_words_read;

	/* A busy writer must not keep the collector from the other rings. */
	while (ring->note_words_read - first < ring->owner.capacity &&
	       guest_ring_peek_note(ring, note)) {
		uint32_t definition = note->head.definition;
		/* Once definitions have been dropped, the later ones would wait for ever. */
		bool must_wait =
			definition ? definition > process->definitions + 1 : !process->is_announced;

		if (must_wait && !process->has_told_damage)
			break;
		process->definitions = MAX(process->definitions, definition);
		ring->is_damaged |= !note_emit(process, ring, note);
		guest_ring_take_note(ring, note);
	}
	return ring->note_words_read != first;
}

static bool ring_has_namesake(const struct guest_process *process, guint index, int direction)
{
	for (guint i = index + direction; i < process->rings->len; i += direction)
		if (ring_at(process, i)->owner.tid == ring_at(process, index)->owner.tid)
			return true;
	return false;
}

/*
 * The writers get no room back until this is over, so it ends. With @waits_for_namesakes it leaves
 * out a thread whose id an earlier one had.
 */
static void notes_drain(struct guest_process *process, bool waits_for_namesakes)
{
	for (guint pass = 0, has_read = true; has_read && pass < SHARED_LARGE_RING_OPS; pass++) {
		has_read = false;
		for (guint i = 0; i < process->rings->len; i++)
			if (!waits_for_namesakes || !ring_has_namesake(process, i, -1))
				has_read |= ring_notes_drain(process, ring_at(process, i));
	}
	stacks_flush(process);
}

/* Returns how many of the operations went into the batch. */
static uint32_t batch_emit(struct guest_process *process, struct guest_ring *ring,
			   const struct wire_op *ops, uint32_t count)
{
	struct wire_packed event = packer_pack_ops(&process->context->packer, ops, count);

	event.tid = ring->owner.tid;
	event.first = ring->sequence++;
	process->last_time = MAX(process->last_time, ops[event.count - 1].time);
	process->batches++;
	output_batch(origin_of(process, ring->owner.tid, ops[event.count - 1].time), &event);
	__atomic_fetch_add(&process->context->header->progress, 1, __ATOMIC_RELAXED);
	return event.count;
}

static void ring_ops_drain(struct guest_process *process, struct guest_ring *ring, uint64_t until)
{
	struct wire_op *ops = process->context->ops;

	if (ring->timer.to.time != process->context->now.time)
		ring_timer_advance(&ring->timer, &ring->shared->ring, process->context->now);
	/* The head may be from before the end was told. */
	if (process->told.ring == ring && (int32_t)(ring->head - process->told.position) > 0)
		end_doubt(process, ring);
	while (ring->tail != ring->head) {
		uint32_t tail = ring->tail;
		uint32_t count =
			guest_ring_take_ops(ring, process->stack_end, until, ops, COLUMNS_MAX_OPS);

		if (ring->tail == tail)
			break;
		/* The writer can go on while these are encoded. */
		guest_ring_release_room(ring);
		ring->is_damaged |= !process->is_announced;
		for (uint32_t done = 0; done < count && process->is_announced;)
			done += batch_emit(process, ring, ops + done, count - done);
	}
}

static void damage_tell(struct guest_process *process)
{
	if (!process->has_told_damage)
		collector_notice(
			process->context, process, "damaged-trace",
			"a ring held nonsense, which was left out: the program has written "
			"over the tracer's memory, or runs in a time namespace");
	process->has_told_damage = true;
}

/* Larger batches take less room and time for each operation. */
static bool ring_can_wait(const struct guest_ring *ring)
{
	return !ring->has_ended && !ring->pause &&
	       ring->head - ring->tail < ring->owner.capacity / 4;
}

void guest_process_drain(struct guest_process *process, uint64_t until, bool is_thorough)
{
	/* A reader takes a thread's name for the end of the last thread with its id. */
	if (process->has_namesakes) {
		notes_drain(process, true);
		for (guint i = 0; i < process->rings->len; i++)
			if (ring_has_namesake(process, i, 1))
				ring_ops_drain(process, ring_at(process, i), until);
		process->has_namesakes = false;
	}
	notes_drain(process, false);
	for (guint i = 0; i < process->rings->len; i++) {
		struct guest_ring *ring = ring_at(process, i);
		uint32_t gaps = LOAD_RELAXED(ring->shared->gaps);

		if (is_thorough || !ring_can_wait(ring))
			ring_ops_drain(process, ring, until);
		guest_ring_release_room(ring);
		collector_notice_gaps(process->context, process, gaps & ~process->told_gaps);
		process->told_gaps |= gaps;
		if (ring->is_damaged)
			damage_tell(process);
	}
}

void guest_process_remove_ring(struct guest_process *process, guint index)
{
	struct guest_ring *ring = ring_at(process, index);

	/* With its thread gone, a note that still waits is one whose turn will never come. */
	if (ring->has_ended && LOAD_RELAXED(ring->shared->notes_head) != ring->notes_tail)
		damage_tell(process);
	if (process->told.ring == ring)
		process->told.ring = NULL;
	process->dropped_ops += LOAD_RELAXED(ring->shared->dropped_ops);
	g_ptr_array_remove_index(process->rings, index);
}

pid_t guest_process_shown_pid(struct guest_process *process)
{
	if (!process->shown_pid)
		process->shown_pid = process_status_find(process->owner.pid_ns, process->owner.pid);
	return process->shown_pid;
}

void guest_process_measure(struct guest_process *process)
{
	uint64_t bytes = process_status_resident_bytes(guest_process_shown_pid(process));
	/* Taken afterwards, or the figure could show what later operations have made resident. */
	uint64_t time = trace_clock_now();

	for (guint i = 0; i < process->rings->len; i++) {
		struct guest_ring *ring = ring_at(process, i);

		bytes -= MIN(bytes, guest_ring_resident_bytes(ring));
		/* By now it may be the figure of the program that it has run by exec. */
		if (ring->owner.tid == ring->owner.pid &&
		    shared_life_has_ended(&ring->shared->life))
			return;
	}
	if (!bytes || bytes == process->resident_bytes || !process->is_announced)
		return;
	process->resident_bytes = bytes;
	process->last_time = MAX(process->last_time, time);
	output_event(origin_of(process, process->owner.pid, process->last_time),
		     &(struct wire_event){.type = WIRE_EVENT_RESIDENT, .resident_bytes = bytes});
}

void guest_process_end(struct guest_process *process, enum wire_end reason, int status,
		       const char *path, uint64_t at)
{
	if (process->dropped_ops) {
		g_autofree char *message = g_strdup_printf(
			"%" PRIu64 " of its operations were dropped, since a ring was full\n%s",
			process->dropped_ops,
			process->context->header->is_blocking
				? "The collector was stopped, or waited for LTTng's consumer "
				  "daemon "
				  "or for the disk."
				: "Leave out --no-block, or record with --sample.");

		collector_notice(process->context, process, "events-lost", message);
	}
	/* One that was killed before it could say who it is has done nothing yet. */
	if (process->is_announced)
		output_event(
			origin_of(process, process->owner.pid, at),
			&(struct wire_event){.type = WIRE_EVENT_PROCESS_END,
					     .end = {.emitted[WIRE_FORM_PACKED] = process->batches,
						     .reason = reason,
						     .status = status},
					     .text = path});
}
