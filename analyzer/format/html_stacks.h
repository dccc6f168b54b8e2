/* The stacks of an HTML report, as a tree of frames over a list of strings. */
#pragma once

#include "analyzer/base/id_map.h"
#include "analyzer/format/json_writer.h"
#include "analyzer/report/resolver.h"

/** Each of these numbers things as they are first asked for, so nothing unused is written. */
struct html_stacks {
	struct resolver *resolver;
	/** By stack: its node plus one, or 0. */
	uint32_t *node_of_stack;
	struct id_map frame_numbers;
	GHashTable *string_numbers;
	GPtrArray *strings;
	/** Of int32_t, in the rows that html/data.d.ts describes. */
	GArray *nodes;
	GArray *frames;
};

void html_stacks_init(struct html_stacks *stacks, struct resolver *resolver);
void html_stacks_deinit(struct html_stacks *stacks);

int32_t html_stacks_node(struct html_stacks *stacks, uint32_t stack);
/** Returns -1 for a NULL @frame. */
int32_t html_stacks_frame(struct html_stacks *stacks, const struct report_frame *frame);
/** Takes printable @text, and empties it for its next use. */
int32_t html_stacks_string(struct html_stacks *stacks, GString *text);

/** Writes the members `nodes`, `frames` and `strings`. */
void html_stacks_write(const struct html_stacks *stacks, struct json_writer *json);
