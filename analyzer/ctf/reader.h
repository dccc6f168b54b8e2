/*
 * Turns Babeltrace messages into records in time order. The command, the filter and the sink all
 * read through this, so they agree. It holds messages back only until each process's watermark
 * has passed them, and within a fixed bound.
 */
#pragma once

#include <glib.h>

#include "analyzer/base/warning_list.h"
#include "analyzer/trace/record.h"
#include "analyzer/trace/stack_table.h"

struct bt_stream;

/** Gets each record, which is valid during the call only. */
typedef void (*record_handler)(const struct record *record, void *data);

struct reader_options {
	record_handler handler;
	void *data;
	/**
	 * For those who show records as they come. Every message is delivered, in its place, except
	 * packed batches, stacks and watermarks. One with an address of no known module waits a
	 * while for that module's load event. A missing context is then only a warning.
	 */
	bool keep_messages;
	/** Also deliver the events of other programs that reached a recording by `ustack record`.
	 */
	bool keep_foreign;
};

/** What is known of the trace as a whole. Final after reader_finish(). */
struct trace_facts {
	/** False where operations may be missing. A warning says why. */
	bool complete;
	uint64_t lost_events;
	/** The times of the first and the last record, or 0. */
	int64_t begin_ns;
	int64_t end_ns;
	/** What `ustack record` ran, or NULL. */
	const char *command;
	/** The names that it was given for --probe and --slow. NULL-terminated, or NULL. */
	char *const *probes;
	char *const *slow_calls;
};

typedef struct reader Reader;

struct reader *reader_create(const struct reader_options *options);
void reader_destroy(struct reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_destroy)

/**
 * Takes the next message of a time-ordered flow, and delivers the records that it sets free.
 * Fails only where nothing can be made of the trace: an unknown version, a missing context.
 */
bool reader_push(struct reader *reader, const struct bt_message *message, GError **error);

/** Delivers all that is still held, and ends every process. */
void reader_finish(struct reader *reader);

/**
 * For a handler that has enough for now: no more records come until reader_resume(), which must
 * be called until it returns false before the next push, and after reader_finish().
 */
void reader_pause(struct reader *reader);

/** Goes on delivering after a pause. Returns false if there was none. */
bool reader_resume(struct reader *reader);

/** Gets the share of the input read so far, from 0 to 1. Called many times a second. */
typedef void (*progress_handler)(double fraction, void *data);

/**
 * Reads every trace below the NULL-terminated @paths, as one, and finishes. Damage gives a
 * warning and what could be read; input that is no trace at all fails. @progress may be NULL.
 */
bool reader_read_paths(struct reader *reader, const char *const *paths, progress_handler progress,
		       void *progress_data, GError **error);

/**
 * For a @record from a packed batch, during its delivery: writes up to @capacity run-time
 * addresses of its stack, innermost first, and returns how many.
 */
size_t reader_packed_addresses(const struct record *record, uint64_t *addresses, size_t capacity);

/** For a @record from a packed batch, during its delivery: a stream that carried its batches. */
const struct bt_stream *reader_packed_stream(const struct record *record);

const struct stack_table *reader_stacks(const struct reader *reader);
/** Returns every module of the trace, in an array that the caller owns. */
GPtrArray *reader_modules(const struct reader *reader);

const struct trace_facts *reader_facts(const struct reader *reader);
const struct warning_list *reader_warnings(const struct reader *reader);
