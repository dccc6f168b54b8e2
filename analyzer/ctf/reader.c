#include "analyzer/ctf/reader_state.h"

#include <string.h>

#include "analyzer/ctf/call_event.h"
#include "analyzer/ctf/event_stack.h"
#include "analyzer/ctf/message.h"
#include "analyzer/ctf/provider_events.h"
#include "analyzer/ctf/recording.h"
#include "analyzer/ctf/saved_stack.h"
#include "analyzer/trace/lifetime.h"
#include "analyzer/trace/losses.h"

#define MAX_PROCESSES (1 << 20)

/* Other programs' state dumps and tracepoints reach a recording that shares their daemon. */
static bool process_is_foreign(const struct process *process)
{
	return process->manifest && !process->shown.is_traced;
}

/* State that records show changes here, in their order, and not when its message is read. */
static void record_deliver(const struct record *queued, void *data)
{
	struct reader *reader = data;
	struct record record = *queued;
	struct process *process = process_of(record.process);
	bool is_shown = !process || reader->options.keep_foreign || !process_is_foreign(process);

	if (process && record.kind == RECORD_PROCESS_END) {
		process->shown.end = record.number;
		process->shown.end_status = process->end_status;
	}
	if (record.thread && record.kind == RECORD_THREAD_NAME)
		record.thread->name = record.label;
	if (process && record.kind == RECORD_PROCESS_GONE && !process_is_foreign(process))
		lifetime_review(reader, process);
	if (process && is_shown)
		process_set_show(&reader->processes, record.process, record.thread);
	if (is_shown)
		reader->options.handler(&record, reader->options.data);
	if (process && record.kind == RECORD_PROCESS_GONE)
		process_release(process);
}

static void source_destroy(void *item)
{
	struct event_source *source = item;

	bt_event_class_put_ref(source->class);
	g_free(source);
}

struct reader *reader_create(const struct reader_options *options)
{
	struct reader *reader = g_new0(struct reader, 1);
	struct timeline_hooks hooks = {options->handler, options->data, record_deliver, reader};

	reader->options = *options;
	reader->facts.complete = true;
	findings_init(&reader->findings);
	losses_init(&reader->losses);
	reader->stacks = stack_table_create();
	module_set_init(&reader->modules);
	process_set_init(&reader->processes, reader->stacks);
	reader->timeline = timeline_create(&reader->processes, &hooks, options->keep_messages);
	reader->sources = g_hash_table_new_full(NULL, NULL, NULL, source_destroy);
	reader->manifests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)manifest_destroy);
	reader->spawns = g_array_new(FALSE, FALSE, sizeof(struct spawn));
	reader->now_ns = reader->start_ns = TIME_MIN_NS;
	return reader;
}

void reader_destroy(struct reader *reader)
{
	if (!reader)
		return;
	timeline_destroy(reader->timeline);
	g_queue_clear(&reader->exited);
	g_array_unref(reader->spawns);
	process_set_deinit(&reader->processes);
	g_hash_table_unref(reader->sources);
	g_hash_table_unref(reader->manifests);
	id_map_clear(&reader->saved_stacks);
	module_set_deinit(&reader->modules);
	stack_table_destroy(reader->stacks);
	losses_deinit(&reader->losses);
	findings_deinit(&reader->findings);
	g_free(reader);
}

void reader_add_record(struct reader *reader, struct process *process, struct record record)
{
	record.time_ns = reader->now_ns;
	record.process = process ? &process->shown : NULL;
	timeline_add(reader->timeline, &record);
}

void reader_name_thread(struct reader *reader, struct thread *thread, const char *name)
{
	if (!strcmp(thread->newest_name, name))
		return;
	name = g_intern_string(name);
	/* Its first operation can be a little older than the event that names it. */
	if (!*thread->newest_name && thread->shown.index == NO_INDEX)
		thread->shown.name = name;
	thread->newest_name = name;
	reader_add_record(reader, process_of(thread->shown.process),
			  (struct record){.kind = RECORD_THREAD_NAME,
					  .thread = &thread->shown,
					  .label = name});
}

static bool trace_class_has_event(const bt_trace_class *trace_class, const char *name)
{
	for (uint64_t i = 0; i < bt_trace_class_get_stream_class_count(trace_class); i++) {
		const bt_stream_class *class =
			bt_trace_class_borrow_stream_class_by_index_const(trace_class, i);

		for (uint64_t j = 0; j < bt_stream_class_get_event_class_count(class); j++)
			if (!g_strcmp0(name,
				       bt_event_class_get_name(
					       bt_stream_class_borrow_event_class_by_index_const(
						       class, j))))
				return true;
	}
	return false;
}

