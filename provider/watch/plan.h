/* What to watch, and the line to `ustack record`, which reads symbol tables on our behalf. */
#pragma once

#include <stdbool.h>

#include "compiler.h"
#include "wire/watch_protocol.h"

/** Has no watches until plan_fetch() succeeds, and never changes afterwards. */
extern struct calls_plan plan HIDDEN;

/** A set of watches has a bit for each. */
#define FOR_EACH_WATCH(index, set)                                      \
	for (uint32_t index = 0; (index) < plan.watch_count; (index)++) \
		if ((set) >> (index)&1)

bool plan_fetch(void);

/** Asks where the watched functions are in @bytes of struct calls_module. */
bool plan_find_entries(const void *modules, size_t bytes, struct calls_entries *entries);

/** Has `ustack record` warn the user. Does nothing if @number is 0. */
void plan_complain(enum calls_topic topic, uint32_t watch, uint64_t number);

/** Counts one for each of @watches, to complain of later. */
void plan_tally(enum calls_topic topic, uint32_t watches);

/** Complains of what has been tallied. A forked child starts afresh with @is_silent. */
void plan_account(bool is_silent);
