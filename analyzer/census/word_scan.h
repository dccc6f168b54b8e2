/* Reads the memory that a plan has marked, and writes down the words that may point to a block. */
#pragma once

#include "analyzer/census/memory_plan.h"
#include "analyzer/census/process_modules.h"

/** @plan is flat. Fails if some of the memory cannot be read, since that could hold any pointer. */
bool word_scan_run(const struct memory_plan *plan, const struct process_modules *modules,
		   uint64_t earlier_free, struct census_writer *writer, GError **error);
