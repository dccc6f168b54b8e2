/* One recorded program image: turns what its threads' rings hold into events, in a sound order. */
#pragma once

#include <glib.h>

#include "analyzer/collector/guest_ring.h"
#include "analyzer/collector/packer.h"

/** How a process's parent saw it end. */
struct child_end {
	uint64_t pid_ns;
	int32_t pid;
	/** As wait() gives it. */
	int32_t status;
	uint64_t at;
};

/** What the processes of one collector share. */
struct collector_context {
	struct shared_header *header;
	/** From after the heads of the rings were last seen. */
	struct clock_pair now;
	/** Of struct child_end, oldest first. */
	GArray *child_ends;
	/** The latest time of anything that has been emitted. */
	uint64_t newest_time;
	/** Whether a lossy notice has. */
	bool has_gaps;
	struct guest_note note;
	struct packer packer;
	struct wire_op ops[COLUMNS_MAX_OPS];
};

/** What a process has said of its own end. */
struct told_end {
	bool is_told;
	struct wire_process_end end;
	uint64_t at;
	char *path;
	/** Where it was said. */
	const struct guest_ring *ring;
	uint32_t position;
};

struct guest_process {
	struct collector_context *context;
	/** Of its first ring. Its `pid_ns` is the one that events carry. */
	struct shared_owner owner;
	/** Of struct guest_ring, oldest first. */
	GPtrArray *rings;
	/** It has had a ring for its main thread, and has some of a thread whose id is used again.
	 */
	bool has_main_ring, has_namesakes;
	bool is_announced;
	/** How many definitions have been read, and the id that the next stack must have. */
	uint32_t definitions, stack_end;
	/** Stacks that wait in the encoder. */
	uint32_t pending_stacks;
	uint64_t batches, dropped_ops;
	/** The time of the last thing that it did. */
	uint64_t last_time;
	/** The bits of enum wire_gap that have become notices. */
	uint32_t told_gaps;
	bool has_told_damage;
	struct told_end told;
	/** As process_status_find() gives it, or 0 until it is needed. */
	pid_t shown_pid;
	uint64_t resident_bytes;
	/** When it was first seen with no thread that has a ring, and the look before that; or 0.
	 */
	uint64_t silent_since, last_alive;
};

struct guest_process *guest_process_create(struct collector_context *context,
					   const struct shared_owner *owner);
void guest_process_destroy(struct guest_process *process);

/** Takes @ring over. */
void guest_process_add_ring(struct guest_process *process, struct guest_ring *ring);

/**
 * Emits all notes, and the operations up to each ring's head and the time @until. Unless it
 * @is_thorough, it leaves those of a running thread that has only a few.
 */
void guest_process_drain(struct guest_process *process, uint64_t until, bool is_thorough);

/** Takes out and frees a ring that has ended and is drained. */
void guest_process_remove_ring(struct guest_process *process, guint index);

pid_t guest_process_shown_pid(struct guest_process *process);

/** Emits its resident memory, if that has changed. */
void guest_process_measure(struct guest_process *process);

/** Emits its last notices, and its `process_end`. */
void guest_process_end(struct guest_process *process, enum wire_end reason, int status,
		       const char *path, uint64_t at);

/** Emits a lossy notice about a process, or with NULL about the whole recording. */
void collector_notice(struct collector_context *context, const struct guest_process *process,
		      const char *kind, const char *message);
/** Likewise for each bit of enum wire_gap in @gaps. */
void collector_notice_gaps(struct collector_context *context, const struct guest_process *process,
			   uint32_t gaps);
