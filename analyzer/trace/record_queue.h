/* Records in time order. Most come in that order, and cost no more than a copy. */
#pragma once

#include <glib.h>

#include "analyzer/trace/record.h"

struct record_queue {
	/** Those that came in order, in a ring whose capacity is a power of two. */
	struct record *ring;
	size_t capacity;
	size_t first;
	size_t count;
	/** The others, sorted, and the first of them or NULL. */
	GSequence *late;
	const struct record *first_late;
	uint64_t late_serial;
};

void record_queue_init(struct record_queue *queue);
void record_queue_deinit(struct record_queue *queue);

/** Adds a copy of @record, which is no older than any that was appended before. */
void record_queue_append(struct record_queue *queue, const struct record *record);

/** Adds a copy of @record, after all that are no younger. */
void record_queue_insert(struct record_queue *queue, const struct record *record);

/** Returns the oldest, or NULL. It is valid until the queue changes. */
static inline const struct record *record_queue_peek(const struct record_queue *queue)
{
	const struct record *first = queue->count ? &queue->ring[queue->first] : NULL;
	const struct record *late = queue->first_late;

	return late && (!first || late->time_ns < first->time_ns) ? late : first;
}

/** Takes out the oldest. There must be one. */
struct record record_queue_pop(struct record_queue *queue);
