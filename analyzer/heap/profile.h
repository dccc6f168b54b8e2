/* All that a replay of a trace found, by stack id. It has no names: analyzer/report adds them. */
#pragma once

#include "analyzer/heap/leak_findings.h"
#include "analyzer/heap/ledger.h"
#include "analyzer/heap/residence.h"
#include "analyzer/heap/tests.h"
#include "analyzer/heap/windows.h"

/** The kinds of memory. Each has its own totals and its own peak, and they do not add up. */
enum memory_kind {
	MEMORY_HEAP,
	MEMORY_POOLS,
	MEMORY_ANONYMOUS,
	MEMORY_FILES,
	MEMORY_RESERVED,
	MEMORY_KIND_COUNT,
};

/** This kind and those after it are what the program maps by itself. */
#define MEMORY_FIRST_MAPPED MEMORY_ANONYMOUS

#define HISTOGRAM_BUCKETS 65

/** Bucket 0 holds the value 0, and bucket i the values from 2^(i-1) to below 2^i. */
struct histogram {
	struct {
		uint64_t blocks;
		uint64_t bytes;
	} buckets[HISTOGRAM_BUCKETS];
};

/** What a replay found of one process beside its blocks. */
struct process_profile {
	/** 0 if unknown. */
	uint64_t resident_peak_bytes;
	/** At the last moment, or at its end. */
	struct resident_parts resident;
	int64_t end_ns;
};

struct profile {
	struct ledger ledgers[MEMORY_KIND_COUNT];
	/** Of the heap's blocks: requested sizes, and nanoseconds until they were freed. */
	struct histogram sizes;
	struct histogram lifetimes;
	/** Of const struct trace_process *, by index. NULL where a process had no record. */
	GPtrArray *processes;
	/** Of struct process_profile, by the same index. */
	GArray *process_profiles;
	uint32_t moments_passed;
	/** By moment: the resident memory of all processes, or 0. */
	uint64_t moment_resident_bytes[MAX_MOMENTS];
	/** Of struct weight, by the heap's cell: whole blocks and bytes at the first of two
	 * moments. */
	GArray *earlier_holdings;
	int64_t begin_ns;
	int64_t end_ns;
	/** The heap allocations in the trace, selected or not. Not scaled for sampling. */
	uint64_t recorded_allocations;
	/** Allocations at an address that was still live: its free is not in the trace. */
	uint64_t missed_frees;
	/** Calls of mremap that are left out, since the trace lacks the mapping that they moved. */
	uint64_t unknown_remaps;
	/** Holds which of the selection's patterns matched. */
	struct selector selector;
	/** NULL unless the selection has windows. */
	struct windows *windows;
	/** NULL unless the trace or the selection has tests. */
	struct tests *tests;
	struct leak_findings leaks;
};
