/* Marks what threads hold: their live frames, registers and thread-local data, and no dead stack.
 */
#pragma once

#include "analyzer/census/memory_plan.h"
#include "analyzer/census/process_modules.h"
#include "analyzer/census/stopped_threads.h"

/** @exiting_thread is the thread pointer of the one that is ending the process, or 0. */
void thread_roots_mark(struct memory_plan *plan, const struct process_modules *modules,
		       const struct census_guide *guide, const GArray *threads,
		       uint64_t exiting_thread);

/** Returns the byte at @offset from @thread's pointer, or 0. */
uint8_t thread_byte_read(const struct process_memory *memory, const struct seized_thread *thread,
			 int64_t offset);
