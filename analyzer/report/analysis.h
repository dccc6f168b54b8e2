/* From messages to a report: a reader, the heap model and a resolver, wired together. */
#pragma once

#include "analyzer/report/report.h"

/** All zeroes analyses everything. What it points to must outlive the analysis. */
struct analysis_options {
	/** Its `classify` is the analysis's to set. */
	struct selection selection;
	struct resolver_options resolver;
	const struct suppressions *suppressions;
	/** Numbers the groups for figures by window, densely. NULL groups by line and caller. */
	uint32_t (*group)(struct resolver *resolver, uint32_t stack, void *data);
	void *group_data;
	/** Whether the profile is looked at while it grows, perhaps for days. */
	bool is_live;
};

typedef struct analysis Analysis;

/** Takes @symbolizer. */
struct analysis *analysis_create(const struct analysis_options *options,
				 struct symbolizer *symbolizer);
void analysis_destroy(struct analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_destroy)

/** The reader to feed, and then finish. */
struct reader *analysis_reader(struct analysis *analysis);

/** For a live analysis, between two messages. Its ledgers are not finished. */
const struct profile *analysis_profile(const struct analysis *analysis);
struct resolver *analysis_resolver(struct analysis *analysis);

/** Call it once, when the reader has finished. */
const struct report *analysis_finish(struct analysis *analysis);
