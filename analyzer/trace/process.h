/* What the reader keeps about a process and its threads, beyond what records show. */
#pragma once

#include "analyzer/trace/object_list.h"
#include "analyzer/trace/packed_stacks.h"
#include "analyzer/trace/record.h"

struct manifest;

/** The index of a process or thread that no record has shown yet. */
#define NO_INDEX UINT32_MAX

struct thread {
	struct trace_thread shown;
	/** Its name as of the newest message, where `shown` has it as of the newest record. */
	const char *newest_name;
	/** The thread whose early operations this one is replaying, or 0. */
	int32_t replayed_tid;
	/** The block of its last operation through LTTng's libc wrapper. */
	uint64_t wrapper_ptr;
	bool has_batches;
	uint64_t next_sequence;

	/* The timeline's. */
	/** Of struct batch, oldest first. */
	GQueue batches;
	/** The first batch's operations, once decoded, and which of them is next. */
	struct wire_op *ops;
	uint32_t next_op;
	int64_t next_ns;
};

struct process {
	struct trace_process shown;
	/** The next live process of this host and pid, in another namespace. */
	struct process *namesake;
	/** From a tid to its struct thread. */
	GHashTable *threads;
	/** The recording that it is part of, or NULL in a hand-made session. */
	const struct manifest *manifest;
	int64_t first_ns;
	int64_t last_ns;

	uint64_t instance;
	/** The form whose operations count. */
	enum event_form form;
	bool is_announced;
	bool is_late;
	/** Whether it is known to be traced in the packed form. */
	bool is_packed;
	/** Operation events or batches, by form: as read, and as `process_end` counts them. */
	uint64_t seen[FORM_COUNT];
	uint64_t emitted[FORM_COUNT];
	/** By form: one more than the `pauses` of its last announcement, or 0. */
	uint64_t pauses[FORM_COUNT];

	/** What its last `process_end` said. Only an exit cannot be taken back. */
	enum process_end end;
	int32_t end_status;
	int32_t ending_tid;
	bool is_closed;
	/** What it was about to run, until that announces itself. */
	const char *exec_path;
	/** The image that was about to run this one, or NULL. */
	struct process *predecessor;

	/** NULL once it is gone. */
	struct address_space *space;
	struct object_list objects;
	/** The name in its last state dump, or NULL. */
	const char *dump_name;
	/** Whether `shown` has its name from a state dump. */
	bool has_dump_name;
	/** Whether it has stacks other than those that the kernel takes of it. */
	bool has_own_stacks;

	struct packed_stacks stacks;
	struct trace_clock clock;
	/** A stream that has carried its batches, or NULL. A reference. */
	const bt_stream *stream;
	/** Its newest watermark, or TIME_MIN_NS. */
	int64_t known_until_ns;
	uint64_t missing_batches;
	uint64_t damaged_events;

	/* The timeline's. */
	/** Its operations up to this time may be delivered. */
	int64_t watermark_ns;
	/** While it holds other records back: since when it has owed a watermark. */
	int64_t waiting_since_ns;
	bool is_holding;
	/** Whether operations after the watermark are dropped. */
	bool is_cut;
	/** Whether its operations had to be delivered ahead of its watermark. */
	bool was_forced;
	/** Its threads whose batches were set aside while it was silent, or NULL. */
	GPtrArray *parked;
	/** The most by which such operations were then delayed. */
	int64_t delay_ns;
	uint64_t ops_without_stack;
};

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
	GStringChunk *strings;
	uint32_t shown_processes;
	uint32_t shown_threads;
};

void process_set_init(struct process_set *set, struct stack_table *stacks);
void process_set_deinit(struct process_set *set);

/** Returns the live process, or NULL. @host is interned. The namespace 0 matches any. */
struct process *process_set_find(struct process_set *set, const char *host, uint64_t pid_ns,
				 int32_t pid);
struct process *process_set_add(struct process_set *set, const char *host, uint64_t pid_ns,
				int32_t pid);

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

/** Frees what only the stacks of further events would need. */
void process_release(struct process *process);
