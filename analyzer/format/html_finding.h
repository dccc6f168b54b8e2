/* Writes one of the lists at the top of an HTML report: a `Finding` of html/data.d.ts. */
#pragma once

#include "analyzer/format/html_stacks.h"
#include "analyzer/report/report.h"

struct html_finding_writer {
	struct json_writer *json;
	struct html_stacks *stacks;
	const struct report *report;
};

/** The caller adds any members of its own, and then opens `rows`. */
void html_finding_open(const struct html_finding_writer *writer, const char *kind, bool is_telling);
/** Closes the rows and the finding. */
void html_finding_close(const struct html_finding_writer *writer);

/** These open a row about the line that a stack is blamed on. */
void html_finding_open_stack(const struct html_finding_writer *writer, uint32_t stack,
			     enum wire_op_type op_type);
void html_finding_open_site(const struct html_finding_writer *writer, const struct site *site);
