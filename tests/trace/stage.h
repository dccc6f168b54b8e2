/* Tells analyzer/trace/ of made-up events, as a reader would, and notes what it delivers. */
#pragma once

#include "analyzer/trace/lifetime.h"

struct stage {
	struct trace_state state;
	/** That of every process from now on, or NULL. The stage owns it. */
	struct manifest *manifest;
	/** A word for each record so far: an operation's size, a mark's name, "end" or "gone". */
	GString *shown;
	int64_t shown_ns;
	/** Whether it pauses the timeline after each record. */
	bool pauses;
};

typedef struct stage Stage;

struct stage *stage_create(void);
void stage_destroy(struct stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_destroy)

/** The next events are emitted at @now_ms, and happened at @event_ms. */
void stage_at(struct stage *stage, int64_t now_ms, int64_t event_ms);

/** Returns the process that has @pid now, and begins one if there is none. */
struct process *stage_find(struct stage *stage, int32_t pid);

/** Of @announcement, the form defaults to packed and the instance to 1. @collector may be NULL. */
struct process *stage_announce(struct stage *stage, int32_t pid, struct watermark *collector,
			       struct announcement announcement);

/** The next batch of @tid. Each of the @count @times_ms is an allocation of as many bytes. */
void stage_batch(struct stage *stage, struct process *process, int32_t tid, const int *times_ms,
		 size_t count);
#define STAGE_BATCH(stage, process, tid, ...)                        \
	stage_batch(stage, process, tid, (const int[]){__VA_ARGS__}, \
		    sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

void stage_mark(struct stage *stage, struct process *process, const char *name);

/** An end that counts just the operations that have come. */
void stage_end(struct stage *stage, struct process *process, enum wire_end reason, int status);

/** Delivers what need not wait. Returns the words since the last call, until the next. */
const char *stage_advance(struct stage *stage);

/** Ends the trace, and returns the same. */
const char *stage_finish(struct stage *stage);

/** Ends the trace. Returns "complete", or else the kinds of its gaps. */
const char *stage_verdict(struct stage *stage);
