#include "analyzer/heap/replay_thread.h"

#include "analyzer/base/out_of_memory.h"
#include "analyzer/heap/prefetch.h"

#define CHUNKS 8
#define CHUNK_ENTRIES 8192
#define LOOKAHEAD 8
#define SIZE_BITS 24
/* The most entries that one record takes. */
#define RECORD_ENTRIES 3

/* Beside the types of operations: what an entry is. */
enum {
	ENTRY_EXTRA = WIRE_OP_COUNT,
	ENTRY_OTHER_KIND,
};

/*
 * Moving cache lines between processors is most of the cost here, so the usual operation takes half
 * of one. Whatever else a record has goes in entries of its own, in front.
 */
struct chunk_entry {
	union {
		struct {
			int64_t time_ns;
			uint64_t ptr;
			struct trace_thread *thread;
		};
		struct {
			/** Or the resident bytes. */
			uint64_t size;
			uint64_t detail;
			uint64_t other;
		} extra;
		struct {
			enum record_kind kind;
			struct trace_process *process;
		} other_kind;
	};
	uint32_t stack;
	uint32_t small_size : SIZE_BITS;
	uint32_t type : 8;
};

struct chunk {
	struct chunk_entry entries[CHUNK_ENTRIES];
	size_t count;
	bool is_last;
};

struct replay_thread {
	struct model *model;
	GThread *thread;
	GAsyncQueue *filled;
	GAsyncQueue *spare;
	struct chunk *open;
};

static const struct chunk_entry *rare_parts_read(const struct chunk_entry *entry,
						 struct record *record)
{
	if (entry->type == ENTRY_OTHER_KIND) {
		record->kind = entry->other_kind.kind;
		record->process = entry->other_kind.process;
		entry++;
	}
	record->resident_bytes = record->op.size = entry->extra.size;
	record->op.detail = entry->extra.detail;
	record->op.other = entry->extra.other;
	return entry + 1;
}

static void chunk_replay(const struct chunk *chunk, struct model *model)
{
	const struct chunk_entry *end = chunk->entries + chunk->count;
	struct record record = {0};

	for (const struct chunk_entry *entry = chunk->entries; entry < end; entry++) {
		if (end - entry > LOOKAHEAD) {
			const struct chunk_entry *ahead = entry + LOOKAHEAD;

			__builtin_prefetch((const char *)entry + 8 * LOOKAHEAD * sizeof(*entry));
			if (ahead->type < WIRE_OP_COUNT && ahead->thread)
				model_prefetch(model, ahead->thread->process, ahead->ptr,
					       ahead->stack);
		}
		record.kind = RECORD_OP;
		record.op.size = entry->small_size;
		record.op.detail = record.op.other = 0;
		if (G_UNLIKELY(entry->type >= WIRE_OP_COUNT))
			entry = rare_parts_read(entry, &record);
		if (G_LIKELY(record.kind == RECORD_OP))
			record.process = entry->thread->process;
		record.time_ns = entry->time_ns;
		record.thread = entry->thread;
		record.stack = entry->stack;
		record.op.type = entry->type;
		record.op.ptr = entry->ptr;
		model_take(&record, model);
	}
}

static void *replay_thread_run(void *data)
{
	struct replay_thread *replay = data;

	out_of_memory_catch_in_thread();
	for (bool is_last = false; !is_last;) {
		struct chunk *chunk = g_async_queue_pop(replay->filled);

		chunk_replay(chunk, replay->model);
		is_last = chunk->is_last;
		chunk->count = 0;
		g_async_queue_push(replay->spare, chunk);
	}
	return NULL;
}

struct replay_thread *replay_thread_create(struct model *model)
{
	struct replay_thread *replay = g_new0(struct replay_thread, 1);

	replay->model = model;
	replay->filled = g_async_queue_new_full(g_free);
	replay->spare = g_async_queue_new_full(g_free);
	replay->open = g_new0(struct chunk, 1);
	for (int i = 1; i < CHUNKS; i++)
		g_async_queue_push(replay->spare, g_new0(struct chunk, 1));
	return replay;
}

void replay_thread_destroy(struct replay_thread *replay)
{
	replay->open->is_last = true;
	if (!replay->thread)
		chunk_replay(replay->open, replay->model);
	g_async_queue_push(replay->filled, replay->open);
	if (replay->thread)
		g_thread_join(replay->thread);
	g_async_queue_unref(replay->filled);
	g_async_queue_unref(replay->spare);
	g_free(replay);
}

/* The thread starts only now: the reader forks to try a trace, and a child could find its locks. */
static void chunk_hand_over(struct replay_thread *replay)
{
	if (!replay->thread)
		replay->thread = g_thread_try_new("ustack-replay", replay_thread_run, replay, NULL);
	if (replay->thread) {
		g_async_queue_push(replay->filled, replay->open);
		replay->open = g_async_queue_pop(replay->spare);
	} else {
		chunk_replay(replay->open, replay->model);
		replay->open->count = 0;
	}
}

void replay_thread_take(const struct record *record, void *data)
{
	struct replay_thread *replay = data;
	struct chunk *chunk = replay->open;
	struct chunk_entry *entry = &chunk->entries[chunk->count];
	bool is_op = record->kind == RECORD_OP;
	uint64_t size = record->kind == RECORD_RESIDENT ? record->resident_bytes : record->op.size;

	/* The other thread had these lines last. */
	prefetch_to_write((const char *)entry + 8 * LOOKAHEAD * sizeof(*entry));
	if (G_UNLIKELY(!is_op))
		*entry++ = (struct chunk_entry){.other_kind = {record->kind, record->process},
						.type = ENTRY_OTHER_KIND};
	if (G_UNLIKELY(!is_op || size >> SIZE_BITS || record->op.detail || record->op.other))
		*entry++ = (struct chunk_entry){
			.extra = {size, record->op.detail, record->op.other}, .type = ENTRY_EXTRA};
	*entry++ = (struct chunk_entry){
		.time_ns = record->time_ns,
		.ptr = record->op.ptr,
		.thread = record->thread,
		.stack = record->stack,
		.small_size = size,
		.type = is_op ? record->op.type : 0,
	};
	chunk->count = entry - chunk->entries;
	if (G_UNLIKELY(chunk->count > CHUNK_ENTRIES - RECORD_ENTRIES))
		chunk_hand_over(replay);
}
