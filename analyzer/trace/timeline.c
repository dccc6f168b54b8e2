#include "analyzer/trace/timeline.h"

#include <string.h>

#include "analyzer/trace/record_queue.h"
#include "analyzer/trace/thread_heap.h"
#include "provider/compiler.h"

/** About what Babeltrace's objects for one event take. */
#define MESSAGE_BYTES 1024

struct batch {
	struct batch_bytes bytes;
	/** The time of its event, which none of its operations can follow. */
	int64_t emitted_ns;
	bool is_measured;
	uint8_t data[];
};

struct timeline {
	struct process_set *processes;
	struct timeline_hooks hooks;
	bool waits_for_modules;

	struct record_queue records;
	/** The threads that have batches, as a heap by the time of their next operation. */
	GPtrArray *threads;
	/** Of struct watermark: those that everything waits for, and those of collectors. */
	GPtrArray *holders;
	GPtrArray *collectors;
	/** Of struct batch_reader: those that are not in use. */
	GPtrArray *spare_readers;
	size_t held_bytes;

	bool is_paused;
	int64_t now_ns;
	int64_t delivered_ns;
	bool has_span;
	int64_t begin_ns;
	int64_t end_ns;
};

struct timeline *timeline_create(struct process_set *processes, const struct timeline_hooks *hooks,
				 bool waits_for_modules)
{
	struct timeline *timeline = g_new0(struct timeline, 1);

	timeline->processes = processes;
	timeline->hooks = *hooks;
	timeline->waits_for_modules = waits_for_modules;
	timeline->threads = g_ptr_array_new();
	timeline->holders = g_ptr_array_new();
	timeline->collectors = g_ptr_array_new_with_free_func(g_free);
	record_queue_init(&timeline->records);
	timeline->spare_readers = g_ptr_array_new_with_free_func(g_free);
	timeline->now_ns = timeline->delivered_ns = TIME_MIN_NS;
	return timeline;
}

static void message_release(const struct timeline *timeline, const struct record *record)
{
	if (record->message)
		timeline->hooks.message_release(record->message);
}

void timeline_destroy(struct timeline *timeline)
{
	while (record_queue_peek(&timeline->records)) {
		struct record record = record_queue_pop(&timeline->records);

		message_release(timeline, &record);
	}
	record_queue_deinit(&timeline->records);
	g_ptr_array_unref(timeline->collectors);
	g_ptr_array_unref(timeline->threads);
	g_ptr_array_unref(timeline->holders);
	g_ptr_array_unref(timeline->spare_readers);
	g_free(timeline);
}

static size_t record_bytes(const struct record *record)
{
	return sizeof(*record) + (record->message ? MESSAGE_BYTES : 0);
}

ALWAYS_INLINE int64_t op_ns(const struct trace_clock *clock, int64_t emitted_ns, uint64_t cycles)
{
	int64_t time_ns = trace_clock_ns(clock, cycles);

	return MIN(time_ns, emitted_ns);
}

static int64_t batch_begin_ns(const struct thread *thread, const struct batch *batch)
{
	return op_ns(&process_of(thread->shown.process)->clock, batch->emitted_ns,
		     batch->bytes.begin);
}

static struct batch_reader *reader_borrow(struct timeline *timeline)
{
	GPtrArray *spare = timeline->spare_readers;

	return spare->len ? g_ptr_array_steal_index(spare, spare->len - 1)
			  : g_new(struct batch_reader, 1);
}

/* The time of its last sound operation, in cycles. */
static uint64_t batch_last_time(struct timeline *timeline, const struct batch *batch)
{
	struct batch_reader *reader = reader_borrow(timeline);
	uint64_t last = batch->bytes.begin;

	for (bool has_slice = batch_reader_open(reader, &batch->bytes); has_slice;
	     has_slice = reader->left && batch_reader_advance(reader))
		last = reader->end[-1].time;
	g_ptr_array_add(timeline->spare_readers, reader);
	return last;
}

