/* What a trace says happened, in one shape for both event forms and for LTTng's libc wrapper. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "provider/wire/wire.h"

/** The ways in which a trace can hold operations. */
enum event_form {
	FORM_NONE,
	FORM_LIBC_WRAPPER,
	FORM_PER_CALL,
	FORM_PACKED,
	/** Per-call events that the filter made from batches. */
	FORM_EXPANDED,
	FORM_COUNT,
};

enum process_end {
	PROCESS_RUNNING,
	PROCESS_EXITED,
	PROCESS_SIGNALLED,
	/** Replaced by exec: its blocks are gone, not unfreed. */
	PROCESS_EXECED,
	/** The trace does not show its end: it was killed outright, or outlived the session. */
	PROCESS_UNFINISHED,
	/** It ended with all of its operations in the trace, but nobody saw how. */
	PROCESS_VANISHED,
};

/** One program image: exec starts a new one under the same pid. Lives as long as the reader. */
struct trace_process {
	/** Dense, from 0, in order of appearance. */
	uint32_t index;
	const char *host;
	int32_t pid;
	/** The inode of its pid namespace, or 0 without the `pid_ns` context. */
	uint64_t pid_ns;
	/** 0 if unknown. */
	int32_t parent_pid;
	/** Its name and its executable's path; "" if unknown. */
	const char *name;
	const char *path;
	/** The mean bytes between samples, or 0 if every allocation was recorded. */
	uint64_t sample_bytes;
	/** Whether the provider or LTTng's libc wrapper traced it, rather than only other events.
	 */
	bool is_traced;
	/** Whether it may hold blocks that the trace lacks: it was forked, or running already. */
	bool has_earlier_blocks;
	/** Whether some of its operations may be missing, so that an unfreed block is not certain.
	 */
	bool may_lack_operations;
	enum process_end end;
	int32_t end_status;
	/** NULL unless it has a census, or one descends from it. */
	struct census_subject *census;
};

/** Lives as long as the reader. Only in a trace of version 1 do two threads share one. */
struct trace_thread {
	/** Dense over the whole trace, from 0. */
	uint32_t index;
	struct trace_process *process;
	int32_t tid;
	/** Its name as of the record being delivered; "" if unknown. Interned. */
	const char *name;
};

enum record_kind {
	/** An allocator or mapping operation, in `op`. */
	RECORD_OP,
	/** Any event that is not an operation: the program's tracepoints, the kernel's, ours. */
	RECORD_EVENT,
	/** `thread->name` has just changed. */
	RECORD_THREAD_NAME,
	/** The process's resident memory is `resident_bytes`. */
	RECORD_RESIDENT,
	/** `process->end` is set. After exit, the last exit handlers' operations may follow. */
	RECORD_PROCESS_END,
	/** Takes the last RECORD_PROCESS_END back: the process has survived its signal. */
	RECORD_PROCESS_RESUMED,
	/** No record of this process follows. Every process gets one, after its end. */
	RECORD_PROCESS_GONE,
	/** The next of the moments of `process->census`. Only a reader that takes censuses has it.
	 */
	RECORD_CENSUS,
	/** A Babeltrace message that is not an event. Only a reader that keeps messages has it. */
	RECORD_MESSAGE,
};

/** The events of `record --probe` and `--slow`. */
enum call_kind {
	CALL_NONE,
	CALL_PROBE,
	CALL_RETURN,
	CALL_SLOW,
	CALL_SAMPLE,
};

struct call_fields {
	/** The function as the user named it. Lives as long as the record. */
	const char *name;
	/** Of a slow call, or the time that a sample stands for. */
	uint64_t time_ns;
	uint64_t sampled_ns;
	enum wire_sample_state state;
};

struct bt_message;

struct record {
	enum record_kind kind;
	/** Nanoseconds from the clock's origin. Never below that of the record before. */
	int64_t time_ns;
	/** NULL where the event does not tell. Operations always have both. */
	struct trace_process *process;
	struct trace_thread *thread;
	/** An id in the reader's stack table, or STACK_NONE. */
	uint32_t stack;

	/** RECORD_OP. Its `stack` is the provider's own numbering: use the one above. */
	struct wire_op op;
	/** RECORD_RESIDENT. */
	uint64_t resident_bytes;

	/**
	 * RECORD_EVENT: the event's name, with `ustack_packed:` read as `ustack:`. From
	 * g_intern_string(), so that pointers compare.
	 */
	const char *event_name;
	/** RECORD_EVENT: the `name` of a window mark, interned likewise, or NULL. */
	const char *label;
	/** RECORD_EVENT: its first integer payload field, such as a cycle's number. */
	bool has_number;
	int64_t number;
	/** RECORD_EVENT: its `callstack_kernel` context, or STACK_NONE. */
	uint32_t kernel_stack;
	/** RECORD_EVENT: whether `stack` is its `callstack_user` context. */
	bool has_callstack_context;
	/** RECORD_EVENT: an enum call_kind. */
	uint8_t call;
	/** RECORD_EVENT: whether a collector emitted `message`, later than this record's time. */
	bool is_collected;
	/** RECORD_EVENT: the thread that a `sched_switch` puts on the CPU, or 0. */
	int32_t next_tid;
	/** RECORD_EVENT: set unless `call` is CALL_NONE. */
	const struct call_fields *call_fields;

	/**
	 * Where it came from, or NULL. Borrowed. Every RECORD_EVENT has one. An operation has one
	 * only where the reader keeps messages, and never if it was packed.
	 */
	const struct bt_message *message;
};

/** Gets each record, which is valid during the call only. */
typedef void (*record_handler)(const struct record *record, void *data);

/**
 * Gets several operations of @thread at once. Their `time` and `stack` are what a record's
 * `time_ns` and `stack` would be.
 */
typedef void (*run_handler)(struct trace_thread *thread, const struct wire_op *ops, size_t count,
			    void *data);

static inline struct record record_from_run(struct trace_thread *thread, const struct wire_op *op)
{
	return (struct record){.kind = RECORD_OP,
			       .time_ns = (int64_t)op->time,
			       .process = thread->process,
			       .thread = thread,
			       .stack = op->stack,
			       .op = *op};
}
