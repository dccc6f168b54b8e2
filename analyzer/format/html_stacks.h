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
	/** Of const struct report_frame *. */
	GPtrArray *frames;
	/** By node, as lists for the page: how far back its caller is, and its frame. */
	GArray *node_distances;
	GArray *node_frames;
};

void html_stacks_init(struct html_stacks *stacks, struct resolver *resolver);

int32_t html_stacks_node(struct html_stacks *stacks, uint32_t stack);
/** Returns a node for @stack, then a mark for frames that are left out, and then @frame if any. */
int32_t html_stacks_folded(struct html_stacks *stacks, uint32_t stack,
			   const struct report_frame *frame);
/** A NULL @frame gets one that is named "[no stack]". */
int32_t html_stacks_frame(struct html_stacks *stacks, const struct report_frame *frame);
/** Takes printable @text, and empties it for its next use. */
int32_t html_stacks_string(struct html_stacks *stacks, GString *text);

/** Writes the member `stacks`, and frees all that @stacks holds. */
void html_stacks_finish(struct html_stacks *stacks, struct json_writer *json);
