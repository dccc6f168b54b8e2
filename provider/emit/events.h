/*
 * The provider's events, as plain functions. Call them inside the gate. Each writes to whichever
 * forms have the event enabled.
 */
#pragma once

#include <lttng/tracepoint-types.h>
#include <stddef.h>

#include "unwind/modules.h"
#include "wire/wire.h"

enum form {
	FORM_PER_CALL,
	FORM_PACKED,
	FORM_COUNT,
};

/** X(event name, enum wire_op_type) */
#define OP_EVENTS(X)                                \
	X(malloc, WIRE_OP_MALLOC)                   \
	X(free, WIRE_OP_FREE)                       \
	X(calloc, WIRE_OP_CALLOC)                   \
	X(realloc_release, WIRE_OP_REALLOC_RELEASE) \
	X(realloc, WIRE_OP_REALLOC)                 \
	X(memalign, WIRE_OP_MEMALIGN)               \
	X(posix_memalign, WIRE_OP_POSIX_MEMALIGN)   \
	X(aligned_alloc, WIRE_OP_ALIGNED_ALLOC)     \
	X(unsampled, WIRE_OP_UNSAMPLED)             \
	X(pool_alloc, WIRE_OP_POOL_ALLOC)           \
	X(pool_free, WIRE_OP_POOL_FREE)             \
	X(mmap, WIRE_OP_MMAP)                       \
	X(munmap, WIRE_OP_MUNMAP)                   \
	X(mremap, WIRE_OP_MREMAP)

/* The hooks read the tracepoints' states directly, so that a dormant one costs a few loads. */
#define TRACEPOINT(provider, name) lttng_ust_tracepoint_##provider##___##name
#define TRACEPOINT_DECLARE(name, type) \
	extern struct lttng_ust_tracepoint TRACEPOINT(ustack, name) HIDDEN;
#define TRACEPOINT_STATE_CASE(name, type) \
	case type:                        \
		return LOAD_RELAXED(TRACEPOINT(ustack, name).state);

OP_EVENTS(TRACEPOINT_DECLARE)
extern struct lttng_ust_tracepoint TRACEPOINT(ustack_packed, batch) HIDDEN;

ALWAYS_INLINE int per_call_is_enabled(enum wire_op_type type)
{
	switch (type) {
		OP_EVENTS(TRACEPOINT_STATE_CASE)
	default:
		return 0;
	}
}

ALWAYS_INLINE int packed_is_enabled(void)
{
	return LOAD_RELAXED(TRACEPOINT(ustack_packed, batch).state);
}

/** Whether any session wants operations or the process's description. */
bool events_are_enabled(void);

/**
 * A number that changes whenever a session may have come to lack the events that describe the
 * process: one has started, enabled one of them, or asked for a new state dump.
 */
uint64_t events_audience(void);

/** Whether any session wants allocations in @form. */
bool form_is_enabled(enum form form);
/** None does any longer. A trace that goes on past this has a gap. */
void form_note_pause(enum form form);
uint32_t form_count_pauses(enum form form);

/** Has @callback called, on LTTng's thread and under its lock, at each state dump. */
void events_watch_sessions(void (*callback)(void));

/**
 * After an event has blocked for options.stall_ms, all are dropped, so that a dead consumer does
 * not cost the program a timeout each. This tries one more, which may block as long.
 */
void events_resume(void);
/** Returns whether events flow, once events_resume() has had a moment to try. */
bool events_await_flow(void);

struct op_event {
	const struct wire_op *op;
	uint64_t frames[WIRE_PER_CALL_DEPTH];
	uint8_t depth;
	uint8_t stop;
};

struct packed_event {
	int32_t tid;
	/** A batch's sequence number, or the first stack's id. */
	uint32_t first;
	uint32_t count;
	uint64_t begin;
	const uint8_t *data;
	size_t size;
};

struct process_event {
	uint64_t instance;
	int32_t parent_pid;
	bool forked;
	bool late;
	const char *name;
	const char *path;
};

struct process_end_event {
	enum wire_end reason;
	int32_t status;
	uint64_t emitted[FORM_COUNT];
	const char *path;
};

struct named_event {
	int32_t id;
	const char *name;
};

struct notice_event {
	const char *kind;
	bool lossy;
	char message[256];
};

enum call_event_type {
	CALL_EVENT_PROBE,
	CALL_EVENT_RETURN,
	CALL_EVENT_SLOW,
	CALL_EVENT_SAMPLE,
};

struct call_event {
	enum call_event_type type;
	int32_t tid;
	const char *name;
	uint64_t arguments[WIRE_PROBE_ARGUMENTS];
	/** What was returned, how much of a slow call was sampled, or how many samples. */
	uint64_t value;
	uint64_t duration_ns;
	const uint64_t *frames;
	uint16_t depth;
	uint8_t stop;
	uint8_t state;
};

void emit_call(const struct call_event *event);
void emit_op(const struct op_event *event);
void emit_replay(int32_t tid);
void emit_batch(const struct packed_event *event);
void emit_stacks(const struct packed_event *event);
void emit_watermark(uint64_t time);
void emit_process(const struct process_event *event);
void emit_process_end(const struct process_end_event *event);
void emit_spawn(int32_t child_pid, const char *path);
void emit_module(const struct module *module);
void emit_module_unload(const struct module *module);
void emit_thread_name(int32_t tid, const char *name);
void emit_resident(uint64_t bytes);
void emit_window(const char *name, bool begins, void *caller);
void emit_notice(const struct notice_event *event);
