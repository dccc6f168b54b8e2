/* What the reader, its source and the filter all ask of a Babeltrace message. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

#include "analyzer/trace/trace_clock.h"

/** Of Babeltrace's message interchange protocol. Version 1 carries CTF 1.8 and CTF 2. */
#ifdef HAVE_MIP_1
#define NEWEST_MIP_VERSION 1
#else
#define NEWEST_MIP_VERSION 0
#endif

/** Returns NULL for a message of inactivity. */
const bt_stream *message_stream(const bt_message *message);

/** Returns its time, which for a loss is that of its beginning, or NULL if it has none. */
const bt_clock_snapshot *message_clock_snapshot(const bt_message *message);

/** Returns the end of the loss that a message of discarded events or packets reports, or NULL. */
const bt_clock_snapshot *message_loss_end(const bt_message *message);

/** Returns false if a message of discarded events or packets does not say how many. */
bool message_loss_count(const bt_message *message, uint64_t *count);

/** Leaves @ns alone and returns false if @snapshot is NULL or out of range. */
bool clock_snapshot_ns(const bt_clock_snapshot *snapshot, int64_t *ns);

/** Returns the default clock of @stream_class; without one, cycles are nanoseconds. */
struct trace_clock stream_class_clock(const bt_stream_class *stream_class);

/** Returns the interned name of the machine that @stream comes from, or "". */
const char *stream_host(const bt_stream *stream);

bool stream_is_kernel(const bt_stream *stream);

static inline const char *field_string(const bt_field *field)
{
	/* Babeltrace 2.0 empties a string that it reuses by its length alone. */
	return bt_field_string_get_length(field) ? bt_field_string_get_value(field) : "";
}
