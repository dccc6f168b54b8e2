/*
 * Puts a trace's censuses among its records. No event marks one: the process stood still, so its
 * time alone parts the operations before it from those after.
 */
#pragma once

#include "analyzer/base/warning_list.h"
#include "analyzer/trace/census_file.h"
#include "analyzer/trace/timeline.h"

/** A time at which a process's live blocks are wanted: for its census, or for a child's. */
struct census_moment {
	/** On CLOCK_MONOTONIC. */
	uint64_t time_ns;
	/** The census's file, or NULL for a fork. */
	char *path;
	/** Of a census: its enum census_flag, and the forks that it descends from, oldest first. */
	uint64_t flags;
	uint32_t fork_count;
	const struct census_moment *forks[CENSUS_MAX_FORKS];
	/** Of a fork: how many censuses descend from it. */
	uint32_t heirs;
};

/** A process that has such moments. It gets a RECORD_CENSUS for each, in this order. */
struct census_subject {
	uint64_t instance;
	/** Of struct census_moment. */
	GPtrArray *moments;
	/** Its own census, or NULL, and when that was in the trace's time. */
	const struct census_moment *census;
	int64_t census_ns;
	/** Whether it had blocks before the trace began. */
	bool is_late;
	/** Whether the trace follows it as far as its census. Final once the process is gone. */
	bool is_followed;
	bool is_announced;
};

struct census_schedule {
	/** Whether some recording was made with `--leaks`. */
	bool is_wanted;
	/** Says which files could not be read. */
	struct warning_list faults;
	/** A set of struct census_subject, by instance. */
	GHashTable *subjects;
	/** The moments of announced processes that are still to come, by time. */
	GSequence *due;
	int64_t next_ns;
};

void census_schedule_init(struct census_schedule *schedule);
void census_schedule_deinit(struct census_schedule *schedule);

/** Adds the censuses of the recording in @folder, before any of its processes is announced. */
void census_schedule_load(struct census_schedule *schedule, const char *folder);

/** For each announcement of @process, whose events have @clock. */
void census_schedule_announce(struct census_schedule *schedule, struct process *process,
			      const struct trace_clock *clock);

void census_schedule_add_due(struct census_schedule *schedule, struct timeline *timeline,
			     int64_t until_ns, int64_t now_ns);

/** Adds the records up to @now_ns. Call it before a record of that time is added. */
static inline void census_schedule_advance(struct census_schedule *schedule,
					   struct timeline *timeline, int64_t now_ns)
{
	if (G_UNLIKELY(now_ns >= schedule->next_ns))
		census_schedule_add_due(schedule, timeline, now_ns, now_ns);
}

/** For a process of which no event follows. */
void census_schedule_close(const struct process *process);