static struct event_source *source_find(struct reader *reader, const bt_event *event)
{
	const bt_event_class *class = bt_event_borrow_class_const(event);
	struct event_source *source = g_hash_table_lookup(reader->sources, class);

	if (source)
		return source;

	const bt_stream *stream = bt_event_borrow_stream_const(event);
	const bt_trace *trace = bt_stream_borrow_trace_const(stream);
	const bt_value *pid = bt_trace_borrow_environment_entry_value_by_name_const(trace, "vpid");

	source = g_new0(struct event_source, 1);
	event_layout_init(&source->layout, class);
	source->layout.is_kernel = stream_is_kernel(stream);
	source->class = class;
	bt_event_class_get_ref(class);
	source->host = stream_host(stream);
	source->clock = stream_class_clock(bt_stream_borrow_class_const(stream));
	if (pid && bt_value_is_signed_integer(pid))
		source->trace_pid = (int32_t)bt_value_integer_signed_get(pid);
	source->is_superseded =
		source->layout.is_dl &&
		trace_class_has_event(bt_trace_borrow_class_const(trace), "lttng_ust_lib:load");
	g_hash_table_insert(reader->sources, (void *)class, source);
	return source;
}

static bool source_has_pid(const struct event_source *source)
{
	return event_layout_has(&source->layout, CONTEXT_PID) || source->trace_pid;
}

static void context_warn(struct reader *reader, const char *context, const char *consequence)
{
	findings_add(&reader->findings, FINDING_MISSING_CONTEXT, NULL,
		     "events lack the %s context, so %s\nRun `lttng add-context -u -t %s` before "
		     "starting the session.",
		     context, consequence, context);
}

