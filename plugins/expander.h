/*
 * Makes per-call events of the operations in packed batches. They are older than the batch that
 * carries them, and may be older than its packet, so each trace gets one more stream for them.
 * What a collector emitted late moves there too, to the time and the process that it is about.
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
	/** From the class of a collector's event to its struct moved_class. */
	GHashTable *moved_classes;
};

void expander_init(struct expander *expander, struct mirror *mirror);
void expander_deinit(struct expander *expander);

/**
 * Adds the event of the packed operation @record to @output, after the bounds of its stream and
 * packet where they are due. Returns its `stack` field, or NULL if it has none.
 */
bt_field *expander_add(struct expander *expander, const struct record *record,
		       const struct stack_table *stacks, GPtrArray *output);

/** The same for a @record whose `is_collected` is set. */
bt_field *expander_move(struct expander *expander, const struct record *record, GPtrArray *output);

/**
 * Adds a `ustack:notice` of @time_ns to the trace of @carrier for each of @gaps. A saved copy of
 * the output has no manifest and no batches, and would otherwise look complete.
 */
void expander_add_gaps(struct expander *expander, const bt_stream *carrier,
		       const struct warning_list *gaps, int64_t time_ns, GPtrArray *output);

/** Adds the ends of its streams to @output. No message so far was later than @time_ns. */
void expander_finish(struct expander *expander, int64_t time_ns, GPtrArray *output);
