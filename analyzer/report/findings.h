/* What a check found, for a person or a compiler's error parser, and as JUnit XML. */
#pragma once

#include <stdio.h>

#include "analyzer/report/resolver.h"
#include "analyzer/trace/warning_list.h"

/** Strings are printable. */
struct finding {
	/** What was checked: the same in every run, so that CI servers can follow it. */
	char *subject;
	bool has_failed;
	/** One line. Of a failure, it starts with "FILE:LINE: error: " where a line is to blame. */
	GString *headline;
	/** Further lines, each with its line break. */
	GString *details;
};

/** Starts zeroed. */
struct findings {
	GPtrArray *list;
	guint failures;
};

typedef struct findings Findings;

void findings_deinit(struct findings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_deinit)

/** Each returns a finding whose headline the caller goes on with. @frame may be NULL. */
struct finding *findings_pass(struct findings *findings, const char *subject);
struct finding *findings_fail(struct findings *findings, const char *subject,
			      const struct report_frame *frame);

/** Adds a line of detail to a failure. */
void finding_note(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** Where there are @gaps in the evidence, they are all that these write. */
void findings_print(const struct findings *findings, const struct warning_list *gaps, FILE *out);
void findings_write_junit(const struct findings *findings, const struct warning_list *gaps,
			  FILE *out);
