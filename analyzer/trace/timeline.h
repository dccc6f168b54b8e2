/*
 * Puts the operations of packed batches in time order with all other records.
 *
 * A batch is younger than its operations, so every record waits until each packed process's
 * watermark has passed it. Batches wait encoded, but not compressed. A process that stays silent is
 * left behind: its last operations are set aside, in order, and everything else goes on.
 *
 * A collector emits the records of its processes late too, and in any order across threads. They
 * are sorted here, and its one watermark stands for all of them.
 */
#pragma once

#include "analyzer/trace/batch_reader.h"
#include "analyzer/trace/process.h"

/** How long a process may owe a watermark, in the trace's time, before it is left behind. */
#define TIMELINE_MAX_SILENCE_NS (5 * NS_PER_S)
/** How long an operation waits for its process and its stack to be announced. */
#define TIMELINE_MAX_DEFINITION_WAIT_NS (2 * NS_PER_S)
/** How long a kept message waits for the module of an address. */
#define TIMELINE_MAX_MODULE_WAIT_NS (10 * NS_PER_S)
/** Past this much held, nothing waits. */
#define TIMELINE_MAX_HELD_BYTES (128 << 20)

struct timeline_hooks {
	/** Gets each operation of a batch. */
	record_handler op;
	void *op_data;
	/** Gets each record that was added whole. */
	record_handler record;
	void *record_data;
	/** Lets go of the message of a record that is done with. May be NULL if none has one. */
	void (*message_release)(const struct bt_message *message);
	/** If set, it gets a batch's operations in place of @op, with @op_data. It cannot pause. */
	run_handler run;
};

struct timeline;

struct timeline *timeline_create(struct process_set *processes, const struct timeline_hooks *hooks,
				 bool waits_for_modules);
void timeline_destroy(struct timeline *timeline);

/**
 * Adds a copy of @record, and takes over a reference to its message. Its time is the newest so
 * far, unless its process has a collector. Then the process's end goes after all that it has.
 */
void timeline_add(struct timeline *timeline, const struct record *record);

/** Adds the next batch of @thread, from the event of @time_ns. */
void timeline_add_batch(struct timeline *timeline, struct thread *thread,
			const struct batch_bytes *bytes, int64_t time_ns);

/** From @time_ns on, batches of @process may arrive. */
void timeline_expect(struct timeline *timeline, struct process *process, int64_t time_ns);

/** No operation of @process before @watermark_ns is still to come. */
void timeline_mark(struct timeline *timeline, struct process *process, int64_t watermark_ns);

/** No watermark of @process is to come. Its operations after @until_ns are dropped. */
void timeline_release(struct timeline *timeline, struct process *process, int64_t until_ns);

/** Returns the watermark of one more collector, which lives as long as @timeline. */
struct watermark *timeline_add_collector(struct timeline *timeline);

/** From @now_ns on, all about @process comes late, from @collector. */
void timeline_entrust(struct timeline *timeline, struct process *process,
		      struct watermark *collector, int64_t now_ns);

/** At @now_ns, @collector says that nothing from before @watermark_ns is still to come. */
void timeline_mark_collector(struct timeline *timeline, struct watermark *collector,
			     int64_t watermark_ns, int64_t now_ns);

/** Delivers what need not wait at @now_ns. At TIME_MAX_NS, that is all that has been released. */
void timeline_advance(struct timeline *timeline, int64_t now_ns);

/** From a hook: makes timeline_advance() return early. Its next call goes on from there. */
void timeline_pause(struct timeline *timeline);
bool timeline_is_paused(const struct timeline *timeline);

/** The times of the first and the last record of a process so far, or 0. */
void timeline_span(const struct timeline *timeline, int64_t *begin_ns, int64_t *end_ns);
