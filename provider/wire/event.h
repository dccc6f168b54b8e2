/*
 * The events other than operations, as plain data on their way to a tracepoint. The provider fires
 * one at once; the guest copies it into its ring, and the collector fires it.
 * docs/trace-format.md says what the fields mean.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "wire/checksum.h"
#include "wire/wire.h"

enum wire_form {
	WIRE_FORM_PER_CALL,
	WIRE_FORM_PACKED,
	WIRE_FORM_COUNT,
};

/** X(tracepoint's name, enum wire_event_type): the events that both forms have. */
#define WIRE_EVENTS(X)                             \
	X(process, WIRE_EVENT_PROCESS)             \
	X(process_end, WIRE_EVENT_PROCESS_END)     \
	X(spawn, WIRE_EVENT_SPAWN)                 \
	X(module, WIRE_EVENT_MODULE)               \
	X(module_unload, WIRE_EVENT_MODULE_UNLOAD) \
	X(thread_name, WIRE_EVENT_THREAD_NAME)     \
	X(resident, WIRE_EVENT_RESIDENT)           \
	X(window_begin, WIRE_EVENT_WINDOW_BEGIN)   \
	X(window_end, WIRE_EVENT_WINDOW_END)       \
	X(test_begin, WIRE_EVENT_TEST_BEGIN)       \
	X(test_end, WIRE_EVENT_TEST_END)           \
	X(notice, WIRE_EVENT_NOTICE)

#define WIRE_EVENT_ENUMERATOR(name, type) type,

enum wire_event_type {
	WIRE_EVENTS(WIRE_EVENT_ENUMERATOR)
	/* The rest are only for the collector, and have no tracepoint. */
	/** A new stack. The collector gathers these into `stacks` events. */
	WIRE_EVENT_STACK,
	/** A call of the wait() family has told how a child ended. */
	WIRE_EVENT_CHILD_END,
	WIRE_EVENT_COUNT,
};

struct wire_process {
	uint64_t instance;
	uint64_t sample_bytes;
	int32_t parent_pid;
	uint32_t pauses[WIRE_FORM_COUNT];
	uint8_t forked, late, collected;
};

struct wire_process_end {
	uint64_t emitted[WIRE_FORM_COUNT];
	/** An enum wire_end. */
	uint32_t reason;
	int32_t status;
	/** From _exit(), which a vfork child may have called in its parent's memory. */
	uint8_t may_be_childs;
};

struct wire_module {
	uint32_t id;
	uint8_t build_id_size;
	uint64_t bias, start, end;
	uint64_t since, until;
	uint64_t file_bytes, file_mtime_ns;
	uint8_t build_id[64];
};

struct wire_stack {
	uint32_t id, parent, module;
	uint64_t address;
};

struct wire_event {
	/** The event's `name`, or a notice's `kind`. NULL stands for "". */
	const char *name;
	/** Its `path`, or a notice's `message`. Likewise. */
	const char *text;
	/** An enum wire_event_type, which picks the member below. */
	uint32_t type;
	union {
		struct wire_process process;
		struct wire_process_end end;
		/** For `module`. */
		struct wire_module module;
		/** For `module_unload`. */
		uint32_t module_id;
		/** For `spawn`, and for WIRE_EVENT_CHILD_END with a status as wait() gives it. */
		struct {
			int32_t pid, status;
		} child;
		struct {
			int32_t tid;
			uint32_t serial;
		} thread;
		uint64_t resident_bytes;
		uint8_t is_lossy;
		struct wire_stack stack;
	};
};

/** Whose an event is, and when it happened. */
struct wire_origin {
	/** For LTTng's filters. */
	uint64_t token;
	uint64_t pid_ns;
	uint64_t at;
	int32_t pid, thread;
};

/** A `batch` or a `stacks` event. */
struct wire_packed {
	int32_t tid;
	/** A batch's sequence number, or the first stack's id. */
	uint32_t first;
	uint32_t count;
	uint64_t begin;
	const uint8_t *data;
	size_t size;
	/** Whether @data is zstd frames. A batch's operations are then in columns. */
	bool is_compressed;
	uint32_t checksum;
};

/** Returns @event with its checksum, as the process @pid's. */
static inline struct wire_packed wire_packed_seal(struct wire_packed event, int32_t pid)
{
	event.checksum = wire_batch_checksum(pid, event.tid, event.first,
					     event.count | event.is_compressed << 16, event.begin,
					     event.data, event.size);
	return event;
}
