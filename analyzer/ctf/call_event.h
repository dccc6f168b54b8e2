/* The provider's events for `record --probe` and `--slow`, as plain values. */
#pragma once

#include "analyzer/ctf/event_layout.h"
#include "analyzer/trace/record.h"
#include "analyzer/trace/stack_table.h"

/** Reads the fields of a @record whose `call` is not CALL_NONE. */
struct call_fields call_fields_read(const struct record *record);

/** For the reader: sets @record's `call`, and gives its stack the meaning that it has there. */
void call_event_take(struct stack_table *stacks, enum event_type type, struct record *record);
