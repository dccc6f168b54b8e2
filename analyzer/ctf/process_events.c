#include "analyzer/ctf/process_events.h"

#include "analyzer/ctf/provider_events.h"
#include "analyzer/trace/lifetime.h"
#include "analyzer/trace/spawns.h"

/* Returns the watermark of the collector that emitted @event. An unknown one needs @adds. */
static struct watermark *collector_find(struct reader *reader, const struct event_source *source,
					const struct event_view *event, bool adds)
{
	struct collector_source wanted = {
		.trace_class = reader->is_following ? NULL : source->trace_class,
		.pid = (int32_t)event_integer(event, CONTEXT_PID),
	};

	for (guint i = reader->collectors->len; i-- > 0;) {
		const struct collector_source *known =
			&g_array_index(reader->collectors, struct collector_source, i);

		if (known->trace_class == wanted.trace_class && known->pid == wanted.pid)
			return known->watermark;
	}
	if (!adds)
		return NULL;
	wanted.watermark = timeline_add_collector(reader->trace.timeline);
	g_array_append_val(reader->collectors, wanted);
	return wanted.watermark;
}

/* Returns NULL if the provider emitted @event. Without an announcement that takes a guess. */
static struct watermark *emitter_find(struct reader *reader, const struct process *process,
				      const struct event_source *source,
				      const struct event_view *event)
{
	if (!event->layout->names_process || event->layout->is_expanded)
		return NULL;
	if (event->layout->type == EVENT_PROCESS)
		return event_integer(event, FIELD_COLLECTED)
			       ? collector_find(reader, source, event, true)
			       : NULL;
	if (process->life.is_announced || process->queue.collector)
		return process->queue.collector;
	if (event->layout->type == EVENT_WATERMARK)
		return NULL;
	return collector_find(reader, source, event,
			      event_has(event, CONTEXT_PID) &&
				      (int32_t)event_integer(event, CONTEXT_PID) !=
					      process->shown.pid);
}

/* These can precede the announcement of the image that they belong to. */
static bool event_starts_image(const struct process *process, const struct event_view *event)
{
	const struct process_life *life = &process->life;

	switch (event->layout->type) {
	case EVENT_DUMP_START:
		return life->end != PROCESS_RUNNING;
	case EVENT_OP:
		return life->end == PROCESS_EXECED && event->layout->form == FORM_EXPANDED;
	/* The thread that is inside exec emits nothing more in the old image. */
	case EVENT_OTHER:
		return life->end == PROCESS_EXECED && !event->layout->is_kernel &&
		       life->ending_tid == process->shown.pid &&
		       event_tid(event) == process->shown.pid;
	default:
		return false;
	}
}

struct process *event_process_find(struct reader *reader, const struct event_source *source,
				   const struct event_view *event)
{
	const struct event_layout *layout = event->layout;
	struct trace_state *trace = &reader->trace;
	struct process_key key = {source->host, event_integer(event, CONTEXT_PID_NS),
				  source->trace_pid};

	if (layout->names_process) {
		key.pid_ns = event_integer(event, FIELD_PID_NS);
		key.pid = (int32_t)event_integer(event, FIELD_PID);
	} else if (event_has(event, CONTEXT_PID)) {
		key.pid = (int32_t)event_integer(event, CONTEXT_PID);
	}
	/* To the kernel, 0 is the pid of an idle processor. */
	if (!event_source_has_pid(source) || (!key.pid && layout->form != FORM_NONE))
		return NULL;

	struct process *process = lifetime_find(trace, &key);

	if (event_starts_image(process, event))
		process = lifetime_succeed(trace, process, PROCESS_UNFINISHED);

	struct watermark *collector = emitter_find(reader, process, source, event);

	if (collector) {
		int64_t at_ns = trace_clock_ns(&source->clock, event_integer(event, FIELD_AT));

		trace->event_ns = MIN(at_ns, trace->now_ns);
	}
	if (collector && layout->type != EVENT_PROCESS)
		timeline_entrust(trace->timeline, process, collector, trace->now_ns);
	process->manifest = source->manifest ?: process->manifest;
	return process;
}

static struct process *announcement_take(struct reader *reader, struct process *process,
					 const struct event_source *source,
					 const struct event_view *event)
{
	const struct announcement announcement = {
		.form = event->layout->form,
		.instance = event_integer(event, FIELD_INSTANCE),
		.parent_pid = (int32_t)event_integer(event, FIELD_PARENT_PID),
		.is_forked = event_integer(event, FIELD_FORKED),
		.is_late = event_integer(event, FIELD_LATE),
		.is_collected = event_integer(event, FIELD_COLLECTED),
		.pauses = event_integer(event, FIELD_PAUSES),
		.sample_bytes = event_integer(event, FIELD_SAMPLE_BYTES),
		.name = event_string(event, FIELD_NAME),
		.path = event_string(event, FIELD_PATH),
	};

	return lifetime_announce(&reader->trace, process, &announcement,
				 emitter_find(reader, process, source, event));
}

