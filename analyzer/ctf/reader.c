#include "analyzer/ctf/reader.h"

#include "analyzer/ctf/call_event.h"
#include "analyzer/ctf/event_stack.h"
#include "analyzer/ctf/message.h"
#include "analyzer/ctf/process_events.h"
#include "analyzer/ctf/provider_events.h"
#include "analyzer/ctf/saved_stack.h"
#include "analyzer/trace/completeness.h"
#include "analyzer/trace/lifetime.h"

#define MAX_PROCESSES (1 << 20)

static void record_deliver(const struct record *queued, void *data)
{
	struct reader *reader = data;
	struct record record = *queued;
	struct process *process = process_of(record.process);
	bool is_shown = !process || reader->options.keep_foreign || !process_is_foreign(process);
	struct call_fields call_fields;

	lifetime_show(&reader->trace, &record);
	if (record.call) {
		call_fields = call_fields_read(&record);
		record.call_fields = &call_fields;
	}
	if (process && is_shown)
		process_set_show(&reader->trace.processes, record.process, record.thread);
	if (is_shown)
		reader->options.handler(&record, reader->options.data);
	if (process && record.kind == RECORD_PROCESS_GONE) {
		g_clear_pointer(&process->stream, bt_stream_put_ref);
		process_release(process);
	}
}

struct reader *reader_create(const struct reader_options *options)
{
	struct reader *reader = g_new0(struct reader, 1);
	const struct timeline_hooks hooks = {options->handler,   options->data,
					     record_deliver,     reader,
					     bt_message_put_ref, options->run_handler};

	reader->options = *options;
	trace_state_init(&reader->trace, &hooks, options->keep_messages);
	reader->inflater = inflater_create();
	reader->sources = event_sources_create();
	reader->collectors = g_array_new(FALSE, FALSE, sizeof(struct collector_source));
	reader->manifests_by_folder = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	reader->manifests = g_ptr_array_new_with_free_func((GDestroyNotify)manifest_destroy);
	return reader;
}

void reader_destroy(struct reader *reader)
{
	if (!reader)
		return;
	for (guint i = 0; i < reader->trace.processes.all->len; i++)
		bt_stream_put_ref(
			((struct process *)reader->trace.processes.all->pdata[i])->stream);
	trace_state_deinit(&reader->trace);
	g_hash_table_unref(reader->sources);
	g_array_unref(reader->collectors);
	g_hash_table_unref(reader->manifests_by_folder);
	g_ptr_array_unref(reader->manifests);
	id_map_clear(&reader->saved_stacks);
	inflater_destroy(reader->inflater);
	g_free(reader);
}

static struct thread *thread_find(struct reader *reader, struct process *process,
				  const struct event_view *event)
{
	if (event->layout->names_process)
		return event_tid(event) ? process_thread(process, event_tid(event)) : NULL;
	if (!event_has(event, CONTEXT_TID))
		return event->layout->type == EVENT_OP ? process_thread(process, process->shown.pid)
						       : NULL;

	struct thread *thread = process_thread(process, event_tid(event));

	/* In user space this context is cached, so the provider's own events know better. */
	if (event_has(event, CONTEXT_PROCNAME) && !process->life.is_announced) {
		trace_state_name_thread(&reader->trace, thread,
					event_string(event, CONTEXT_PROCNAME));
		if (!*process->shown.name && thread->shown.tid == process->shown.pid)
			process->shown.name = thread->newest_name;
	}
	return thread;
}

static void record_add(struct reader *reader, const struct record *record)
{
	bt_message_get_ref(record->message);
	timeline_add(reader->trace.timeline, record);
}

static void event_add(struct reader *reader, struct process *process,
		      const struct event_source *source, const struct event_view *event,
		      const bt_message *message)
{
	const struct event_layout *layout = event->layout;
	struct thread *thread = process ? thread_find(reader, process, event) : NULL;
	struct record record = {
		.kind = RECORD_EVENT,
		.time_ns = trace_state_time(&reader->trace, process),
		.process = process ? &process->shown : NULL,
		.thread = thread ? &thread->shown : NULL,
		.event_name = layout->name,
		.is_collected = process && process->queue.collector && layout->names_process,
	};

	if (layout->has_stack && !reader->options.skims)
		record.stack = event_user_stack(reader, process, event);
	if (layout->type == EVENT_OP && thread)
		provider_op_take(&reader->trace, thread, source, event, &record);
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
		call_event_take(reader->trace.stacks, layout->type, &record);
	}
	if (event_has(event, FIELD_STACK) && !event_has(event, CONTEXT_CALLSTACK_KERNEL))
		saved_stack_take(reader, event, record.stack);
	if (layout->type == EVENT_WINDOW_MARK)
		record.label = g_intern_string(event_string(event, FIELD_NAME));
	if (record.kind == RECORD_EVENT || reader->options.keep_messages)
		record.message = message;
	record_add(reader, &record);
}

