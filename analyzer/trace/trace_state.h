/*
 * All that is known of a trace so far. analyzer/ctf/ reads events and tells their meaning to the
 * files of this folder, which share this state and know nothing of Babeltrace.
 */
#pragma once

#include "analyzer/trace/census_schedule.h"
#include "analyzer/trace/findings.h"
#include "analyzer/trace/losses.h"
#include "analyzer/trace/timeline.h"

struct trace_state {
	struct findings findings;
	struct losses losses;
	struct stack_table *stacks;
	struct module_set modules;
	struct process_set processes;
	struct timeline *timeline;
	struct census_schedule censuses;

	/** The processes that have ended and are not yet closed, oldest first. */
	GQueue ended;
	/** Of struct spawn: programs that were started and have not announced themselves. */
	GArray *spawns;
	/** The same for those of system() and popen(), whose pids are unknown. */
	GArray *nameless_spawns;

	/** The time of the newest message. */
	int64_t now_ns;
	/** When the event at hand happened, which is before `now_ns` if a collector emitted it. */
	int64_t event_ns;
	/** The time of the first event, or TIME_MIN_NS. */
	int64_t start_ns;
};

struct spawn {
	struct process *parent;
	/** 0 if the parent does not know it. */
	int32_t pid;
	const char *path;
};

void trace_state_init(struct trace_state *state, const struct timeline_hooks *hooks,
		      bool waits_for_modules);
void trace_state_deinit(struct trace_state *state);

/** When the event at hand happened, as far as @process is concerned. That may be NULL. */
static inline int64_t trace_state_time(const struct trace_state *state,
				       const struct process *process)
{
	return process && process->queue.collector ? state->event_ns : state->now_ns;
}

/** Adds a record about @process, of the time of the event at hand. */
void trace_state_add(struct trace_state *state, struct process *process, struct record record);

/** Gives @thread a @name from now on, unless it has that one. */
void trace_state_name_thread(struct trace_state *state, struct thread *thread, const char *name);

/** Notes that operations of any process and any time may be missing, and why. */
void trace_state_damage(struct trace_state *state, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** Takes what the provider, a collector or `ustack record` had to say. @process may be NULL. */
void trace_state_notice(struct trace_state *state, struct process *process, const char *kind,
			bool lossy, const char *message);
