/* What a reader takes and gives, for it and for the parts that it is made of. */
#pragma once

#include "analyzer/trace/record.h"

struct reader_options {
	record_handler handler;
	void *data;
	/** May be NULL. Gets the operations of packed batches in place of @handler, which is
	 * faster. */
	run_handler run_handler;
	/**
	 * For those who show records as they come. Every message is delivered, in its place, except
	 * packed batches, stacks and watermarks. One with an address of no known module waits a
	 * while for that module's load event. A missing context is then only a warning.
	 */
	bool keep_messages;
	/** Also deliver the events of other programs that reached a recording by `ustack record`.
	 */
	bool keep_foreign;
	/** Deliver a RECORD_CENSUS for each moment that a census of the trace needs. */
	bool takes_censuses;
	/** For a trace just written: weigh the evidence, but decode no batch and seek no damage. */
	bool skims;
};

/** What is known of the trace as a whole. Final after reader_finish(). */
struct trace_facts {
	/** False where operations may be missing. A warning says why. */
	bool complete;
	uint64_t lost_events;
	/** The times of the first and the last record, or 0. */
	int64_t begin_ns;
	int64_t end_ns;
	/** What `ustack record` ran, or NULL. */
	const char *command;
	/** The names that it was given for --probe and --slow. NULL-terminated, or NULL. */
	char *const *probes;
	char *const *slow_calls;
};

/** Gets the share of the input read so far, from 0 to 1. Called many times a second. */
typedef void (*progress_handler)(double fraction, void *data);
