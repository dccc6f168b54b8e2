#include "analyzer/trace/record_queue.h"

struct late_record {
	struct record record;
	uint64_t serial;
};

void record_queue_init(struct record_queue *queue)
{
	*queue = (struct record_queue){.late = g_sequence_new(g_free)};
}

void record_queue_deinit(struct record_queue *queue)
{
	g_free(queue->ring);
	g_sequence_free(queue->late);
}

static struct record *ring_at(const struct record_queue *queue, size_t index)
{
	return &queue->ring[(queue->first + index) & (queue->capacity - 1)];
}

void record_queue_append(struct record_queue *queue, const struct record *record)
{
	if (queue->count == queue->capacity) {
		size_t capacity = MAX(2 * queue->capacity, 16);
		struct record *ring = g_new(struct record, capacity);

		for (size_t i = 0; i < queue->count; i++)
			ring[i] = *ring_at(queue, i);
		g_free(queue->ring);
		queue->ring = ring;
		queue->capacity = capacity;
		queue->first = 0;
	}
	if (!queue->count)
		queue->first = 0;
	*ring_at(queue, queue->count++) = *record;
}

static int late_compare(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
	const struct late_record *a = left;
	const struct late_record *b = right;

	if (a->record.time_ns != b->record.time_ns)
		return a->record.time_ns < b->record.time_ns ? -1 : 1;
	return (a->serial > b->serial) - (a->serial < b->serial);
}

static void first_late_find(struct record_queue *queue)
{
	GSequenceIter *first = g_sequence_get_begin_iter(queue->late);

	queue->first_late = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

void record_queue_insert(struct record_queue *queue, const struct record *record)
{
	struct late_record late = {*record, queue->late_serial++};

	g_sequence_insert_sorted(queue->late, g_memdup2(&late, sizeof(late)), late_compare, NULL);
	first_late_find(queue);
}

struct record record_queue_pop(struct record_queue *queue)
{
	const struct record *oldest = record_queue_peek(queue);
	struct record record = *oldest;

	if (oldest == queue->first_late) {
		g_sequence_remove(g_sequence_get_begin_iter(queue->late));
		first_late_find(queue);
	} else {
		queue->first = (queue->first + 1) & (queue->capacity - 1);
		queue->count--;
	}
	return record;
}
