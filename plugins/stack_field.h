/* The payload field `stack`: a list of {bin, func, src}, one for each frame. */
#pragma once

#include <babeltrace2/babeltrace.h>

#include "analyzer/report/backtrace.h"
#include "analyzer/trace/record.h"

#define STACK_FIELD_NAME "stack"

void stack_field_class_append(bt_trace_class *trace_class, bt_field_class *payload);

struct stack_writer {
	struct backtracer backtracer;
	bool has_full_paths;
	/** From a struct frame to its struct frame_text. */
	GHashTable *frames;
	/** From a stack to a GPtrArray of its struct frame_text. Emptied when it grows large. */
	GHashTable *stacks;
	size_t cached_frames;
};

void stack_writer_init(struct stack_writer *writer, struct symbolizer *symbolizer,
		       const struct stack_table *stacks, bool has_full_paths);
void stack_writer_deinit(struct stack_writer *writer);

/** Fills @field with the kernel frames of @record, then its user-space frames. */
void stack_writer_fill(struct stack_writer *writer, const struct record *record, bt_field *field);
