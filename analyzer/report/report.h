/* A profile with its names: what every format, the diff and the gate present. */
#pragma once

#include "analyzer/ctf/reader.h"
#include "analyzer/heap/call_log.h"
#include "analyzer/heap/profile.h"
#include "analyzer/report/leaks.h"
#include "analyzer/report/sites.h"
#include "analyzer/report/test_table.h"

/** Figures here are the heap's. Their `peak_bytes` is the share of the overall peak. */
struct report_process {
	const struct trace_process *process;
	struct figures figures;
	/** The most that it held at any time. */
	uint64_t own_peak_bytes;
	/** 0 if unknown. */
	uint64_t resident_peak_bytes;
	/** At the moment of --at, or at its end. */
	struct resident_parts resident;
	int64_t end_ns;
};

/** Figures are of the blocks that the thread allocated, whoever freed them. */
struct report_thread {
	const struct trace_thread *thread;
	struct figures figures;
};

/** Made by analysis_finish(). It and all that it points to live as long as the analysis. */
struct report {
	const struct profile *profile;
	const struct call_log *calls;
	const struct reader *reader;
	const struct trace_facts *facts;
	struct resolver *resolver;
	struct site_table memory[MEMORY_KIND_COUNT];
	/** Of struct report_process: the traced and selected ones, in order of appearance. */
	GArray *processes;
	/** Of struct report_thread: those that allocated. */
	GArray *threads;
	struct test_table tests;
	struct leaks leaks;
	/** Of uint32_t, by the windows' group: one stack that is in it. */
	const GArray *group_stacks;
	/** False where operations may be missing. */
	bool complete;
	/** Not 0 if figures are estimates: the largest mean between samples of any process. */
	uint64_t sample_bytes;
	/** What the reader must know to trust the report. They belong at its top. */
	struct warning_list warnings;
	/** Lesser warnings, of one line each. */
	struct warning_list notes;
	/** One for each system library that lacks symbols, and a line that sums them up, or "". */
	struct warning_list library_notes;
	GString *library_summary;
};

static inline const struct site_table *report_heap(const struct report *report)
{
	return &report->memory[MEMORY_HEAP];
}
