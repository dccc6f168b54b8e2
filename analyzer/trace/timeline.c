#include "analyzer/trace/timeline.h"

#include <string.h>

/** About what Babeltrace's objects for one event take. */
#define MESSAGE_BYTES 1024

struct batch {
	uint64_t begin;
	/** The time of its event, which none of its operations can follow. */
	int64_t emitted_ns;
	uint32_t count;
	uint32_t size;
	uint8_t data[];
};

struct timeline {
	struct process_set *processes;
	struct timeline_hooks hooks;
	bool waits_for_modules;

	/** A ring of whole records, whose capacity is a power of two. */
	struct record *records;
	size_t capacity;
	size_t first;
	size_t count;

	/** The threads that have batches, as a heap by the time of their next operation. */
	GPtrArray *threads;
	/** The processes whose watermarks everything waits for. */
	GPtrArray *holders;
	/** Room for decoded batches that is not in use. */
	GPtrArray *spare_ops;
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
	timeline->spare_ops = g_ptr_array_new_with_free_func(g_free);
	timeline->now_ns = timeline->delivered_ns = TIME_MIN_NS;
	return timeline;
}

static struct record *record_at(const struct timeline *timeline, size_t index)
{
	return &timeline->records[(timeline->first + index) & (timeline->capacity - 1)];
}

void timeline_destroy(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->count; i++)
		bt_message_put_ref(record_at(timeline, i)->message);
	g_free(timeline->records);
	g_ptr_array_unref(timeline->threads);
	g_ptr_array_unref(timeline->holders);
	g_ptr_array_unref(timeline->spare_ops);
	g_free(timeline);
}

static size_t record_bytes(const struct record *record)
{
	return sizeof(*record) + (record->message ? MESSAGE_BYTES : 0);
}

void timeline_add(struct timeline *timeline, const struct record *record)
{
	if (timeline->count == timeline->capacity) {
		size_t capacity = MAX(2 * timeline->capacity, 16);
		struct record *records = g_new(struct record, capacity);

		for (size_t i = 0; i < timeline->count; i++)
			records[i] = *record_at(timeline, i);
		g_free(timeline->records);
		timeline->records = records;
		timeline->capacity = capacity;
		timeline->first = 0;
	}
	if (!timeline->count)
		timeline->first = 0;
	*record_at(timeline, timeline->count++) = *record;
	bt_message_get_ref(record->message);
	timeline->held_bytes += record_bytes(record);
}

static void heap_insert(GPtrArray *heap, struct thread *thread)
{
	guint index = heap->len;

	g_ptr_array_add(heap, thread);

	struct thread **threads = (struct thread **)heap->pdata;

	for (; index && threads[(index - 1) / 2]->next_ns > thread->next_ns;
	     index = (index - 1) / 2)
		threads[index] = threads[(index - 1) / 2];
	threads[index] = thread;
}

static void heap_sink_top(GPtrArray *heap)
{
	struct thread **threads = (struct thread **)heap->pdata;
	struct thread *thread = threads[0];
	guint index = 0;

	for (guint child; (child = 2 * index + 1) < heap->len; index = child) {
		if (child + 1 < heap->len && threads[child + 1]->next_ns < threads[child]->next_ns)
			child++;
		if (threads[child]->next_ns >= thread->next_ns)
			break;
		threads[index] = threads[child];
	}
	threads[index] = thread;
}

static void heap_remove_top(GPtrArray *heap)
{
	g_ptr_array_remove_index_fast(heap, 0);
	if (heap->len)
		heap_sink_top(heap);
}

static int64_t heap_second_ns(const GPtrArray *heap)
{
	struct thread **threads = (struct thread **)heap->pdata;
	int64_t second_ns = TIME_MAX_NS;

	for (guint i = 1; i < MIN(heap->len, 3); i++)
		second_ns = MIN(second_ns, threads[i]->next_ns);
	return second_ns;
}

static int64_t op_ns(const struct process *process, const struct batch *batch, uint64_t cycles)
{
	int64_t time_ns = trace_clock_ns(&process->clock, cycles);

	return MIN(time_ns, batch->emitted_ns);
}

void timeline_add_batch(struct timeline *timeline, struct thread *thread, const uint8_t *data,
			size_t size, uint32_t count, uint64_t begin, int64_t time_ns)
{
	struct batch *batch = g_malloc(sizeof(*batch) + size);

	*batch = (struct batch){begin, time_ns, count, size};
	memcpy(batch->data, data, size);
	timeline->held_bytes += sizeof(*batch) + size;
	g_queue_push_tail(&thread->batches, batch);
	if (thread->batches.length == 1) {
		thread->next_ns = op_ns(process_of(thread->shown.process), batch, begin);
		heap_insert(timeline->threads, thread);
	}
}

