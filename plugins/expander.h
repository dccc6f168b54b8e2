/*
 * Makes per-call events of the operations in packed batches. They are older than the batch that
 * carries them, and may be older than its packet, so each trace gets one more stream for them.
 */
#pragma once

#include "analyzer/ctf/reader.h"
#include "plugins/mirror.h"

struct expander {
	struct mirror *mirror;
	/** From a copied trace to its struct expansion. */
	GHashTable *expansions;
	/** The same, in order. */
	GPtrArray *ordered;
};

void expander_init(struct expander *expander, struct mirror *mirror);
void expander_deinit(struct expander *expander);

/**
 * Adds the event of the packed operation @record to @output, after the bounds of its stream and
 * packet where they are due. Returns its `stack` field, or NULL if it has none.
 */
bt_field *expander_add(struct expander *expander, const struct record *record,
		       const struct stack_table *stacks, GPtrArray *output);

/** Adds the ends of its streams to @output. No message so far was later than @time_ns. */
void expander_finish(struct expander *expander, int64_t time_ns, GPtrArray *output);
