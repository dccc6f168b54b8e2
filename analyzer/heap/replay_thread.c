#include "analyzer/heap/replay_thread.h"

#include "analyzer/base/out_of_memory.h"
#include "analyzer/heap/prefetch.h"

#define CHUNKS 8
#define CHUNK_ENTRIES 8192
#define PREFETCH_ENTRIES 64
#define MAX_RECORDS_AT_ONCE 256

struct chunk {
	struct brief_record entries[CHUNK_ENTRIES];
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

/* Leaves @chunk empty. */
static void chunk_replay(struct chunk *chunk, struct model *model)
{
	model_take_briefs(model, chunk->entries, chunk->entries + chunk->count);
	chunk->count = 0;
}

static void *replay_thread_run(void *data)
{
	struct replay_thread *replay = data;

	out_of_memory_catch_in_thread();
	for (bool is_last = false; !is_last;) {
		struct chunk *chunk = g_async_queue_pop(replay->filled);

		chunk_replay(chunk, replay->model);
		is_last = chunk->is_last;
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
	}
}

ALWAYS_INLINE struct brief_record *
record_write(const struct chunk *chunk, struct brief_record *entry, const struct record *record)
{
	/* The other thread had these lines last. */
	prefetch_to_write((const char *)entry + PREFETCH_ENTRIES * sizeof(*entry));
	return brief_record_write(chunk->entries, entry, record);
}

/* Returns where the next @count records can be written. */
static inline struct brief_record *room_make(struct replay_thread *replay, size_t count)
{
	if (G_UNLIKELY(replay->open->count > CHUNK_ENTRIES - count * BRIEF_MAX_ENTRIES))
		chunk_hand_over(replay);
	return &replay->open->entries[replay->open->count];
}

void replay_thread_take(struct replay_thread *replay, const struct record *record)
{
	struct brief_record *entry = room_make(replay, 1);

	replay->open->count = record_write(replay->open, entry, record) - replay->open->entries;
}

void replay_thread_take_run(struct replay_thread *replay, struct trace_thread *thread,
			    const struct wire_op *ops, size_t count)
{
	for (size_t done = 0; done < count;) {
		size_t end = MIN(count, done + MAX_RECORDS_AT_ONCE);
		struct brief_record *entry = room_make(replay, end - done);

		for (; done < end; done++) {
			const struct record record = record_from_run(thread, &ops[done]);

			entry = record_write(replay->open, entry, &record);
		}
		replay->open->count = entry - replay->open->entries;
	}
}