static bool contexts_check(struct reader *reader, const struct event_source *source, GError **error)
{
	const struct event_layout *layout = &source->layout;
	bool is_op = layout->type == EVENT_OP;
	bool has_ops = is_op || layout->type == EVENT_BATCH;

	if (!source_has_pid(source) && has_ops && !reader->options.keep_messages) {
		g_set_error(error, READER_ERROR, 0,
			    "the trace's events lack the vpid context, which tells processes "
			    "apart: run `lttng add-context -u -t vpid -t vtid -t ip` before "
			    "starting the session");
		return false;
	}
	if (!source_has_pid(source) && event_layout_has(layout, CONTEXT_CALLSTACK_USER))
		findings_add(&reader->findings, FINDING_MISSING_CONTEXT, NULL,
			     "kernel events lack the pid context, so their user stacks have no "
			     "modules\nRun `lttng add-context -k -t pid -t tid` before starting "
			     "the session.");
	else if (!source_has_pid(source) && !layout->is_kernel &&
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

static bool source_check(struct reader *reader, struct event_source *source,
			 const bt_stream *stream, GError **error)
{
	g_autofree char *recording = reader->manifest ? NULL : recording_folder_of(stream);

	source->was_checked = true;
	source->manifest = reader->manifest;
	return (!recording || recording_load(reader, recording, &source->manifest, error)) &&
	       contexts_check(reader, source, error);
}

static struct thread *thread_find(struct reader *reader, struct process *process,
				  const struct event_view *event)
{
	if (!event_has(event, CONTEXT_TID))
		return event->layout->type == EVENT_OP ? process_thread(process, process->shown.pid)
						       : NULL;

	struct thread *thread = process_thread(process, (int32_t)event_integer(event, CONTEXT_TID));

	/* In user space this context is cached, so the provider's own events know better. */
	if (event_has(event, CONTEXT_PROCNAME) && !process->is_announced) {
		reader_name_thread(reader, thread, event_string(event, CONTEXT_PROCNAME));
		if (!*process->shown.name && thread->shown.tid == process->shown.pid)
			process->shown.name = thread->newest_name;
	}
	return thread;
}

/* Takes what @event says about its process. Returns the process that goes on. */
static struct process *state_take(struct reader *reader, struct process *process,
				  const struct event_source *source, const struct event_view *event)
{
	switch (event->layout->type) {
	case EVENT_PROCESS:
	case EVENT_PROCESS_END:
	case EVENT_SPAWN:
		lifetime_take(reader, process, event);
		break;
	case EVENT_MODULE:
	case EVENT_MODULE_UNLOAD:
		provider_module_take(reader, process, source, event);
		break;
	case EVENT_THREAD_NAME:
		reader_name_thread(
			reader, process_thread(process, (int32_t)event_integer(event, FIELD_TID)),
			event_string(event, FIELD_NAME));
		break;
	case EVENT_REPLAY:
		process_thread(process, (int32_t)event_integer(event, CONTEXT_TID))->replayed_tid =
			(int32_t)event_integer(event, FIELD_TID);
		break;
	case EVENT_RESIDENT:
		reader_add_record(
			reader, process,
			(struct record){.kind = RECORD_RESIDENT,
					.resident_bytes = event_integer(event, FIELD_BYTES)});
		break;
	case EVENT_NOTICE:
		findings_relay(&reader->findings, &process->shown, event_string(event, FIELD_KIND),
			       event_integer(event, FIELD_LOSSY),
			       event_string(event, FIELD_MESSAGE));
		break;
	case EVENT_DUMP_END:
		object_list_take(&process->objects, process->space, &reader->modules, event);
		return lifetime_take_dump(reader, process, event);
	case EVENT_DUMP_NAME:
		return lifetime_take_dump(reader, process, event);
	case EVENT_DUMP_START:
	case EVENT_DUMP_OBJECT:
	case EVENT_LIB_LOAD:
	case EVENT_LIB_UNLOAD:
	case EVENT_BUILD_ID:
	case EVENT_DEBUG_LINK:
	case EVENT_DL_OPEN:
	case EVENT_DL_CLOSE:
		if (!source->is_superseded)
			object_list_take(&process->objects, process->space, &reader->modules,
					 event);
		break;
	default:
		break;
	}
	return process;
}

static void event_add(struct reader *reader, struct process *process,
		      const struct event_source *source, const struct event_view *event,
		      const bt_message *message)
{
	const struct event_layout *layout = event->layout;
	struct thread *thread = process ? thread_find(reader, process, event) : NULL;
	struct record record = {
		.kind = RECORD_EVENT,
		.time_ns = event->time_ns,
		.process = process ? &process->shown : NULL,
		.thread = thread ? &thread->shown : NULL,
		.event_name = layout->name,
	};

	if (layout->has_stack)
		record.stack = event_user_stack(reader, process, event);
	if (layout->type == EVENT_OP && thread)
		provider_op_take(reader, thread, source, event, &record);
	if (record.kind == RECORD_EVENT) {
		record.kernel_stack = event_kernel_stack(reader, event);
		record.has_callstack_context = event_has(event, CONTEXT_CALLSTACK_USER);
		record.next_tid = (int32_t)event_integer(event, FIELD_NEXT_TID);
		record.has_number = event_has(event, FIELD_NUMBER);
		record.number = (int64_t)event_integer(event, FIELD_NUMBER);
	}
	if (layout->type >= EVENT_PROBE && layout->type <= EVENT_SLOW_SAMPLE && process &&
	    event_has(event, FIELD_TID)) {
		/* Calls from before tracing was ready are all emitted by the main thread. */
		record.thread =
			&process_thread(process, (int32_t)event_integer(event, FIELD_TID))->shown;
		call_event_take(reader->stacks, layout->type, &record);
	}
	if (event_has(event, FIELD_STACK) && !event_has(event, CONTEXT_CALLSTACK_KERNEL))
		saved_stack_take(reader, event, record.stack);
	if (layout->type == EVENT_WINDOW_MARK)
		record.label = g_intern_string(event_string(event, FIELD_NAME));
	if (record.kind == RECORD_EVENT || reader->options.keep_messages)
		record.message = message;
	timeline_add(reader->timeline, &record);
}

static bool event_take(struct reader *reader, const bt_message *message, GError **error)
{
	const bt_event *raw = bt_message_event_borrow_event_const(message);
	struct event_source *source = source_find(reader, raw);
	enum event_type type = source->layout.type;
	struct event_view event = {
		.layout = &source->layout,
		.context = bt_event_borrow_common_context_field_const(raw),
		.payload = bt_event_borrow_payload_field_const(raw),
		.time_ns = reader->now_ns,
	};

	if ((!source->was_checked &&
	     !source_check(reader, source, bt_event_borrow_stream_const(raw), error)) ||
	    !provider_version_check(&event, error))
		return false;
	if (!source_has_pid(source)) {
		event_add(reader, NULL, source, &event, message);
		return true;
	}

	int32_t pid = event_has(&event, CONTEXT_PID) ? (int32_t)event_integer(&event, CONTEXT_PID)
						     : source->trace_pid;
	struct process *process = lifetime_process(reader, source->host, pid, &event);

	process->last_ns = reader->now_ns;
	if (source->manifest)
		process->manifest = source->manifest;
	object_list_settle(&process->objects, process->space, &reader->modules, reader->now_ns);
	if (type == EVENT_STACKS || type == EVENT_BATCH || type == EVENT_WATERMARK)
		provider_packed_take(reader, process, source, &event,
				     bt_event_borrow_stream_const(raw));
	else
		event_add(reader, state_take(reader, process, source, &event), source, &event,
			  message);
	return true;
}

static bool limits_check(const struct reader *reader, GError **error)
{
	if (stack_table_overflowed(reader->stacks))
		g_set_error(error, READER_ERROR, 0,
			    "the trace has a stack of more than %d frames, or more than %u "
			    "distinct stacks, which are ustack's limits",
			    STACK_MAX_DEPTH, STACK_MAX_COUNT);
	else if (reader->processes.all->len > MAX_PROCESSES)
		g_set_error(error, READER_ERROR, 0,
			    "the trace has more than %d processes, which is ustack's limit",
			    MAX_PROCESSES);
	else
		return true;
	return false;
}

bool reader_push_at(struct reader *reader, const bt_message *message, int64_t time_ns,
		    GError **error)
{
	bt_message_type type = bt_message_get_type(message);

	reader->now_ns = MAX(reader->now_ns, time_ns);
	if (type == BT_MESSAGE_TYPE_EVENT && reader->start_ns == TIME_MIN_NS) {
		/* Events without a clock all happen at its origin. */
		if (reader->now_ns == TIME_MIN_NS)
			reader->now_ns = 0;
		reader->start_ns = reader->now_ns;
	}
	if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS || type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
		losses_take(&reader->losses, message, reader->now_ns);
	if (type == BT_MESSAGE_TYPE_EVENT && !event_take(reader, message, error))
		return false;
	if (type != BT_MESSAGE_TYPE_EVENT && reader->options.keep_messages)
		reader_add_record(reader, NULL,
				  (struct record){.kind = RECORD_MESSAGE, .message = message});
	timeline_advance(reader->timeline, reader->now_ns);
	return limits_check(reader, error);
}

bool reader_push(struct reader *reader, const bt_message *message, GError **error)
{
	int64_t time_ns = TIME_MIN_NS;

	clock_snapshot_ns(message_clock_snapshot(message), &time_ns);
	return reader_push_at(reader, message, time_ns, error);
}

static void rest_deliver(struct reader *reader)
{
	timeline_advance(reader->timeline, TIME_MAX_NS);
	if (timeline_is_paused(reader->timeline))
		return;
	findings_finish(&reader->findings);
	timeline_span(reader->timeline, &reader->facts.begin_ns, &reader->facts.end_ns);
	reader->facts.complete = !reader->findings.lossy;
	reader->facts.lost_events = reader->losses.events;
}

void reader_finish(struct reader *reader)
{
	if (reader->is_finished)
		return;
	reader->is_finished = true;
	losses_report(&reader->losses, &reader->findings);
	lifetime_finish(reader);
	rest_deliver(reader);
}

void reader_pause(struct reader *reader)
{
	timeline_pause(reader->timeline);
}

bool reader_resume(struct reader *reader)
{
	if (!timeline_is_paused(reader->timeline))
		return false;
	if (reader->is_finished)
		rest_deliver(reader);
	else
		timeline_advance(reader->timeline, reader->now_ns);
	return true;
}

size_t reader_packed_addresses(const struct record *record, uint64_t *addresses, size_t capacity)
{
	return packed_stacks_addresses(&process_of(record->process)->stacks, record->op.stack,
				       addresses, capacity);
}

const bt_stream *reader_packed_stream(const struct record *record)
{
	return process_of(record->process)->stream;
}

const struct stack_table *reader_stacks(const struct reader *reader)
{
	return reader->stacks;
}

GPtrArray *reader_modules(const struct reader *reader)
{
	GPtrArray *modules = g_ptr_array_new();
	GHashTableIter iterator;
	void *module;

	g_hash_table_iter_init(&iterator, reader->modules.modules);
	while (g_hash_table_iter_next(&iterator, &module, NULL))
		g_ptr_array_add(modules, module);
	return modules;
}

const struct trace_facts *reader_facts(const struct reader *reader)
{
	return &reader->facts;
}

const struct warning_list *reader_warnings(const struct reader *reader)
{
	return &reader->findings.warnings;
}
