#include "analyzer/format/json_report.h"
#include "analyzer/report/moments.h"

#include <inttypes.h>

void json_report_init(struct json_report *writer, const struct report *report, FILE *out)
{
	*writer = (struct json_report){{.out = out}, report, {0}, g_ptr_array_new()};
}

void json_report_deinit(struct json_report *writer)
{
	id_map_clear(&writer->frame_numbers);
	g_ptr_array_unref(writer->frames);
}

void json_report_frame(struct json_report *writer, const char *key,
		       const struct report_frame *frame)
{
	if (!frame) {
		json_string(&writer->json, key, NULL);
		return;
	}

	uint32_t number = id_map_intern(&writer->frame_numbers, frame->id, writer->frames->len);

	if (number == writer->frames->len)
		g_ptr_array_add(writer->frames, (void *)frame);
	json_number(&writer->json, key, number);
}

void json_report_stack(struct json_report *writer, const char *key, uint32_t stack)
{
	struct frame_cursor cursor = frame_cursor_at_event(writer->report->resolver, stack);

	json_open(&writer->json, key, '[');
	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));)
		json_report_frame(writer, NULL, frame);
	json_close(&writer->json, ']');
}

void json_report_frames(struct json_report *writer)
{
	struct json_writer *json = &writer->json;

	json_open(json, "frames", '[');
	for (guint i = 0; i < writer->frames->len; i++) {
		const struct report_frame *frame = writer->frames->pdata[i];
		char address[24];

		g_snprintf(address, sizeof(address), "0x%" PRIx64, frame->symbol.address);
		json_open(json, NULL, '{');
		json_string(json, "function", frame->symbol.function);
		json_string(json, "file", frame->symbol.file);
		if (frame->symbol.line)
			json_number(json, "line", frame->symbol.line);
		else
			json_string(json, "line", NULL);
		json_string(json, "module", frame->symbol.module);
		json_string(json, "address", address);
		json_bool(json, "inlined", frame->symbol.inlined);
		json_bool(json, "own", frame->rank == RANK_OWN);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void json_figures(struct json_writer *json, const struct figures *figures)
{
	json_number(json, "allocations", figures->allocations);
	json_number(json, "frees", figures->frees);
	json_number(json, "allocated_bytes", figures->allocated_bytes);
	json_number(json, "peak_bytes", figures->peak_bytes);
	json_number(json, "unfreed_bytes", figures->unfreed_bytes);
	json_number(json, "unfreed_blocks", figures->unfreed_blocks);
	json_number(json, "temporary", figures->temporary);
	json_number(json, "runtime_bytes", figures->runtime_bytes);
	json_number(json, "runtime_blocks", figures->runtime_blocks);
	json_number(json, "failed_allocations", figures->failed_allocations);
	if (figures->failed_allocations)
		json_number(json, "largest_failed_bytes", figures->largest_failed_bytes);
}

void json_classes(struct json_writer *json, const struct report *report,
		  const struct figures *figures)
{
	/* Blocks of processes that have no census have no class. */
	if (!report->leaks.has_census ||
	    (figures->unfreed_blocks && !figures->leaked_blocks && !figures->maybe_leaked_blocks &&
	     !figures->reachable_blocks))
		return;
	json_number(json, "leaked_bytes", figures->leaked_bytes);
	json_number(json, "leaked_blocks", figures->leaked_blocks);
	json_number(json, "indirect_bytes", figures->indirect_bytes);
	json_number(json, "indirect_blocks", figures->indirect_blocks);
	json_number(json, "maybe_leaked_bytes", figures->maybe_leaked_bytes);
	json_number(json, "maybe_leaked_blocks", figures->maybe_leaked_blocks);
	json_number(json, "reachable_bytes", figures->reachable_bytes);
	json_number(json, "reachable_blocks", figures->reachable_blocks);
}

void json_report_figures(struct json_report *writer, const struct figures *figures)
{
	json_figures(&writer->json, figures);
	json_classes(&writer->json, writer->report, figures);
	json_number(&writer->json, "pinned_bytes", figures->pinned_bytes);
	if (!report_has_moment(writer->report))
		return;
	json_number(&writer->json, "live_bytes", figures->live_bytes);
	json_number(&writer->json, "live_blocks", figures->live_blocks);
}

static void warnings_write(struct json_writer *json, const struct warning_list *list)
{
	for (guint i = 0; i < list->items->len; i++) {
		json_open(json, NULL, '{');
		json_string(json, "kind", warning_list_at(list, i)->kind);
		json_string(json, "message", warning_list_at(list, i)->message);
		json_close(json, '}');
	}
}

/* Babeltrace counts lost events by stream, so a process has only the trace's count. */
void json_summary(struct json_report *writer, const struct figures *figures)
{
	json_open(&writer->json, "summary", '{');
	json_report_figures(writer, figures);
	json_number(&writer->json, "lost_events", writer->report->facts->lost_events);
	json_close(&writer->json, '}');
}

void json_resident_parts(struct json_writer *json, const char *key,
			 const struct resident_parts *parts)
{
	json_open(json, key, '{');
	json_number(json, "total_bytes", parts->total_bytes);
	json_number(json, "heap_live_bytes", parts->heap_live_bytes);
	json_number(json, "heap_free_bytes", parts->heap_free_bytes);
	json_number(json, "mapped_bytes", parts->mapped_bytes);
	json_number(json, "other_bytes", parts->other_bytes);
	json_close(json, '}');
}

void json_warnings(struct json_writer *json, const struct report *report)
{
	json_open(json, "warnings", '[');
	warnings_write(json, &report->warnings);
	warnings_write(json, &report->notes);
	warnings_write(json, &report->library_notes);
	json_close(json, ']');
}
