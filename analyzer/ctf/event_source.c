#include "analyzer/ctf/event_source.h"

#include "analyzer/ctf/message.h"
#include "analyzer/ctf/recording.h"

static void source_destroy(void *item)
{
	struct event_source *source = item;

	bt_event_class_put_ref(source->class);
	g_free(source);
}

GHashTable *event_sources_create(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, source_destroy);
}

static bool is_lib_load(const bt_event_class *class)
{
	return !g_strcmp0(bt_event_class_get_name(class), "lttng_ust_lib:load");
}

/* Only the filter gives ustack's own events a `stack` field. */
static bool is_symbolized(const bt_event_class *class)
{
	const bt_field_class *payload = bt_event_class_borrow_payload_field_class_const(class);

	return g_str_has_prefix(bt_event_class_get_name(class) ?: "", "ustack") && payload &&
	       bt_field_class_structure_borrow_member_by_name_const(payload, "stack");
}

static bool trace_class_has(const bt_trace_class *trace_class, bool (*fits)(const bt_event_class *))
{
	for (uint64_t i = 0; i < bt_trace_class_get_stream_class_count(trace_class); i++) {
		const bt_stream_class *class =
			bt_trace_class_borrow_stream_class_by_index_const(trace_class, i);

		for (uint64_t j = 0; j < bt_stream_class_get_event_class_count(class); j++)
			if (fits(bt_stream_class_borrow_event_class_by_index_const(class, j)))
				return true;
	}
	return false;
}

static struct event_source *source_create(const bt_event_class *class, const bt_stream *stream)
{
	const bt_trace *trace = bt_stream_borrow_trace_const(stream);
	const bt_value *pid = bt_trace_borrow_environment_entry_value_by_name_const(trace, "vpid");
	struct event_source *source = g_new0(struct event_source, 1);

	event_layout_init(&source->layout, class);
	source->layout.is_kernel = stream_is_kernel(stream);
	source->class = class;
	bt_event_class_get_ref(class);
	source->trace_class = bt_trace_borrow_class_const(trace);
	source->host = stream_host(stream);
	source->clock = stream_class_clock(bt_stream_borrow_class_const(stream));
	if (pid && bt_value_is_signed_integer(pid))
		source->trace_pid = (int32_t)bt_value_integer_signed_get(pid);
	source->is_superseded =
		source->layout.is_dl && trace_class_has(source->trace_class, is_lib_load);
	return source;
}

static void context_warn(struct reader *reader, const char *context, const char *consequence)
{
	findings_add(&reader->trace.findings, FINDING_MISSING_CONTEXT, NULL,
		     "events lack the %s context, so %s\nRun `lttng add-context -u -t %s` before "
		     "starting the session.",
		     context, consequence, context);
}

static bool contexts_check(struct reader *reader, const struct event_source *source, GError **error)
{
	const struct event_layout *layout = &source->layout;
	bool is_op = layout->type == EVENT_OP;
	bool has_ops = is_op || layout->type == EVENT_BATCH;

	if (!event_source_has_pid(source) && has_ops && !reader->options.keep_messages) {
		g_set_error(error, READER_ERROR, 0,
			    "the trace's events lack the vpid context, which tells processes "
			    "apart: run `lttng add-context -u -t vpid -t vtid -t ip` before "
			    "starting the session");
		return false;
	}
	if (!event_source_has_pid(source) && event_layout_has(layout, CONTEXT_CALLSTACK_USER))
		findings_add(&reader->trace.findings, FINDING_MISSING_CONTEXT, NULL,
			     "kernel events lack the pid context, so their user stacks have no "
			     "modules\nRun `lttng add-context -k -t pid -t tid` before starting "
			     "the session.");
	else if (!event_source_has_pid(source) && !layout->is_kernel &&
		 (layout->has_stack || layout->type == EVENT_BATCH))
		context_warn(reader, "vpid", "their stacks cannot be resolved");
	if (reader->options.keep_messages)
		return true;
	if (is_op && !event_layout_has(layout, CONTEXT_TID))
		context_warn(reader, "vtid", "each process counts as one thread");
	if (is_op && layout->form == FORM_LIBC_WRAPPER && !layout->has_stack)
		context_warn(reader, "ip", "those of LTTng's libc wrapper have no caller");
	return true;
}

static bool manifest_find(struct reader *reader, struct event_source *source,
			  const bt_stream *stream, GError **error)
{
	g_autofree char *recording = reader->manifest ? NULL : recording_folder_of(stream);

	source->manifest = reader->manifest;
	if (recording)
		return recording_load(reader, recording, &source->manifest, error);
	/* What the filter writes has the manifest's problems as `notice` events. */
	if (!source->manifest && !source->layout.is_expanded &&
	    !trace_class_has(source->trace_class, is_symbolized))
		recording_miss(reader, bt_stream_borrow_trace_const(stream));
	return true;
}

const struct event_source *event_source_find(struct reader *reader, const bt_event *event,
					     GError **error)
{
	const bt_event_class *class = bt_event_borrow_class_const(event);
	struct event_source *source = g_hash_table_lookup(reader->sources, class);

	if (G_LIKELY(source))
		return source;

	const bt_stream *stream = bt_event_borrow_stream_const(event);

	source = source_create(class, stream);
	g_hash_table_insert(reader->sources, (void *)class, source);
	return manifest_find(reader, source, stream, error) && contexts_check(reader, source, error)
		       ? source
		       : NULL;
}
