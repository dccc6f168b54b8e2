#include "analyzer/heap/conveyor.h"

#define CHUNKS 4
#define CHUNK_ENTRIES 4096
#define LOOKAHEAD 8

/* What the model needs of a record, in one cache line. */
struct entry {
	int64_t time_ns;
	struct trace_process *process;
	struct trace_thread *thread;
	uint64_t ptr;
	/** Or the resident bytes. */
	uint64_t size;
	uint64_t detail;
	uint64_t other;
	uint32_t stack;
	uint16_t type;
	uint16_t kind;
};

/* One that is not full is the last. */
struct chunk {
	struct entry entries[CHUNK_ENTRIES];
	size_t count;
};

struct conveyor {
	struct model *model;
	GThread *thread;
	GAsyncQueue *filled;
	GAsyncQueue *spare;
	struct chunk *open;
};

static void chunk_replay(const struct chunk *chunk, struct model *model)
{
	struct record record = {0};

	for (size_t i = 0; i < chunk->count; i++) {
		const struct entry *entry = &chunk->entries[i];

		if (i + 2 * LOOKAHEAD < chunk->count) {
			__builtin_prefetch(&entry[2 * LOOKAHEAD]);
			if (entry[LOOKAHEAD].kind == RECORD_OP)
				model_prefetch(model, entry[LOOKAHEAD].process,
					       entry[LOOKAHEAD].ptr, entry[LOOKAHEAD].stack);
		}
		record.kind = entry->kind;
		record.time_ns = entry->time_ns;
		record.process = entry->process;
		record.thread = entry->thread;
		record.stack = entry->stack;
		record.resident_bytes = entry->size;
		record.op.type = entry->type;
		record.op.ptr = entry->ptr;
		record.op.size = entry->size;
		record.op.detail = entry->detail;
		record.op.other = entry->other;
		model_take(&record, model);
	}
}

static void *conveyor_run(void *data)
{
	struct conveyor *conveyor = data;

	for (bool is_last = false; !is_last;) {
		struct chunk *chunk = g_async_queue_pop(conveyor->filled);

		chunk_replay(chunk, conveyor->model);
		is_last = chunk->count < CHUNK_ENTRIES;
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

	/* The other thread had these lines last. */
	__builtin_prefetch(&chunk->entries[(chunk->count + 2 * LOOKAHEAD) % CHUNK_ENTRIES], 1);
	chunk->entries[chunk->count++] = (struct entry){
		.time_ns = record->time_ns,
		.process = record->process,
		.thread = record->thread,
		.ptr = record->op.ptr,
		.size = record->kind == RECORD_RESIDENT ? record->resident_bytes : record->op.size,
		.detail = record->op.detail,
		.other = record->op.other,
		.stack = record->stack,
		.type = record->op.type,
		.kind = record->kind,
	};
	if (G_UNLIKELY(chunk->count == CHUNK_ENTRIES)) {
		g_async_queue_push(conveyor->filled, chunk);
		conveyor->open = g_async_queue_pop(conveyor->spare);
	}
}
