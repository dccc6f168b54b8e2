/* Marks what belongs to no thread: the heap, modules' variables, and the tracer's own memory. */
#pragma once

#include "analyzer/census/memory_plan.h"
#include "analyzer/census/process_modules.h"

/** Returns the enum census_flag bits that follow from the modules and the guide. */
uint64_t process_roots_mark(struct memory_plan *plan, const struct process_modules *modules,
			    const struct census_guide *guide);
