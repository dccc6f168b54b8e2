#include "analyzer/heap/conveyor.h"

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
struct entry {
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
	struct entry entries[CHUNK_ENTRIES];
	size_t count;
	bool is_last;
};

struct conveyor {
	struct model *model;
	GThread *thread;
	GAsyncQueue *filled;
	GAsyncQueue *spare;
	struct chunk *open;
};

static const struct entry *rare_parts_read(const struct entry *entry, struct record *record)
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
	const struct entry *end = chunk->entries + chunk->count;
	struct record record = {0};

	for (const struct entry *entry = chunk->entries; entry < end; entry++) {
		if (end - entry > LOOKAHEAD) {
			const struct entry *ahead = entry + LOOKAHEAD;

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

static void *conveyor_run(void *data)
{
	struct conveyor *conveyor = data;

	for (bool is_last = false; !is_last;) {
		struct chunk *chunk = g_async_queue_pop(conveyor->filled);

		chunk_replay(chunk, conveyor->model);
		is_last = chunk->is_last;
		chunk->count = 0;
		g_async_queue_push(conveyor->spare, chunk);
	}
	return NULL;
}

struct conveyor *conveyor_create(struct model *model)
{
	struct conveyor *conveyor = g_new0(struct conveyor, 1);

	conveyor->model = model;
	conveyor->filled = g_async_queue_new_full(g_free);
	conveyor->spare = g_async_queue_new_full(g_free);
	conveyor->open = g_new0(struct chunk, 1);
	for (int i = 1; i < CHUNKS; i++)
		g_async_queue_push(conveyor->spare, g_new0(struct chunk, 1));
	conveyor->thread = g_thread_try_new("ustack-replay", conveyor_run, conveyor, NULL);
	if (!conveyor->thread)
		g_clear_pointer(&conveyor, conveyor_destroy);
	return conveyor;
}

void conveyor_destroy(struct conveyor *conveyor)
{
	conveyor->open->is_last = true;
	g_async_queue_push(conveyor->filled, conveyor->open);
	if (conveyor->thread)
		g_thread_join(conveyor->thread);
	g_async_queue_unref(conveyor->filled);
	g_async_queue_unref(conveyor->spare);
	g_free(conveyor);
}

void conveyor_take(const struct record *record, void *data)
{
	struct conveyor *conveyor = data;
	struct chunk *chunk = conveyor->open;
	struct entry *entry = &chunk->entries[chunk->count];
	bool is_op = record->kind == RECORD_OP;
	uint64_t size = record->kind == RECORD_RESIDENT ? record->resident_bytes : record->op.size;

	/* The other thread had these lines last. */
	prefetch_to_write((const char *)entry + 8 * LOOKAHEAD * sizeof(*entry));
	if (G_UNLIKELY(!is_op))
		*entry++ = (struct entry){.other_kind = {record->kind, record->process},
					  .type = ENTRY_OTHER_KIND};
	if (G_UNLIKELY(!is_op || size >> SIZE_BITS || record->op.detail || record->op.other))
		*entry++ = (struct entry){.extra = {size, record->op.detail, record->op.other},
					  .type = ENTRY_EXTRA};
	*entry++ = (struct entry){
		.time_ns = record->time_ns,
		.ptr = record->op.ptr,
		.thread = record->thread,
		.stack = record->stack,
		.small_size = size,
		.type = is_op ? record->op.type : 0,
	};
	chunk->count = entry - chunk->entries;
	if (G_UNLIKELY(chunk->count > CHUNK_ENTRIES - RECORD_ENTRIES)) {
		g_async_queue_push(conveyor->filled, chunk);
		conveyor->open = g_async_queue_pop(conveyor->spare);
	}
}
