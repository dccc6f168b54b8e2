/* What the reader keeps about a process and its threads, beyond what records show. */
#pragma once

#include "analyzer/trace/object_list.h"
#include "analyzer/trace/packed_stacks.h"
#include "analyzer/trace/record.h"
#include "analyzer/trace/trace_clock.h"

struct bt_stream;
struct manifest;

/** The index of a process or thread that no record has shown yet. */
#define NO_INDEX UINT32_MAX

/** A thread's part of the timeline. */
struct thread_queue {
	/** Of struct batch, oldest first. */
	GQueue batches;
	/** NULL until the first batch is opened. */
	struct batch_reader *reader;
	int64_t next_ns;
};

struct thread {
	struct trace_thread shown;
	/** Tells it from the other threads that have had its id, or is 0. */
	uint32_t serial;
	/** The one that had its id before, or NULL, and when this one took it over. */
	struct thread *namesake;
	int64_t since_ns;
	/** Its name as of the newest message, where `shown` has it as of the newest record. */
	const char *newest_name;
	/** The thread whose early operations this one is replaying, or 0. */
	int32_t replayed_tid;
	/** The block of its last operation through LTTng's libc wrapper. */
	uint64_t wrapper_ptr;
	bool has_batches;
	uint64_t next_sequence;
	/** When its last batch or name came. */
	int64_t heard_ns;
	struct thread_queue queue;
};

/** How a process began and ended, as of the newest message. lifetime.c writes it. */
struct process_life {
	bool is_announced;
	uint64_t instance;
	bool is_late;
	/** Whether it is known to be traced in the packed form, and whether by a collector. */
	bool is_packed;
	bool is_collected;
	/** Whether it came of neither a fork nor an exec, and no `spawn` has been paired with it.
	 */
	bool awaits_spawn;
	/** The image that ran this one, or NULL. */
	struct process *predecessor;
	/** The name in its last state dump, or NULL, and whether `shown` has its name from one. */
	const char *dump_name;
	bool has_dump_name;

	/** What its last `process_end` said. A signal and an exec can be taken back. */
	enum process_end end;
	int32_t end_status;
	int32_t ending_tid;
	bool is_end_shown;
	/** Whether its collector ended first. */
	bool is_detached;
	/** What it was about to run, until that announces itself. */
	const char *exec_path;
};

/** How many of its operations came, and how many should have. completeness.c weighs it. */
struct process_tally {
	/** The form whose operations count. */
	enum event_form form;
	/** Operation events or batches, by form: as read, and as `process_end` counts them. */
	uint64_t seen[FORM_COUNT];
	uint64_t emitted[FORM_COUNT];
	/** By form: one more than the `pauses` of its last announcement, or 0. */
	uint64_t pauses[FORM_COUNT];
	bool was_paused;
	/** Its newest watermark, or TIME_MIN_NS. */
	int64_t known_until_ns;
	uint64_t missing_batches;
	uint64_t damaged_events;
	uint64_t ops_without_stack;
	/** A sample rate that was announced after operations had been shown without it, or 0. */
	uint64_t unapplied_sample_bytes;
};

/** What turns its addresses and stack ids into stacks. process_release() empties it. */
struct process_code {
	struct address_space *space;
	struct object_list objects;
	struct packed_stacks stacks;
	/** Whether it has stacks other than those that the kernel takes of it. */
	bool has_own_stacks;
};

/** How far a process has come, or a collector with all of its processes. */
struct watermark {
	/** Nothing from before this time is still to come. */
	int64_t time_ns;
	/** Whether it holds all later records back, and since when it has owed the next one. */
	bool is_holding;
	int64_t waiting_since_ns;
	/** Of a collector: how many of its processes have not ended. Any count is waited for. */
	uint32_t running;
};

/** A process's part of the timeline. timeline.c writes it. */
struct process_queue {
	struct watermark watermark;
	/** That of its collector, which then stands in for its own, or NULL. */
	struct watermark *collector;
	bool is_running_there;
	/** The time of its newest record, if it has a collector. */
	int64_t newest_ns;
	bool has_shown_ops;
	/** Whether operations after the watermark are dropped. */
	bool is_cut;
	/** Whether its operations had to be delivered ahead of its watermark. */
	bool was_forced;
	/** Its threads whose batches were set aside while it was silent, or NULL. */
	GPtrArray *parked;
	/** The most by which such operations were then delayed. */
	int64_t delay_ns;
};

