/* What the reports for people are written with. Names from a trace reach them only through here. */
#pragma once

#include <stdio.h>

#include "analyzer/base/spelling.h"
#include "analyzer/format/format.h"

/** Appends "robot.cpp:61", or the module and, for a frame with no name, its address. */
void text_append_place(GString *text, const struct report_frame *frame);
/** Appends the last @parts of the name of @frame, which has one. */
void text_append_function(GString *text, const struct report_frame *frame, int parts);
/** Appends "robot.cpp:100 Controller::step". @frame may be NULL. */
void text_append_line(GString *text, const struct report_frame *frame);
/** Appends "step:100". */
void text_append_caller(GString *text, const struct report_frame *frame);
/** Appends the name of the library function that @blame's line called, or of the allocator. */
void text_append_through(GString *text, const struct blame *blame, enum wire_op_type op_type);
/** Appends "FILE:LINE" as a compiler would, relative to the working folder if it is inside. */
void text_append_source(GString *text, const struct report_frame *frame);

/** Prints @stack a frame a line, with recursion collapsed. */
void text_print_stack(FILE *out, struct resolver *resolver, uint32_t stack, int indent);

/** Prints each as "LABEL: MESSAGE", with its details indented. */
void text_print_warnings(FILE *out, const char *label, const struct warning_list *list);

/** Rows of cells, printed in aligned columns. */
struct text_table {
	/** A letter a column: `l` or `r`. */
	const char *alignments;
	GPtrArray *rows;
};

typedef struct text_table TextTable;

struct text_table text_table_make(const char *alignments);
void text_table_deinit(struct text_table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextTable, text_table_deinit)

/** Adds a row whose printable cells are separated by tabs. One with no tab spans the table. */
void text_table_add(struct text_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void text_table_print(const struct text_table *table, FILE *out);

/** Prints one of the heap's lines after @columns, with its callers ranked by @site_bytes. */
void text_print_line(FILE *out, const struct report *report, const struct line *line,
		     const uint64_t *site_bytes, GString *columns, const char *remark,
		     const struct format_options *options);

/** The sections of the text report. */
void text_print_ranking(FILE *out, const struct report *report, const struct site_table *table,
			enum measure measure, const struct format_options *options);
void text_print_growth(FILE *out, const struct report *report,
		       const struct format_options *options);
void text_print_windows(FILE *out, const struct report *report,
			const struct format_options *options);
void text_print_slowest(FILE *out, const struct report *report);

/** Whether growth is worth showing unasked: the run was long, or did not end by itself. */
bool text_growth_is_telling(const struct report *report);

/** How many entries of a list to show, where the default is @fallback. */
static inline guint text_top(const struct format_options *options, guint fallback)
{
	if (options->top == FORMAT_TOP_DEFAULT)
		return fallback;
	return options->top ?: G_MAXUINT;
}

/** What one window is called: "cycle" where they begin with `app:cycle_begin`. */
char *text_window_noun(const struct windows *windows);
