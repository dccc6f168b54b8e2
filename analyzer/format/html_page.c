#include "analyzer/format/html_page.h"

#include "analyzer/base/printable.h"

static const unsigned char page[] = {
#include "analyzer/format/html/page.inc"
};

static const unsigned char script[] = {
#include "analyzer/format/html/script.inc"
};

struct json_writer html_page_begin(FILE *out, const char *kind,
				   const struct format_options *options)
{
	struct json_writer json = {.out = out};

	fwrite(page, 1, sizeof(page), out);
	fputs("<script type=\"application/json\" id=\"data\">", out);
	json_open(&json, NULL, '{');
	json_string(&json, "kind", kind);
	json_string(&json, "measure", options->has_measure ? measure_name(options->measure) : "");
	return json;
}

void html_page_end(struct json_writer *json)
{
	json_close(json, '}');
	fputs("</script>\n<script>\n'use strict';\n", json->out);
	fwrite(script, 1, sizeof(script), json->out);
	fputs("</script>\n</html>\n", json->out);
}

void html_text(struct json_writer *json, const char *key, const char *text)
{
	g_autofree char *printable = printable_dup(text);

	json_string(json, key, printable);
}

static void warnings_write(struct json_writer *json, const char *key,
			   const struct warning_list *list)
{
	g_autoptr(GString) text = g_string_new(NULL);

	json_open(json, key, '[');
	for (guint i = 0; i < list->items->len; i++) {
		printable_append_lines(g_string_truncate(text, 0),
				       warning_list_at(list, i)->message, "");
		json_string(json, NULL, text->str);
	}
	json_close(json, ']');
}

void html_run(struct json_writer *json, const struct report *report)
{
	const struct profile *profile = report->profile;
	const char *title = report->facts->command;

	if (!title && report->processes->len)
		title = g_array_index(report->processes, struct report_process, 0).process->name;
	html_text(json, "title", title ?: "");
	json_number(json, "durationNs", (uint64_t)profile->end_ns - (uint64_t)profile->begin_ns);
	json_bool(json, "complete", report->complete);
	json_number(json, "sampleBytes", report->sample_bytes);
	json_signed(json, "windows", profile->windows ? (int64_t)profile->windows->count : -1);
	warnings_write(json, "warnings", &report->warnings);
	warnings_write(json, "notes", &report->notes);
	warnings_write(json, "libraryNotes", &report->library_notes);
}