/* The time of the last operation that @process has waiting, or TIME_MIN_NS. */
static int64_t waiting_ops_end_ns(struct timeline *timeline, const struct process *process)
{
	int64_t end_ns = TIME_MIN_NS;

	for (guint i = 0; i < process->threads->len; i++) {
		const struct thread *thread = process->threads->pdata[i];

		for (const GList *link = thread->queue.batches.head; link; link = link->next) {
			struct batch *batch = link->data;
			uint64_t last = batch->is_measured ? batch->bytes.begin
							   : batch_last_time(timeline, batch);

			/* Its process's records will follow this, so once is enough. */
			batch->is_measured = true;
			end_ns = MAX(end_ns, op_ns(&process->clock, batch->emitted_ns, last));
		}
	}
	return end_ns;
}

void timeline_add(struct timeline *timeline, const struct record *record)
{
	struct process *process = process_of(record->process);

	timeline->held_bytes += record_bytes(record);
	if (G_LIKELY(!process || !process->queue.collector)) {
		record_queue_append(&timeline->records, record);
		return;
	}

	struct record late = *record;
	int64_t *newest_ns = &process->queue.newest_ns;

	/* While one thread ends the process, the others go on for a moment. */
	if (late.kind == RECORD_PROCESS_END || late.kind == RECORD_PROCESS_RESUMED ||
	    late.kind == RECORD_PROCESS_GONE) {
		int64_t ops_ns = waiting_ops_end_ns(timeline, process);

		late.time_ns = MAX(late.time_ns, MAX(*newest_ns, ops_ns));
	}
	*newest_ns = MAX(*newest_ns, late.time_ns);
	record_queue_insert(&timeline->records, &late);
}

void timeline_add_batch(struct timeline *timeline, struct thread *thread,
			const struct batch_bytes *bytes, int64_t time_ns)
{
	struct batch *batch = g_malloc(sizeof(*batch) + bytes->size + COLUMNS_SPARE_BYTES);

	*batch = (struct batch){*bytes, time_ns, false};
	batch->bytes.data = batch->data;
	memcpy(batch->data, bytes->data, bytes->size);
	timeline->held_bytes += sizeof(*batch) + bytes->size;
	g_queue_push_tail(&thread->queue.batches, batch);
	if (thread->queue.batches.length == 1) {
		thread->queue.next_ns = batch_begin_ns(thread, batch);
		thread_heap_insert(timeline->threads, thread);
	}
}

static void holder_add(struct timeline *timeline, struct watermark *watermark, int64_t time_ns)
{
	if (!watermark->is_holding)
		g_ptr_array_add(timeline->holders, watermark);
	watermark->is_holding = true;
	watermark->waiting_since_ns = time_ns;
}

static void holder_remove(struct timeline *timeline, struct watermark *watermark)
{
	if (watermark->is_holding)
		g_ptr_array_remove_fast(timeline->holders, watermark);
	watermark->is_holding = false;
}

void timeline_expect(struct timeline *timeline, struct process *process, int64_t time_ns)
{
	struct watermark *watermark = &process->queue.watermark;

	if (process->queue.collector)
		return;
	holder_add(timeline, watermark, time_ns);
	watermark->time_ns = MIN(watermark->time_ns, time_ns);
}

static void process_unpark(struct timeline *timeline, struct process *process)
{
	g_autoptr(GPtrArray) parked = g_steal_pointer(&process->queue.parked);

	for (guint i = 0; parked && i < parked->len; i++) {
		struct thread *thread = parked->pdata[i];

		process->queue.delay_ns = MAX(process->queue.delay_ns,
					      timeline->delivered_ns - thread->queue.next_ns);
		thread_heap_insert(timeline->threads, thread);
	}
}

void timeline_mark(struct timeline *timeline, struct process *process, int64_t watermark_ns)
{
	if (watermark_ns <= process->queue.watermark.time_ns)
		return;
	process->queue.watermark.time_ns = watermark_ns;
	timeline_expect(timeline, process, watermark_ns);
	process_unpark(timeline, process);
}