void timeline_expect(struct timeline *timeline, struct process *process, int64_t time_ns)
{
	if (!process->is_holding)
		g_ptr_array_add(timeline->holders, process);
	process->is_holding = true;
	process->waiting_since_ns = time_ns;
	process->watermark_ns = MIN(process->watermark_ns, time_ns);
}

static void process_unpark(struct timeline *timeline, struct process *process)
{
	g_autoptr(GPtrArray) parked = g_steal_pointer(&process->parked);

	for (guint i = 0; parked && i < parked->len; i++) {
		struct thread *thread = parked->pdata[i];

		process->delay_ns =
			MAX(process->delay_ns, timeline->delivered_ns - thread->next_ns);
		heap_insert(timeline->threads, thread);
	}
}

void timeline_mark(struct timeline *timeline, struct process *process, int64_t watermark_ns)
{
	if (watermark_ns <= process->watermark_ns)
		return;
	process->watermark_ns = watermark_ns;
	timeline_expect(timeline, process, watermark_ns);
	process_unpark(timeline, process);
}

static void holder_remove(struct timeline *timeline, struct process *process)
{
	if (process->is_holding)
		g_ptr_array_remove_fast(timeline->holders, process);
	process->is_holding = false;
}

void timeline_release(struct timeline *timeline, struct process *process, bool cut)
{
	holder_remove(timeline, process);
	process->is_cut = cut;
	process->watermark_ns = cut ? process->known_until_ns : TIME_MAX_NS;
	process_unpark(timeline, process);
}