static bool event_take(struct reader *reader, const bt_message *message, GError **error)
{
	const bt_event *raw = bt_message_event_borrow_event_const(message);
	const struct event_source *source = event_source_find(reader, raw, error);

	if (!source)
		return false;

	struct trace_state *trace = &reader->trace;
	enum event_type type = source->layout.type;
	bool is_packing = type == EVENT_STACKS || type == EVENT_BATCH || type == EVENT_WATERMARK;
	struct event_view event = {
		.layout = &source->layout,
		.context = bt_event_borrow_common_context_field_const(raw),
		.payload = bt_event_borrow_payload_field_const(raw),
		.time_ns = trace->now_ns,
	};

	if (!provider_version_check(&event, error))
		return false;

	struct process *process = event_process_find(reader, source, &event);

	event.time_ns = trace->event_ns;
	if (!process) {
		processless_event_take(reader, source, &event);
		if (!is_packing || !event_source_has_pid(source))
			event_add(reader, NULL, source, &event, message);
		return true;
	}
	object_list_settle(&process->code.objects, process->code.space, &trace->modules,
			   trace->now_ns);
	if (is_packing) {
		provider_packed_take(reader, process, source, &event,
				     bt_event_borrow_stream_const(raw));
	} else {
		process = process_event_take(reader, process, source, &event);
		event_add(reader, process, source, &event, message);
	}
	process->last_ns = trace->now_ns;
	return true;
}

static void loss_take(struct trace_state *trace, const bt_message *message)
{
	const bt_stream *stream = message_stream(message);
	int64_t until_ns = trace->now_ns;
	uint64_t count;

	losses_count(&trace->losses,
		     bt_message_get_type(message) == BT_MESSAGE_TYPE_DISCARDED_EVENTS,
		     message_loss_count(message, &count) ? &count : NULL);
	clock_snapshot_ns(message_loss_end(message), &until_ns);
	if (!stream_is_kernel(stream))
		losses_cover(&trace->losses, stream_host(stream), until_ns);
}

static bool limits_check(const struct reader *reader, GError **error)
{
	if (stack_table_overflowed(reader->trace.stacks))
		g_set_error(error, READER_ERROR, 0,
			    "the trace has a stack of more than %d frames, or more than %u "
			    "distinct stacks, which are ustack's limits",
			    STACK_MAX_DEPTH, STACK_MAX_COUNT);
	else if (reader->trace.processes.all->len > MAX_PROCESSES)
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
	struct trace_state *trace = &reader->trace;

	trace->now_ns = MAX(trace->now_ns, time_ns);
	if (type == BT_MESSAGE_TYPE_EVENT && trace->start_ns == TIME_MIN_NS) {
		/* Events without a clock all happen at its origin. */
		if (trace->now_ns == TIME_MIN_NS)
			trace->now_ns = 0;
		trace->start_ns = trace->now_ns;
	}
	trace->event_ns = trace->now_ns;
	census_schedule_advance(&trace->censuses, trace->timeline, trace->now_ns);
	if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS || type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
		loss_take(trace, message);
	if (type == BT_MESSAGE_TYPE_EVENT && !event_take(reader, message, error))
		return false;
	if (type != BT_MESSAGE_TYPE_EVENT && reader->options.keep_messages)
		record_add(reader, &(struct record){.kind = RECORD_MESSAGE,
						    .time_ns = trace->now_ns,
						    .message = message});
	/* A collector may announce a process long after its moments. */
	census_schedule_advance(&trace->censuses, trace->timeline, trace->now_ns);
	timeline_advance(trace->timeline, trace->now_ns);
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
	timeline_advance(reader->trace.timeline, TIME_MAX_NS);
	if (timeline_is_paused(reader->trace.timeline))
		return;
	timeline_span(reader->trace.timeline, &reader->facts.begin_ns, &reader->facts.end_ns);
	reader->facts.complete = completeness_decide(&reader->trace, reader->manifests);
	reader->facts.lost_events = reader->trace.losses.events;
}

void reader_finish(struct reader *reader)
{
	if (reader->is_finished)
		return;
	reader->is_finished = true;
	losses_report(&reader->trace.losses, &reader->trace.findings);
	reader->trace.event_ns = reader->trace.now_ns;
	lifetime_finish(&reader->trace);
	rest_deliver(reader);
}

void reader_pause(struct reader *reader)
{
	timeline_pause(reader->trace.timeline);
}

bool reader_resume(struct reader *reader)
{
	if (!timeline_is_paused(reader->trace.timeline))
		return false;
	if (reader->is_finished)
		rest_deliver(reader);
	else
		timeline_advance(reader->trace.timeline, reader->trace.now_ns);
	return true;
}

size_t reader_packed_addresses(const struct record *record, uint64_t *addresses, size_t capacity)
{
	return packed_stacks_addresses(&process_of(record->process)->code.stacks, record->op.stack,
				       addresses, capacity);
}

const bt_stream *reader_packed_stream(const struct record *record)
{
	return process_of(record->process)->stream;
}

struct stack_table *reader_stacks(const struct reader *reader)
{
	return reader->trace.stacks;
}

GPtrArray *reader_modules(const struct reader *reader)
{
	GPtrArray *modules = g_ptr_array_new();
	GHashTableIter iterator;
	void *module;

	g_hash_table_iter_init(&iterator, reader->trace.modules.modules);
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
	return &reader->trace.findings.warnings;
}

const struct warning_list *reader_gaps(const struct reader *reader)
{
	return &reader->trace.findings.gaps;
}

const struct census_schedule *reader_censuses(const struct reader *reader)
{
	return &reader->trace.censuses;
}