void timeline_release(struct timeline *timeline, struct process *process, int64_t until_ns)
{
	struct process_queue *queue = &process->queue;

	holder_remove(timeline, &queue->watermark);
	if (queue->collector && queue->is_running_there)
		queue->collector->running--;
	queue->is_running_there = false;
	queue->is_cut = until_ns != TIME_MAX_NS;
	queue->watermark.time_ns = until_ns;
	process_unpark(timeline, process);
}

struct watermark *timeline_add_collector(struct timeline *timeline)
{
	struct watermark *collector = g_new0(struct watermark, 1);

	collector->time_ns = TIME_MIN_NS;
	g_ptr_array_add(timeline->collectors, collector);
	return collector;
}

void timeline_entrust(struct timeline *timeline, struct process *process,
		      struct watermark *collector, int64_t now_ns)
{
	if (process->queue.collector)
		return;
	timeline_release(timeline, process, TIME_MAX_NS);
	process->queue.collector = collector;
	process->queue.is_running_there = true;
	/* Its records so far are in the order of their messages. */
	process->queue.newest_ns = process->first_ns < now_ns ? process->last_ns : TIME_MIN_NS;
	collector->running++;
	holder_add(timeline, collector, now_ns);
}

void timeline_mark_collector(struct timeline *timeline, struct watermark *collector,
			     int64_t watermark_ns, int64_t now_ns)
{
	collector->time_ns = MAX(collector->time_ns, MIN(watermark_ns, now_ns));
	holder_add(timeline, collector, now_ns);
}

/*
 * Leaves silent processes behind, and returns the time up to which the others are known. A
 * collector is waited for as long as it has processes, however long it is stopped.
 */
static int64_t horizon_find(struct timeline *timeline)
{
	int64_t horizon_ns = timeline->now_ns;

	for (guint i = timeline->holders->len; i-- > 0;) {
		struct watermark *watermark = timeline->holders->pdata[i];

		if (!watermark->running &&
		    timeline->now_ns - watermark->waiting_since_ns > TIMELINE_MAX_SILENCE_NS)
			holder_remove(timeline, watermark);
		else
			horizon_ns = MIN(horizon_ns, watermark->time_ns);
	}
	return horizon_ns;
}

static bool may_wait(const struct timeline *timeline)
{
	return timeline->held_bytes <= TIMELINE_MAX_HELD_BYTES && timeline->now_ns != TIME_MAX_NS;
}

static void span_extend(struct timeline *timeline, int64_t first_ns)
{
	if (!timeline->has_span)
		timeline->begin_ns = first_ns;
	timeline->has_span = true;
	timeline->end_ns = timeline->delivered_ns;
}

/* Drops the first batch of the thread at the top of the heap. */
static void batch_finish(struct timeline *timeline, struct thread *thread)
{
	g_autofree struct batch *done = g_queue_pop_head(&thread->queue.batches);
	const struct batch *next = g_queue_peek_head(&thread->queue.batches);

	timeline->held_bytes -= sizeof(*done) + done->bytes.size;
	if (thread->queue.reader)
		g_ptr_array_add(timeline->spare_readers, g_steal_pointer(&thread->queue.reader));
	if (next) {
		thread->queue.next_ns = batch_begin_ns(thread, next);
		thread_heap_sink_top(timeline->threads);
	} else {
		thread_heap_remove_top(timeline->threads);
	}
}

static bool batch_open(struct timeline *timeline, struct thread *thread, const struct batch *batch)
{
	thread->queue.reader = reader_borrow(timeline);
	return batch_reader_open(thread->queue.reader, &batch->bytes);
}

/* Returns false if the stack's definition is missing, and may still come. */
static bool stack_resolve(struct timeline *timeline, struct process *process, uint32_t id,
			  int64_t time_ns, uint32_t *stack)
{
	if (packed_stacks_resolve(&process->code.stacks, id, stack))
		return true;
	if (may_wait(timeline) && timeline->now_ns - time_ns < TIMELINE_MAX_DEFINITION_WAIT_NS)
		return false;
	process->tally.ops_without_stack++;
	return true;
}