struct process {
	struct trace_process shown;
	/** The next live process of this host and pid, in another namespace. */
	struct process *namesake;
	/** Every struct thread that it has had, and from a tid to the newest one. */
	GPtrArray *threads;
	GHashTable *threads_by_id;
	/** Those that were forgotten and can be used again. NULL unless any ever were. */
	GPtrArray *spare_threads;
	/** The recording that it is part of, or NULL in a hand-made session. */
	const struct manifest *manifest;
	/** A stream that has carried its batches, or NULL, and its clock. ctf/ holds a reference.
	 */
	const struct bt_stream *stream;
	struct trace_clock clock;
	/** The times of its first and its newest message. */
	int64_t first_ns;
	int64_t last_ns;
	/** Whether its pid is free for another. */
	bool is_closed;
	/** Whether completeness.c has found all of its evidence. */
	bool is_whole;

	struct process_life life;
	struct process_tally tally;
	struct process_code code;
	struct process_queue queue;
};

/** Whether its operations come in batches, which it may still be holding. */
static inline bool process_is_batched(const struct process *process)
{
	return process->tally.form ? process->tally.form == FORM_PACKED : process->life.is_packed;
}

/** Other programs' state dumps and tracepoints reach a recording that shares their daemon. */
static inline bool process_is_foreign(const struct process *process)
{
	return process->manifest && !process->shown.is_traced;
}

static inline struct process *process_of(struct trace_process *shown)
{
	return (struct process *)shown;
}

struct process_set {
	struct stack_table *stacks;
	/** Every struct process, oldest first. */
	GPtrArray *all;
	/** The first live process of each host and pid. */
	GHashTable *live;
	/** The newest process of each host and pid, live or not. */
	GHashTable *newest;
	GStringChunk *strings;
	uint32_t shown_processes;
	uint32_t shown_threads;
};

void process_set_init(struct process_set *set, struct stack_table *stacks);
void process_set_deinit(struct process_set *set);

struct process_key {
	/** Interned. */
	const char *host;
	/** 0 matches any. */
	uint64_t pid_ns;
	int32_t pid;
};

/** Returns the live process, or NULL. */
struct process *process_set_find(struct process_set *set, const struct process_key *key);
/** Returns the process that last had the pid, in any namespace, or NULL. */
struct process *process_set_find_newest(struct process_set *set, const struct process_key *key);
struct process *process_set_add(struct process_set *set, const struct process_key *key);

/** Frees the pid of @process for another. It still lives as long as the set. */
void process_set_close(struct process_set *set, struct process *process);

/** Returns a copy of @text that lives as long as the set. Equal texts give one pointer. */
const char *process_set_intern(struct process_set *set, const char *text);

/** Gives @process, and @thread unless it is NULL, their indexes if they have none. */
static inline void process_set_show(struct process_set *set, struct trace_process *process,
				    struct trace_thread *thread)
{
	if (process->index == NO_INDEX)
		process->index = set->shown_processes++;
	if (thread && thread->index == NO_INDEX)
		thread->index = set->shown_threads++;
}

/** Finds or adds a thread. */
struct thread *process_thread(struct process *process, int32_t tid);

/** The same, but a new @serial is a new thread, which has the id from @time_ns. 0 matches any. */
struct thread *process_thread_of_serial(struct process *process, int32_t tid, uint32_t serial,
					int64_t time_ns);

/** The thread that had @tid at @time_ns. Its last batch can follow the next one's name. */
struct thread *process_thread_at(struct process *process, int32_t tid, int64_t time_ns);

/**
 * Where @process has had many threads, lets new ones take the place, and the index, of those that
 * have been silent since @before_ns. One that comes back is then a thread without a name.
 */
void process_forget_threads(struct process *process, int64_t before_ns);

/** Frees what only the stacks of further events would need. */
void process_release(struct process *process);
