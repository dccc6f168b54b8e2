#include "analyzer/format/calls.h"

#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"

#define DEFAULT_PROBE_STACKS 10
#define DEFAULT_KERNEL_STACKS 3
#define DEFAULT_SLOW_CALLS 10
#define DEFAULT_SAMPLES 3
#define STACK_INDENT 4

static const struct probe_site *probe_at(const struct call_log *log, guint index)
{
	return &g_array_index(log->probes, struct probe_site, index);
}

static const struct slow_sample *sample_at(const GArray *samples, guint index)
{
	return &g_array_index(samples, struct slow_sample, index);
}

static uint64_t slow_call_begin_ns(const struct report *report, const struct slow_call *call)
{
	uint64_t end_ns = (uint64_t)call->end_ns - (uint64_t)report->profile->begin_ns;

	return end_ns - MIN(end_ns, call->duration_ns);
}

static void slow_call_write(struct json_report *writer, const struct slow_call *call)
{
	struct json_writer *json = &writer->json;

	json_open(json, NULL, '{');
	json_string(json, "name", call->name);
	json_signed(json, "pid", call->thread->process->pid);
	json_signed(json, "tid", call->thread->tid);
	json_number(json, "begin_ns", slow_call_begin_ns(writer->report, call));
	json_number(json, "duration_ns", call->duration_ns);
	json_number(json, "sampled_ns", call->sampled_ns);
	json_report_stack(writer, "stack", call->stack);
	json_open(json, "samples", '[');
	for (guint i = 0; i < call->samples->len; i++) {
		const struct slow_sample *sample = sample_at(call->samples, i);

		json_open(json, NULL, '{');
		json_report_stack(writer, "stack", sample->kernel_stack);
		json_number(json, "time_ns", sample->time_ns);
		json_bool(json, "blocked", sample->state == WIRE_SAMPLE_BLOCKED);
		json_bool(json, "preempted", sample->state == WIRE_SAMPLE_PREEMPTED);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

void calls_write_json(struct json_report *writer)
{
	const struct call_log *log = writer->report->calls;
	struct json_writer *json = &writer->json;

	json_open(json, "probes", '[');
	for (guint i = 0; i < log->probes->len; i++) {
		const struct probe_site *site = probe_at(log, i);

		json_open(json, NULL, '{');
		json_string(json, "name", site->name);
		json_report_stack(writer, "stack", site->stack);
		json_number(json, "hits", site->hits);
		json_bool(json, "truncated",
			  stack_table_stop(writer->report->resolver->stacks, site->stack) !=
				  WIRE_STOP_WHOLE);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_open(json, "slow_calls", '[');
	for (guint i = 0; i < log->slow_calls->len; i++)
		slow_call_write(writer, log->slow_calls->pdata[i]);
	json_close(json, ']');
}

/* Prints the probe whose sites start at @first, and returns where the next one's do. */
static guint probe_print(FILE *out, const struct report *report, guint first,
			 const struct format_options *options)
{
	const struct call_log *log = report->calls;
	bool is_kernel = probe_at(log, first)->is_kernel;
	const char *noun = is_kernel ? "event" : "call";
	guint top = text_top(options, is_kernel ? DEFAULT_KERNEL_STACKS : DEFAULT_PROBE_STACKS);
	g_autofree char *name = printable_dup(probe_at(log, first)->name);
	uint64_t total = 0, shown = 0;
	guint end = first;

	for (; end < log->probes->len && probe_at(log, end)->name == probe_at(log, first)->name;
	     end++)
		total += probe_at(log, end)->hits;
	fprintf(out, "\n%s %s: %s from %s\n", is_kernel ? "KERNEL EVENT" : "PROBE", name,
		COUNT_OF(total, noun), COUNT_OF(end - first, "stack"));
	for (guint i = first; i < end && i - first < top; i++) {
		const struct probe_site *site = probe_at(log, i);

		fprintf(out, "  %s (%s)\n", COUNT_OF(site->hits, noun), SHARE(site->hits, total));
		text_print_stack(out, report->resolver, site->stack, STACK_INDENT);
		shown += site->hits;
	}
	if (end - first > top)
		fprintf(out, "  %s from %s (--top 0 shows all)\n", COUNT_OF(total - shown, noun),
			COUNT_OF(end - first - top, "other stack"));
	return end;
}

/* A running thread is seldom at one instruction twice, so people want its time by function. */
static GArray *samples_merge(struct resolver *resolver, const GArray *samples)
{
	GArray *merged = g_array_new(FALSE, FALSE, sizeof(struct slow_sample));
	struct id_map paths = {0}, places = {0};

	for (guint i = 0; i < samples->len; i++) {
		const struct slow_sample *sample = sample_at(samples, i);
		struct frame_cursor cursor = frame_cursor_at_event(resolver, sample->kernel_stack);
		uint32_t path = ID_NONE;

		for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));)
			path = id_map_intern(&paths, id_pair(path, frame->line_id), paths.count);

		uint32_t at = id_map_intern(&places, id_pair(path, sample->state), merged->len);

		if (at == merged->len)
			g_array_append_val(merged, *sample);
		else
			g_array_index(merged, struct slow_sample, at).time_ns += sample->time_ns;
	}
	id_map_clear(&paths);
	id_map_clear(&places);
	g_array_sort(merged, slow_sample_compare);
	return merged;
}