/*
 * Delivers the operations of @thread's slice up to @limit_ns. Returns false if one must wait before
 * that. @record is NULL if they go to the hook for runs.
 */
ALWAYS_INLINE bool slice_deliver(struct timeline *timeline, struct thread *thread,
				 const struct batch *batch, int64_t limit_ns, struct record *record)
{
	struct process *process = process_of(thread->shown.process);
	struct batch_reader *reader = thread->queue.reader;
	/* Copies, which the compiler can keep in registers. */
	const struct trace_clock clock = process->clock;
	const int64_t emitted_ns = batch->emitted_ns;
	struct wire_op *op = reader->next, *end = reader->end;
	int64_t delivered_ns = timeline->delivered_ns, time_ns = 0;

	for (; op < end; op++) {
		time_ns = op_ns(&clock, emitted_ns, op->time);
		if (time_ns > limit_ns || (record && timeline->is_paused))
			break;

		uint32_t stack = packed_stacks_cached(&process->code.stacks, op->stack);

		if (G_UNLIKELY((stack == 0) & (op->stack != WIRE_NO_STACK)) &&
		    !stack_resolve(timeline, process, op->stack, time_ns, &stack))
			break;
		delivered_ns = MAX(time_ns, delivered_ns);
		if (record) {
			record->time_ns = delivered_ns;
			record->stack = stack;
			record->op = *op;
			timeline->hooks.op(record, timeline->hooks.op_data);
		} else {
			op->time = (uint64_t)delivered_ns;
			op->stack = stack;
		}
	}
	if (op > reader->next) {
		int64_t first_ns = MAX(thread->queue.next_ns, timeline->delivered_ns);

		if (!record)
			timeline->hooks.run(&thread->shown, reader->next, op - reader->next,
					    timeline->hooks.op_data);
		timeline->delivered_ns = delivered_ns;
		process->queue.has_shown_ops = true;
		span_extend(timeline, first_ns);
	}
	reader->next = op;
	thread->queue.next_ns = time_ns;
	return op == end || time_ns > limit_ns;
}

/* Delivers operations of the top thread up to @limit_ns. Returns false if one must wait. */
static bool ops_deliver(struct timeline *timeline, struct thread *thread, const struct batch *batch,
			int64_t limit_ns, struct record *record)
{
	struct process *process = process_of(thread->shown.process);
	struct batch_reader *reader = thread->queue.reader;

	process_set_show(timeline->processes, &process->shown, &thread->shown);
	record->process = &process->shown;
	record->thread = &thread->shown;
	for (;;) {
		bool goes_on = timeline->hooks.run
				       ? slice_deliver(timeline, thread, batch, limit_ns, NULL)
				       : slice_deliver(timeline, thread, batch, limit_ns, record);

		if (reader->next < reader->end) {
			thread_heap_sink_top(timeline->threads);
			return goes_on;
		}
		if (!reader->left)
			break;
		if (!batch_reader_advance(reader)) {
			process->tally.damaged_events++;
			break;
		}
	}
	batch_finish(timeline, thread);
	return true;
}

/* Deals with the thread at the top of the heap. Returns false if it must wait. */
static bool thread_step(struct timeline *timeline, int64_t limit_ns, struct record *record)
{
	struct thread *thread = timeline->threads->pdata[0];
	struct process *process = process_of(thread->shown.process);
	const struct batch *batch = thread->queue.batches.head->data;
	int64_t second_ns = thread_heap_second_ns(timeline->threads);

	if (thread->queue.next_ns > process->queue.watermark.time_ns && process->queue.is_cut) {
		batch_finish(timeline, thread);
	} else if (thread->queue.next_ns > process->queue.watermark.time_ns) {
		if (!process->queue.parked)
			process->queue.parked = g_ptr_array_new();
		g_ptr_array_add(process->queue.parked, thread);
		thread_heap_remove_top(timeline->threads);
	} else if (thread->queue.reader || batch_open(timeline, thread, batch)) {
		limit_ns = MIN(limit_ns, MIN(second_ns, process->queue.watermark.time_ns));
		return ops_deliver(timeline, thread, batch, limit_ns, record);
	} else {
		process->tally.damaged_events++;
		batch_finish(timeline, thread);
	}
	return true;
}

