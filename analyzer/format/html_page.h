/* The page around the data of an HTML report. Its sources are in html/, and built in. */
#pragma once

#include "analyzer/format/format.h"
#include "analyzer/format/json_writer.h"

/** Writes the page up to its data, and opens the object that html/data.d.ts describes. */
struct json_writer html_page_begin(FILE *out, const char *kind,
				   const struct format_options *options);
void html_page_end(struct json_writer *json);

/** Writes @text made printable, so that no mark in it can hide or reorder what is shown. */
void html_text(struct json_writer *json, const char *key, const char *text);

/** Writes the members of a `Run`: what was traced, and how far it can be trusted. */
void html_run(struct json_writer *json, const struct report *report);