static void share_print(FILE *out, const struct slow_call *call, uint64_t time_ns, const char *what)
{
	fprintf(out, "%*s%s (%s) %s\n", STACK_INDENT, "", DURATION(time_ns),
		SHARE(MIN(time_ns, call->duration_ns), call->duration_ns), what);
}

static void samples_print(FILE *out, struct resolver *resolver, const struct slow_call *call,
			  guint top)
{
	static const char *const states[WIRE_SAMPLE_STATE_COUNT] = {
		[WIRE_SAMPLE_RUNNING] = "running in the kernel:",
		[WIRE_SAMPLE_BLOCKED] = "blocked:",
		[WIRE_SAMPLE_PREEMPTED] = "waiting for a processor:",
	};
	g_autoptr(GArray) samples = samples_merge(resolver, call->samples);
	uint64_t total_ns = 0, others_ns = 0;

	for (guint i = 0; i < samples->len; i++) {
		const struct slow_sample *sample = sample_at(samples, i);

		total_ns += sample->time_ns;
		if (i >= top) {
			others_ns += sample->time_ns;
			continue;
		}
		share_print(out, call, sample->time_ns, states[sample->state]);
		text_print_stack(out, resolver, sample->kernel_stack, 2 * STACK_INDENT);
	}
	if (others_ns)
		share_print(out, call, others_ns, "in other kernel stacks (--top 0 shows all)");
	/* Less than a tenth may be the samples' own error. */
	if (call->sampled_ns > total_ns && call->sampled_ns - total_ns > call->duration_ns / 10)
		share_print(out, call, call->sampled_ns - total_ns, "running in user space");
	if (call->sampled_ns && call->sampled_ns < call->duration_ns)
		share_print(out, call, call->duration_ns - call->sampled_ns,
			    "at its start, whose samples were overwritten");
}

static void slow_calls_print(FILE *out, const struct report *report,
			     const struct format_options *options)
{
	const struct call_log *log = report->calls;
	guint count = MIN(log->slow_calls->len, text_top(options, DEFAULT_SLOW_CALLS));

	fprintf(out, "\nSLOW CALLS: %s, longest first\n", COUNT(log->slow_count));
	for (guint i = 0; i < count; i++) {
		const struct slow_call *call = log->slow_calls->pdata[i];
		g_autofree char *name = printable_dup(call->name);
		g_autofree char *thread = printable_dup(call->thread_name);

		fprintf(out, "  %s took %s, %s after the start, in %s %d/%d\n", name,
			DURATION(call->duration_ns), DURATION(slow_call_begin_ns(report, call)),
			thread, call->thread->process->pid, call->thread->tid);
		text_print_stack(out, report->resolver, call->stack, STACK_INDENT);
		samples_print(out, report->resolver, call, text_top(options, DEFAULT_SAMPLES));
	}
	if (count < log->slow_calls->len)
		fprintf(out, "  %s more (--top 0 shows all)\n", COUNT(log->slow_count - count));
}

static void idle_probe_print(FILE *out, const struct call_log *log, const char *name)
{
	g_autofree char *shown = printable_dup(name);

	for (guint i = 0; i < log->probes->len; i++)
		if (g_str_equal(probe_at(log, i)->name, name))
			return;
	fprintf(out, "\nPROBE %s: no calls\n", shown);
}

void calls_print_text(FILE *out, const struct report *report, const struct format_options *options)
{
	for (guint first = 0; first < report->calls->probes->len;)
		first = probe_print(out, report, first, options);
	for (char *const *name = report->facts->probes; name && *name; name++)
		idle_probe_print(out, report->calls, *name);
	if (report->calls->slow_calls->len)
		slow_calls_print(out, report, options);
	else if (report->facts->slow_calls)
		fputs("\nSLOW CALLS: none reached the threshold\n", out);
}
