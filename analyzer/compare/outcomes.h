/* What a check found, for a person or a compiler's error parser, and as JUnit XML. */
#pragma once

#include <stdio.h>

#include "analyzer/base/warning_list.h"
#include "analyzer/report/resolver.h"

/** Strings are printable. */
struct outcome {
	/** What was checked: the same in every run, so that CI servers can follow it. */
	char *subject;
	bool has_failed;
	/** One line. Of a failure, it starts with "FILE:LINE: error: " where a line is to blame. */
	GString *headline;
	/** Further lines, each with its line break. */
	GString *details;
};

/** Starts zeroed. */
struct outcomes {
	GPtrArray *list;
	guint failures;
};

typedef struct outcomes Outcomes;

void outcomes_deinit(struct outcomes *outcomes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcomes, outcomes_deinit)

/** Each returns an outcome whose headline the caller goes on with. @frame may be NULL. */
struct outcome *outcomes_pass(struct outcomes *outcomes, const char *subject);
struct outcome *outcomes_fail(struct outcomes *outcomes, const char *subject,
			      const struct report_frame *frame);

/** Adds a line of detail to a failure. */
void outcome_note(struct outcome *outcome, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** Where there are @gaps in the evidence, they are all that these write. */
void outcomes_print(const struct outcomes *outcomes, const struct warning_list *gaps, FILE *out);
void outcomes_write_junit(const struct outcomes *outcomes, const struct warning_list *gaps,
			  FILE *out);