static void ending_take(struct trace_state *trace, struct process *process,
			const struct event_view *event)
{
	const struct ending ending = {
		.form = event->layout->form,
		.reason = event_integer(event, FIELD_REASON),
		.status = (int32_t)event_integer(event, FIELD_STATUS),
		.emitted = event_integer(event, FIELD_EMITTED),
		.tid = event_tid(event),
		.path = event_string(event, FIELD_PATH),
	};

	lifetime_end(trace, process, &ending);
}

static void notice_take(struct trace_state *trace, struct process *process,
			const struct event_view *event)
{
	trace_state_notice(trace, process, event_string(event, FIELD_KIND),
			   event_integer(event, FIELD_LOSSY), event_string(event, FIELD_MESSAGE));
}

static void object_event_take(struct trace_state *trace, struct process *process,
			      const struct event_view *event)
{
	static const enum object_event_type types[] = {
		[EVENT_DUMP_START] = OBJECT_DUMP_START, [EVENT_DUMP_OBJECT] = OBJECT_DUMP_ENTRY,
		[EVENT_DUMP_END] = OBJECT_DUMP_END,     [EVENT_LIB_LOAD] = OBJECT_LIB_LOAD,
		[EVENT_LIB_UNLOAD] = OBJECT_LIB_UNLOAD, [EVENT_DL_OPEN] = OBJECT_DL_OPEN,
		[EVENT_DL_CLOSE] = OBJECT_DL_CLOSE,     [EVENT_BUILD_ID] = OBJECT_BUILD_ID,
		[EVENT_DEBUG_LINK] = OBJECT_DEBUG_LINK,
	};
	g_autofree char *build_id = event_build_id(event);
	const struct object_event object = {
		.type = types[event->layout->type],
		.is_dl = event->layout->is_dl,
		.time_ns = event->time_ns,
		.start = event_integer(event, FIELD_BADDR),
		.size = event_integer(event, FIELD_MEMSZ),
		.path = event_string(event, FIELD_PATH),
		.has_build_id = event_integer(event, FIELD_HAS_BUILD_ID),
		.has_debug_link = event_integer(event, FIELD_HAS_DEBUG_LINK),
		.build_id = build_id,
		.debug_link = event_string(event, FIELD_FILENAME),
		.debug_link_crc = event_integer(event, FIELD_CRC),
	};

	object_list_take(&process->code.objects, process->code.space, &trace->modules, &object);
}

struct process *process_event_take(struct reader *reader, struct process *process,
				   const struct event_source *source,
				   const struct event_view *event)
{
	struct trace_state *trace = &reader->trace;

	switch (event->layout->type) {
	case EVENT_PROCESS:
		process = announcement_take(reader, process, source, event);
		census_schedule_announce(&trace->censuses, process, &source->clock);
		break;
	case EVENT_PROCESS_END:
		ending_take(trace, process, event);
		break;
	case EVENT_SPAWN:
		spawns_take(trace, process, (int32_t)event_integer(event, FIELD_CHILD_PID),
			    event_string(event, FIELD_PATH));
		break;
	case EVENT_MODULE:
	case EVENT_MODULE_UNLOAD:
		provider_module_take(trace, process, source, event);
		break;
	case EVENT_THREAD_NAME:
		trace_state_name_thread(trace,
					process_thread_of_serial(
						process, (int32_t)event_integer(event, FIELD_TID),
						event_integer(event, FIELD_SERIAL), event->time_ns),
					event_string(event, FIELD_NAME));
		break;
	case EVENT_REPLAY:
		process_thread(process, event_tid(event))->replayed_tid =
			(int32_t)event_integer(event, FIELD_TID);
		break;
	case EVENT_RESIDENT:
		trace_state_add(
			trace, process,
			(struct record){.kind = RECORD_RESIDENT,
					.resident_bytes = event_integer(event, FIELD_BYTES)});
		break;
	case EVENT_NOTICE:
		notice_take(trace, process, event);
		break;
	case EVENT_DUMP_NAME:
		lifetime_name_dump(trace, process, event_string(event, FIELD_PROCNAME));
		break;
	case EVENT_DUMP_END:
		object_event_take(trace, process, event);
		return lifetime_end_dump(trace, process);
	case EVENT_DUMP_START:
	case EVENT_DUMP_OBJECT:
	case EVENT_LIB_LOAD:
	case EVENT_LIB_UNLOAD:
	case EVENT_BUILD_ID:
	case EVENT_DEBUG_LINK:
	case EVENT_DL_OPEN:
	case EVENT_DL_CLOSE:
		if (!source->is_superseded)
			object_event_take(trace, process, event);
		break;
	default:
		break;
	}
	return process;
}

void processless_event_take(struct reader *reader, const struct event_source *source,
			    const struct event_view *event)
{
	const struct event_layout *layout = event->layout;
	struct trace_state *trace = &reader->trace;

	if (layout->type == EVENT_NOTICE)
		notice_take(trace, NULL, event);
	else if (layout->type == EVENT_WATERMARK && layout->names_process)
		timeline_mark_collector(
			trace->timeline, collector_find(reader, source, event, true),
			trace_clock_ns(&source->clock, event_integer(event, FIELD_TIME)),
			trace->now_ns);
	else if (layout->type == EVENT_BATCH && event_source_has_pid(source))
		trace_state_damage(trace, "a batch of operations names no process");
}
