/* The ways of writing what a check found. Each is a file named verdict_NAME.c. */
#pragma once

#include <stdio.h>

#include "analyzer/base/warning_list.h"
#include "analyzer/compare/outcomes.h"

/** All but JUnit, which has room for everything, stop at so many. */
#define VERDICT_MAX_FAILURES 50
#define VERDICT_MAX_ROWS 10

/** Where there are @gaps in the evidence, they are all that is written. */
typedef void (*verdict_writer)(const struct outcomes *outcomes, const struct warning_list *gaps,
			       FILE *out);

/** For a person, or a parser of compilers' errors. */
void verdict_write_text(const struct outcomes *outcomes, const struct warning_list *gaps,
			FILE *out);
/** Workflow commands, which GitHub Actions shows as annotations. */
void verdict_write_github(const struct outcomes *outcomes, const struct warning_list *gaps,
			  FILE *out);
void verdict_write_markdown(const struct outcomes *outcomes, const struct warning_list *gaps,
			    FILE *out);
void verdict_write_junit(const struct outcomes *outcomes, const struct warning_list *gaps,
			 FILE *out);

/** Appends the first line of the text form, with no line break: "FILE:LINE: error: ...". */
void verdict_append_headline(GString *text, const struct outcome *outcome);
/** Appends its further lines, with @count rows from @first on. */
void verdict_append_details(GString *text, const struct outcome *outcome, guint first, guint count);

/** Prints all of the text form, but has @print write each note and failure. */
void verdict_print_log(const struct outcomes *outcomes,
		       void (*print)(const struct outcome *outcome, const char *text, FILE *out),
		       FILE *out);