static bool record_must_wait(const struct timeline *timeline, const struct record *record)
{
	if (!timeline->waits_for_modules || !record->process || !may_wait(timeline))
		return false;
	return address_space_awaits(process_of(record->process)->code.space, record->stack,
				    timeline->now_ns - TIMELINE_MAX_MODULE_WAIT_NS);
}

static void record_deliver(struct timeline *timeline)
{
	struct record record = record_queue_pop(&timeline->records);

	timeline->held_bytes -= record_bytes(&record);
	record.time_ns = timeline->delivered_ns = MAX(record.time_ns, timeline->delivered_ns);
	if (record.kind == RECORD_OP || record.kind == RECORD_EVENT)
		span_extend(timeline, record.time_ns);
	if (record.kind == RECORD_OP)
		process_of(record.process)->queue.has_shown_ops = true;
	timeline->hooks.record(&record, timeline->hooks.record_data);
	message_release(timeline, &record);
}

static void due_deliver(struct timeline *timeline)
{
	int64_t horizon_ns = horizon_find(timeline);
	struct record op = {.kind = RECORD_OP};

	while (!timeline->is_paused) {
		const struct record *record = record_queue_peek(&timeline->records);
		const struct thread *top =
			timeline->threads->len ? timeline->threads->pdata[0] : NULL;
		int64_t limit_ns = record ? MIN(record->time_ns, horizon_ns) : horizon_ns;

		if (top && top->queue.next_ns <= limit_ns) {
			if (!thread_step(timeline, limit_ns, &op))
				return;
		} else if (record && record->time_ns <= horizon_ns &&
			   !record_must_wait(timeline, record)) {
			record_deliver(timeline);
		} else {
			return;
		}
	}
}

/* Stops waiting for the one that is furthest behind, or else for those left behind. */
static bool room_make(struct timeline *timeline)
{
	struct watermark *slowest = NULL;
	bool forced = false;

	for (guint i = 0; i < timeline->holders->len; i++) {
		struct watermark *watermark = timeline->holders->pdata[i];

		if (!slowest || watermark->time_ns < slowest->time_ns)
			slowest = watermark;
	}
	if (slowest)
		holder_remove(timeline, slowest);
	for (guint i = 0; (!slowest || slowest->running) && i < timeline->processes->all->len;
	     i++) {
		struct process *process = timeline->processes->all->pdata[i];
		struct process_queue *queue = &process->queue;

		if (slowest) {
			queue->was_forced |= queue->is_running_there && queue->collector == slowest;
		} else if (queue->parked) {
			forced = queue->was_forced = true;
			queue->watermark.time_ns = timeline->now_ns;
			process_unpark(timeline, process);
		}
	}
	return slowest || forced;
}

void timeline_advance(struct timeline *timeline, int64_t now_ns)
{
	timeline->now_ns = now_ns;
	timeline->is_paused = false;
	do
		due_deliver(timeline);
	while (!timeline->is_paused && timeline->held_bytes > TIMELINE_MAX_HELD_BYTES &&
	       room_make(timeline));
}

void timeline_pause(struct timeline *timeline)
{
	timeline->is_paused = true;
}

bool timeline_is_paused(const struct timeline *timeline)
{
	return timeline->is_paused;
}

void timeline_span(const struct timeline *timeline, int64_t *begin_ns, int64_t *end_ns)
{
	*begin_ns = timeline->begin_ns;
	*end_ns = timeline->end_ns;
}