/* Leaves silent processes behind, and returns the time up to which the others are known. */
static int64_t horizon_find(struct timeline *timeline)
{
	int64_t horizon_ns = timeline->now_ns;

	for (guint i = timeline->holders->len; i-- > 0;) {
		struct process *process = timeline->holders->pdata[i];

		if (timeline->now_ns - process->waiting_since_ns > TIMELINE_MAX_SILENCE_NS)
			holder_remove(timeline, process);
		else
			horizon_ns = MIN(horizon_ns, process->watermark_ns);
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
	g_autofree struct batch *done = g_queue_pop_head(&thread->batches);
	const struct batch *next = g_queue_peek_head(&thread->batches);

	timeline->held_bytes -= sizeof(*done) + done->size;
	if (thread->ops)
		g_ptr_array_add(timeline->spare_ops, g_steal_pointer(&thread->ops));
	if (next) {
		thread->next_ns = op_ns(process_of(thread->shown.process), next, next->begin);
		heap_sink_top(timeline->threads);
	} else {
		heap_remove_top(timeline->threads);
	}
}

static bool batch_decode(struct timeline *timeline, struct thread *thread,
			 const struct batch *batch)
{
	GPtrArray *spare = timeline->spare_ops;

	thread->ops = spare->len ? g_ptr_array_steal_index(spare, spare->len - 1)
				 : g_new(struct wire_op, WIRE_MAX_BATCH_OPS);
	thread->next_op = 0;
	return packed_decode_batch(batch->data, batch->size, batch->count, batch->begin,
				   thread->ops);
}

/* Returns false if the stack's definition is missing, and may still come. */
static bool stack_resolve(struct timeline *timeline, struct process *process, uint32_t id,
			  int64_t time_ns, uint32_t *stack)
{
	if (packed_stacks_resolve(&process->stacks, id, stack))
		return true;
	if (may_wait(timeline) && timeline->now_ns - time_ns < TIMELINE_MAX_DEFINITION_WAIT_NS)
		return false;
	process->ops_without_stack++;
	return true;
}

/* Delivers decoded operations of the top thread up to @limit_ns. Returns false if one must wait. */
static bool ops_deliver(struct timeline *timeline, struct thread *thread, const struct batch *batch,
			int64_t limit_ns, struct record *record)
{
	struct process *process = process_of(thread->shown.process);
	const struct wire_op *op = thread->ops + thread->next_op;
	const struct wire_op *end = thread->ops + batch->count;
	int64_t delivered_ns = timeline->delivered_ns;
	int64_t first_ns = MAX(thread->next_ns, delivered_ns);
	int64_t time_ns = 0;

	process_set_show(timeline->processes, &process->shown, &thread->shown);
	record->process = &process->shown;
	record->thread = &thread->shown;
	for (; op < end && (time_ns = op_ns(process, batch, op->time)) <= limit_ns; op++) {
		if (timeline->is_paused)
			break;
		record->stack = packed_stacks_cached(&process->stacks, op->stack);
		if (G_UNLIKELY(!record->stack && op->stack != WIRE_NO_STACK) &&
		    !stack_resolve(timeline, process, op->stack, time_ns, &record->stack))
			break;
		record->time_ns = delivered_ns = MAX(time_ns, delivered_ns);
		record->op = *op;
		timeline->hooks.op(record, timeline->hooks.op_data);
	}
	if (op > thread->ops + thread->next_op) {
		timeline->delivered_ns = delivered_ns;
		span_extend(timeline, first_ns);
	}
	if (op == end) {
		batch_finish(timeline, thread);
		return true;
	}
	thread->next_op = op - thread->ops;
	thread->next_ns = time_ns;
	heap_sink_top(timeline->threads);
	return time_ns > limit_ns;
}

/* Deals with the thread at the top of the heap. Returns false if it must wait. */
static bool thread_step(struct timeline *timeline, int64_t limit_ns, struct record *record)
{
	struct thread *thread = timeline->threads->pdata[0];
	struct process *process = process_of(thread->shown.process);
	const struct batch *batch = thread->batches.head->data;
	int64_t second_ns = heap_second_ns(timeline->threads);

	if (thread->next_ns > process->watermark_ns && process->is_cut) {
		batch_finish(timeline, thread);
	} else if (thread->next_ns > process->watermark_ns) {
		if (!process->parked)
			process->parked = g_ptr_array_new();
		g_ptr_array_add(process->parked, thread);
		heap_remove_top(timeline->threads);
	} else if (thread->ops || batch_decode(timeline, thread, batch)) {
		limit_ns = MIN(limit_ns, MIN(second_ns, process->watermark_ns));
		return ops_deliver(timeline, thread, batch, limit_ns, record);
	} else {
		process->damaged_events++;
		batch_finish(timeline, thread);
	}
	return true;
}

static bool record_must_wait(const struct timeline *timeline, const struct record *record)
{
	if (!timeline->waits_for_modules || !record->process || !may_wait(timeline))
		return false;
	return address_space_awaits(process_of(record->process)->space, record->stack,
				    timeline->now_ns - TIMELINE_MAX_MODULE_WAIT_NS);
}

static void record_deliver(struct timeline *timeline, struct record *record)
{
	timeline->first++;
	timeline->count--;
	timeline->held_bytes -= record_bytes(record);
	record->time_ns = timeline->delivered_ns = MAX(record->time_ns, timeline->delivered_ns);
	if (record->kind == RECORD_OP || record->kind == RECORD_EVENT)
		span_extend(timeline, record->time_ns);
	timeline->hooks.record(record, timeline->hooks.record_data);
	bt_message_put_ref(record->message);
}

static void due_deliver(struct timeline *timeline)
{
	int64_t horizon_ns = horizon_find(timeline);
	struct record op = {.kind = RECORD_OP};

	while (!timeline->is_paused) {
		struct record *record = timeline->count ? record_at(timeline, 0) : NULL;
		const struct thread *top =
			timeline->threads->len ? timeline->threads->pdata[0] : NULL;
		int64_t limit_ns = record ? MIN(record->time_ns, horizon_ns) : horizon_ns;

		if (top && top->next_ns <= limit_ns) {
			if (!thread_step(timeline, limit_ns, &op))
				return;
		} else if (record && record->time_ns <= horizon_ns &&
			   !record_must_wait(timeline, record)) {
			record_deliver(timeline, record);
		} else {
			return;
		}
	}
}

/* Stops waiting for the process that is furthest behind, or else for those left behind. */
static bool room_make(struct timeline *timeline)
{
	struct process *slowest = NULL;
	bool forced = false;

	for (guint i = 0; i < timeline->holders->len; i++) {
		struct process *process = timeline->holders->pdata[i];

		if (!slowest || process->watermark_ns < slowest->watermark_ns)
			slowest = process;
	}
	if (slowest) {
		holder_remove(timeline, slowest);
		return true;
	}
	for (guint i = 0; i < timeline->processes->all->len; i++) {
		struct process *process = timeline->processes->all->pdata[i];

		if (process->parked) {
			forced = process->was_forced = true;
			process->watermark_ns = timeline->now_ns;
			process_unpark(timeline, process);
		}
	}
	return forced;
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
