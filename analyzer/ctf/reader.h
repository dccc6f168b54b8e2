/*
 * Turns Babeltrace messages into records in time order. The command, the filter and the sink all
 * read through this, so they agree. It holds messages back only until each process's watermark
 * has passed them, and within a fixed bound.
 */
#pragma once

#include <glib.h>

#include "analyzer/base/warning_list.h"
#include "analyzer/ctf/reader_types.h"
#include "analyzer/trace/stack_table.h"

struct bt_stream;

typedef struct reader Reader;

struct reader *reader_create(const struct reader_options *options);
void reader_destroy(struct reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_destroy)

/**
 * Takes the next message of a time-ordered flow, and delivers the records that it sets free.
 * Fails only where nothing can be made of the trace: an unknown version, a missing context.
 */
bool reader_push(struct reader *reader, const struct bt_message *message, GError **error);

/** The same for a caller that has the message's time, or TIME_MIN_NS if it has none. */
bool reader_push_at(struct reader *reader, const struct bt_message *message, int64_t time_ns,
		    GError **error);

/** Delivers all that is still held, and ends every process. */
void reader_finish(struct reader *reader);

/**
 * For a handler that has enough for now: no more records come until reader_resume(), which must
 * be called until it returns false before the next push, and after reader_finish().
 */
void reader_pause(struct reader *reader);

/** Goes on delivering after a pause. Returns false if there was none. */
bool reader_resume(struct reader *reader);

/**
 * Reads every trace below the NULL-terminated @paths, as one, and finishes. Damage gives a
 * warning and what could be read; input that is no trace at all fails. @progress may be NULL.
 */
bool reader_read_paths(struct reader *reader, const char *const *paths, progress_handler progress,
		       void *progress_data, GError **error);

/**
 * Needs `keep_messages`. For a @record from a packed batch, during its delivery: writes up to
 * @capacity run-time addresses of its stack, innermost first, and returns how many.
 */
size_t reader_packed_addresses(const struct record *record, uint64_t *addresses, size_t capacity);

/** For a @record from a packed batch, during its delivery: a stream that carried its batches. */
const struct bt_stream *reader_packed_stream(const struct record *record);

struct stack_table *reader_stacks(const struct reader *reader);
/** Returns every module of the trace, in an array that the caller owns. */
GPtrArray *reader_modules(const struct reader *reader);

const struct trace_facts *reader_facts(const struct reader *reader);
const struct warning_list *reader_warnings(const struct reader *reader);
/** Those of the warnings that say why the trace is not complete. */
const struct warning_list *reader_gaps(const struct reader *reader);

const struct census_schedule *reader_censuses(const struct reader *reader);
