/*
 * Replays the calls of watched functions: probes counted by stack, and the slowest calls. Where no
 * windows are asked for, the events of the kernel's tracer count as probes.
 */
#pragma once

#include "analyzer/base/id_map.h"
#include "analyzer/heap/selection.h"
#include "analyzer/trace/stack_table.h"

/** Slow calls beyond this many are only counted, the fastest first. */
#define CALL_LOG_MAX_SLOW_CALLS 10000

struct probe_site {
	/** Interned. */
	const char *name;
	uint32_t stack;
	bool is_kernel;
	uint64_t hits;
};

struct slow_sample {
	uint32_t kernel_stack;
	enum wire_sample_state state;
	uint64_t time_ns;
};

/** Orders struct slow_sample, the longest first. */
int slow_sample_compare(const void *left, const void *right);

struct slow_call {
	/** Interned, as is the next. */
	const char *name;
	const char *thread_name;
	const struct trace_thread *thread;
	int64_t end_ns;
	uint64_t duration_ns;
	/** How much of its end the kernel's samples cover. */
	uint64_t sampled_ns;
	uint32_t stack;
	/** Of struct slow_sample. */
	GArray *samples;
};

struct call_log {
	/** Of struct probe_site. Once finished: by name, and then most hits first. */
	GArray *probes;
	/** Of struct slow_call *. Once finished: longest first. */
	GPtrArray *slow_calls;
	/** How many there were, kept or not. */
	uint64_t slow_count;

	struct selector selector;
	bool has_begun;
	bool counts_kernel_events;
	/** From a name and a stack to a place in @probes. */
	struct id_map probe_places;
	/** From a thread to its last slow call, whose samples follow it. */
	GHashTable *open_calls;
};

/** Of @selection, the threads, the processes and the times apply. */
void call_log_init(struct call_log *log, const struct selection *selection);
void call_log_deinit(struct call_log *log);

void call_log_add(struct call_log *log, const struct record *record);

/** Takes any record. */
static inline void call_log_take(struct call_log *log, const struct record *record)
{
	if (G_UNLIKELY(!log->has_begun || (record->kind == RECORD_EVENT &&
					   (record->call || record->kernel_stack != STACK_NONE))))
		call_log_add(log, record);
}

/** Leaves out the calls whose stack @selects refuses, and sorts the rest. */
void call_log_finish(struct call_log *log, bool (*selects)(uint32_t stack, void *data), void *data);
