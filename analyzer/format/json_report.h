/* The parts that JSON documents about a report share. docs/reference/json.md describes them. */
#pragma once

#include "analyzer/format/json_writer.h"
#include "analyzer/report/report.h"

/** Numbers frames as they are first used, so that the list of them holds no others. */
struct json_report {
	struct json_writer json;
	const struct report *report;
	struct id_map frame_numbers;
	GPtrArray *frames;
};

void json_report_init(struct json_report *writer, const struct report *report, FILE *out);
void json_report_deinit(struct json_report *writer);

/** Writes an index into the list of frames, or null. */
void json_report_frame(struct json_report *writer, const char *key,
		       const struct report_frame *frame);
void json_report_stack(struct json_report *writer, const char *key, uint32_t stack);
/** Writes that list. Nothing after it may refer to a frame. */
void json_report_frames(struct json_report *writer);

/** Writes @figures as members of the open object. */
void json_figures(struct json_writer *json, const struct figures *figures);
/** Writes those that a census gives, where @report has one. */
void json_classes(struct json_writer *json, const struct report *report,
		  const struct figures *figures);
/** Writes both, and those that depend on the report's moment. */
void json_report_figures(struct json_report *writer, const struct figures *figures);
/** Writes them as its member `summary`. */
void json_summary(struct json_report *writer, const struct figures *figures);
void json_resident_parts(struct json_writer *json, const char *key,
			 const struct resident_parts *parts);
void json_warnings(struct json_writer *json, const struct report *report);
