/* The `stack` field that the filter adds, read back as names for modules whose files are gone. */
#pragma once

#include "analyzer/ctf/event_layout.h"
#include "analyzer/ctf/reader_state.h"

/**
 * Stands for a member that is unknown. Where a string in a CTF trace is empty, Babeltrace 2.0 shows
 * that of an earlier event, which here would be a wrong name.
 */
#define SAVED_STACK_UNKNOWN "-"

/** Gives the modules of @stack, the user stack of @event, the names that its field has for them. */
void saved_stack_take(struct reader *reader, const struct event_view *event, uint32_t stack);
