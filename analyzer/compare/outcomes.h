/* What a check found. verdict_format.h has the ways of writing it. */
#pragma once

#include "analyzer/report/resolver.h"

enum outcome_kind {
	OUTCOME_PASS,
	/** A pass that the user should hear of. */
	OUTCOME_NOTE,
	OUTCOME_FAILURE,
};

/** One of the tests or call paths that an outcome is about. */
struct outcome_row {
	char *name;
	/** Its figures. NULL if there is nothing to say of it. */
	char *detail;
};

/** Strings are printable, and of one line. */
struct outcome {
	enum outcome_kind kind;
	/**
	 * What was checked: the same in every run, so that CI servers can follow it. If NULL, they
	 * get each row by its name.
	 */
	char *subject;
	/** The line to blame, or NULL. */
	const struct report_frame *frame;
	/** A pass that leaves it empty is not shown to people. */
	GString *headline;
	GPtrArray *notes;
	/** Of struct outcome_row, the most telling first. */
	GArray *rows;
};

/** Starts zeroed. It points into the report that was judged. */
struct outcomes {
	GPtrArray *list;
	guint failures;
};

typedef struct outcomes Outcomes;

void outcomes_deinit(struct outcomes *outcomes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcomes, outcomes_deinit)

/** Each returns an outcome whose headline the caller writes. Arguments may be NULL. */
struct outcome *outcomes_pass(struct outcomes *outcomes, const char *subject);
struct outcome *outcomes_remark(struct outcomes *outcomes);
struct outcome *outcomes_fail(struct outcomes *outcomes, const char *subject,
			      const struct report_frame *frame);

/** Adds a line of detail. */
void outcome_note(struct outcome *outcome, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** @name may be any bytes. Takes @detail. */
void outcome_add_row(struct outcome *outcome, const char *name, char *detail);

static inline const struct outcome_row *outcome_row_at(const struct outcome *outcome, guint index)
{
	return &g_array_index(outcome->rows, struct outcome_row, index);
}

/** Returns the source of the line to blame, which the caller frees, or NULL. */
char *outcome_quote(const struct outcome *outcome);
