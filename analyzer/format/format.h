/* The formats of a report. Each is a file named format_NAME.c, and a line in format.c. */
#pragma once

#include <stdio.h>

#include "analyzer/report/measure.h"
#include "analyzer/report/report.h"

struct format_options {
	/** How many entries a ranked list shows. 0 is all, and FORMAT_TOP_DEFAULT the format's own.
	 */
	unsigned top;
	/** Whether to show whole stacks, with their source lines. */
	bool stacks;
	/** Whether an HTML report holds the source text around its frames. */
	bool source;
	/** Whether to rank by `measure` alone. */
	bool has_measure;
	enum measure measure;
};

#define FORMAT_TOP_DEFAULT G_MAXUINT

struct format {
	const char *name;
	/** Errors stay in @out, for the caller to find. */
	void (*write)(const struct report *report, const struct format_options *options, FILE *out);
	/** Whether the output holds the warnings. Otherwise the caller shows them. */
	bool has_warnings;
	/** Whether it is unfit for a terminal. */
	bool is_binary;
	/** Whether its report must come from a selection with `keeps_activity`. */
	bool needs_activity;
	/** Whether it can rank by the measures from MEASURE_COUNT on. */
	bool has_any_measure;
};

extern const struct format format_text;
extern const struct format format_json;
extern const struct format format_html;
extern const struct format format_folded;
extern const struct format format_pprof;
extern const struct format format_massif;

const struct format *format_find(const char *name, GError **error);

/** Returns "text, json, ...", which the caller frees. */
char *format_names(void);

/**
 * Writes @report to @path, as output_file_open() takes it. Warnings go to standard error too,
 * unless they are on standard output already.
 */
bool format_deliver(const struct format *format, const struct report *report,
		    const struct format_options *options, const char *path, GError **error);
