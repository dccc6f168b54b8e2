/*
 * What an event class means to the reader, and where its fields are. It is worked out once per
 * class, by name and by type: a field of an unexpected type counts as absent.
 */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

#include "analyzer/trace/record.h"
#include "analyzer/trace/trace_clock.h"

/** The id of the stream class in which the filter puts the events that it makes from batches. */
#define EXPANDED_STREAM_CLASS_ID 0x7573746b

enum event_type {
	/* These may have a stack. */
	EVENT_OTHER,
	EVENT_OP,
	EVENT_WINDOW_MARK,
	/* In the order of enum call_kind. */
	EVENT_PROBE,
	EVENT_PROBE_RETURN,
	EVENT_SLOW_CALL,
	EVENT_SLOW_SAMPLE,
	EVENT_DL_OPEN,
	EVENT_DL_CLOSE,

	/* These only describe a process: their `ip` context is the tracer's own. */
	EVENT_FIRST_STACKLESS,
	EVENT_REPLAY = EVENT_FIRST_STACKLESS,
	EVENT_PROCESS,
	EVENT_PROCESS_END,
	EVENT_SPAWN,
	EVENT_MODULE,
	EVENT_MODULE_UNLOAD,
	EVENT_THREAD_NAME,
	EVENT_RESIDENT,
	EVENT_NOTICE,
	EVENT_STACKS,
	EVENT_BATCH,
	EVENT_WATERMARK,
	EVENT_DUMP_START,
	EVENT_DUMP_NAME,
	EVENT_DUMP_OBJECT,
	EVENT_DUMP_END,
	EVENT_LIB_LOAD,
	EVENT_LIB_UNLOAD,
	EVENT_BUILD_ID,
	EVENT_DEBUG_LINK,
};

/** Each is named after its field, unless said otherwise. */
enum event_field {
	/* In the common context. */
	/** `vpid`, or else `pid`; likewise the next. */
	CONTEXT_PID,
	CONTEXT_TID,
	CONTEXT_PID_NS,
	CONTEXT_IP,
	CONTEXT_PROCNAME,
	CONTEXT_CALLSTACK_KERNEL,
	CONTEXT_CALLSTACK_USER,

	FIELD_FIRST_IN_PAYLOAD,
	/* Those that op_event.h names for the members of struct wire_op. */
	FIELD_OP_PTR = FIELD_FIRST_IN_PAYLOAD,
	FIELD_OP_SIZE,
	FIELD_OP_DETAIL,
	FIELD_OP_OTHER,
	/** The first integer of the payload. */
	FIELD_NUMBER,

	FIELD_AT,
	FIELD_BADDR,
	FIELD_BEGIN,
	FIELD_BIAS,
	FIELD_BUILD_ID,
	FIELD_BYTES,
	FIELD_CHECKSUM,
	FIELD_CHILD_PID,
	FIELD_COLLECTED,
	FIELD_COMPRESSED,
	FIELD_COUNT,
	FIELD_CRC,
	FIELD_DATA,
	FIELD_DEPTH,
	FIELD_EMITTED,
	FIELD_END,
	FIELD_FILE_BYTES,
	FIELD_FILE_MTIME_NS,
	FIELD_FILENAME,
	FIELD_FIRST_ID,
	FIELD_FORKED,
	FIELD_FRAMES,
	FIELD_HAS_BUILD_ID,
	FIELD_HAS_DEBUG_LINK,
	FIELD_ID,
	FIELD_INSTANCE,
	FIELD_KIND,
	FIELD_LATE,
	FIELD_LOSSY,
	FIELD_MEMSZ,
	FIELD_MESSAGE,
	FIELD_NAME,
	FIELD_NEXT_TID,
	FIELD_PARENT_PID,
	FIELD_PATH,
	FIELD_PAUSES,
	FIELD_PID,
	FIELD_PID_NS,
	FIELD_PROCNAME,
	FIELD_REASON,
	FIELD_SAMPLE_BYTES,
	FIELD_SEQUENCE,
	FIELD_SERIAL,
	FIELD_SINCE,
	FIELD_STACK,
	FIELD_START,
	FIELD_STATUS,
	FIELD_STOP,
	FIELD_THREAD,
	FIELD_TID,
	FIELD_TIME,
	FIELD_TRUNCATED,
	FIELD_UNTIL,
	FIELD_VERSION,
	EVENT_FIELD_COUNT,
};

enum field_shape {
	SHAPE_ABSENT,
	SHAPE_UNSIGNED,
	SHAPE_SIGNED,
	SHAPE_STRING,
	/** Arrays of unsigned integers: of at most 8 bits, and wider. */
	SHAPE_BYTES,
	SHAPE_WORDS,
	/** An array of structures. */
	SHAPE_STRUCTURES,
};

struct field_place {
	enum field_shape shape;
	uint32_t index;
};

struct event_layout {
	enum event_type type;
	enum event_form form;
	/** Of an EVENT_OP. */
	enum wire_op_type op_type;
	/** Interned, with `ustack_packed:` read as `ustack:`. */
	const char *name;
	/** Whether its events have a user-space stack, a kernel stack or both. */
	bool has_stack;
	/** Whether it has the `pid`, `pid_ns`, `thread` and `at` of the packed events' version 2.
	 */
	bool names_process;
	/** Whether the filter made it, or has moved it to the time when it happened. */
	bool is_expanded;
	/** Whether it is an `lttng_ust_dl` event. */
	bool is_dl;
	/** Whether it is from the kernel's tracer. Only a stream tells, so its user sets this. */
	bool is_kernel;
	struct field_place fields[EVENT_FIELD_COUNT];
};

void event_layout_init(struct event_layout *layout, const bt_event_class *class);

static inline bool event_layout_has(const struct event_layout *layout, enum event_field field)
{
	return layout->fields[field].shape != SHAPE_ABSENT;
}

/** One event, seen through its layout. An absent field reads as 0, "" or an empty array. */
struct event_view {
	const struct event_layout *layout;
	const bt_field *context;
	const bt_field *payload;
	int64_t time_ns;
};

static inline bool event_has(const struct event_view *event, enum event_field field)
{
	return event_layout_has(event->layout, field);
}

/** @field must be present. */
const bt_field *event_field_borrow(const struct event_view *event, enum event_field field);

/** A signed value comes back converted. */
uint64_t event_integer(const struct event_view *event, enum event_field field);
const char *event_string(const struct event_view *event, enum event_field field);

/** The thread that it is about, or 0. */
static inline int32_t event_tid(const struct event_view *event)
{
	return (int32_t)event_integer(event,
				      event->layout->names_process ? FIELD_THREAD : CONTEXT_TID);
}

/** Reads up to @capacity elements, stopping before a 0. Returns how many. */
size_t event_addresses(const struct event_view *event, enum event_field field, uint64_t *addresses,
		       size_t capacity);

/** Reads bytes, or words as little-endian bytes. Returns false if they exceed @capacity. */
bool event_bytes(const struct event_view *event, enum event_field field, uint8_t *bytes,
		 size_t capacity, size_t *size);

/** Returns FIELD_BUILD_ID in hexadecimal, which the caller frees, or NULL if it is empty. */
char *event_build_id(const struct event_view *event);
