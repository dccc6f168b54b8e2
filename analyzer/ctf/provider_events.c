#include "analyzer/ctf/provider_events.h"

#include <inttypes.h>

static bool version_check(const struct event_view *event, int known, const char *what,
			  GError **error)
{
	uint64_t version = event_integer(event, FIELD_VERSION);

	if (version == (uint64_t)known)
		return true;
	g_set_error(error, READER_ERROR, 0,
		    "the trace has version %" PRIu64
		    " of ustack's %s, and this ustack reads version %d: use the release that "
		    "recorded it, or a later one",
		    version, what, known);
	return false;
}

bool provider_version_check(const struct event_view *event, GError **error)
{
	enum event_type type = event->layout->type;

	if (type == EVENT_PROCESS)
		return version_check(event, WIRE_VERSION, "events", error);
	if (type == EVENT_BATCH || type == EVENT_STACKS)
		return version_check(event, WIRE_PACKED_VERSION, "packed encoding", error);
	return true;
}

static void module_take(struct reader *reader, struct process *process,
			const struct event_source *source, const struct event_view *event)
{
	g_autofree char *build_id = event_build_id(event);
	struct module module = {
		.kind = MODULE_FILE,
		.path = event_string(event, FIELD_PATH),
		.build_id = build_id,
		.file_bytes = event_integer(event, FIELD_FILE_BYTES),
		.file_mtime_ns = event_integer(event, FIELD_FILE_MTIME_NS),
	};
	struct mapping mapping = {
		.module = module_set_intern(&reader->modules, &module),
		.start = event_integer(event, FIELD_START),
		.end = event_integer(event, FIELD_END),
		.base = event_integer(event, FIELD_BIAS),
		.source = MAPPING_FROM_PROVIDER,
		.seen_ns = event->time_ns,
	};
	int64_t since_ns = trace_clock_ns(&source->clock, event_integer(event, FIELD_SINCE));
	uint64_t until = event_integer(event, FIELD_UNTIL);

	packed_stacks_define_module(&process->stacks, event_integer(event, FIELD_ID), &mapping);
	if (until)
		address_space_recall(process->space, &mapping, since_ns,
				     trace_clock_ns(&source->clock, until));
	else
		address_space_map(process->space, &mapping, since_ns);
}

void provider_module_take(struct reader *reader, struct process *process,
			  const struct event_source *source, const struct event_view *event)
{
	if (event->layout->type == EVENT_MODULE) {
		module_take(reader, process, source, event);
		return;
	}

	const struct mapping *gone =
		packed_stacks_module(&process->stacks, event_integer(event, FIELD_ID));
	const struct mapping *there =
		gone ? module_map_find(&process->space->map, gone->start) : NULL;

	/* Another module, or a later load of this one, may already have taken its place. */
	if (there && there->module == gone->module && there->seen_ns == gone->seen_ns)
		address_space_unmap(process->space, there);
}

/*
 * A process that is traced in several forms at once counts in the first to show an operation. The
 * provider has the better stacks, so LTTng's wrapper counts only where the provider is not there.
 */
static bool form_counts(struct reader *reader, struct process *process, enum event_form form)
{
	if (G_LIKELY(process->form == form))
		return true;
	if (form == FORM_LIBC_WRAPPER ? process->form || process->is_announced
				      : process->form > FORM_LIBC_WRAPPER)
		return false;
	process->form = form;
	process->shown.is_traced = true;
	if (form != FORM_PACKED)
		timeline_release(reader->timeline, process, false);
	else if (!process->is_holding && process->end == PROCESS_RUNNING)
		timeline_expect(reader->timeline, process, reader->now_ns);
	return true;
}

static void sequence_check(struct process *process, struct thread *thread, uint64_t sequence)
{
	bool is_known = thread->has_batches || (process->is_announced && !process->is_late);

	/* A new thread with a reused id starts again. */
	if (sequence < thread->next_sequence)
		thread->next_sequence = 0;
	if (is_known)
		process->missing_batches += MIN(sequence - thread->next_sequence, UINT32_MAX);
	thread->has_batches = true;
	thread->next_sequence = sequence + 1;
}

static bool batch_take(struct reader *reader, struct process *process,
		       const struct event_view *event, const uint8_t *data, size_t size)
{
	struct thread *thread = process_thread(process, (int32_t)event_integer(event, FIELD_TID));
	uint64_t count = event_integer(event, FIELD_COUNT);

	process->seen[FORM_PACKED]++;
	sequence_check(process, thread, event_integer(event, FIELD_SEQUENCE));
	if (count > WIRE_MAX_BATCH_OPS)
		return false;
	if (count)
		timeline_add_batch(reader->timeline, thread, data, size, count,
				   event_integer(event, FIELD_BEGIN), event->time_ns);
	return true;
}

static void watermark_take(struct reader *reader, struct process *process,
			   const struct event_view *event)
{
	int64_t time_ns = trace_clock_ns(&process->clock, event_integer(event, FIELD_TIME));

	if (process->end != PROCESS_RUNNING || (process->form && process->form != FORM_PACKED))
		return;
	time_ns = MIN(time_ns, event->time_ns);
	process->known_until_ns = MAX(process->known_until_ns, time_ns);
	/* In a session that starts late, batches come before their process is announced. */
	if (process->is_announced ||
	    event->time_ns - process->first_ns > TIMELINE_MAX_DEFINITION_WAIT_NS)
		timeline_mark(reader->timeline, process, time_ns);
}

void provider_packed_take(struct reader *reader, struct process *process,
			  const struct event_source *source, const struct event_view *event,
			  const bt_stream *stream)
{
	enum event_type type = event->layout->type;
	uint8_t data[WIRE_MAX_DATA_BYTES];
	size_t size;

	if (!process->stream) {
		process->stream = stream;
		process->clock = source->clock;
		bt_stream_get_ref(stream);
	}
	if (type == EVENT_WATERMARK) {
		watermark_take(reader, process, event);
		return;
	}
	if (type == EVENT_BATCH && !form_counts(reader, process, FORM_PACKED))
		return;

	bool is_sound = event_bytes(event, FIELD_DATA, data, sizeof(data), &size);

	if (is_sound && type == EVENT_BATCH)
		is_sound = batch_take(reader, process, event, data, size);
	else if (is_sound)
		is_sound = packed_stacks_define(&process->stacks, data, size,
						event_integer(event, FIELD_FIRST_ID),
						event_integer(event, FIELD_COUNT));
	process->damaged_events += !is_sound;
}

void provider_op_take(struct reader *reader, struct thread *thread,
		      const struct event_source *source, const struct event_view *event,
		      struct record *record)
{
	struct process *process = process_of(thread->shown.process);
	enum event_form form = event->layout->form;
	bool was_wrapper = process->form == FORM_LIBC_WRAPPER;
	struct wire_op op = {
		.type = event->layout->op_type,
		.time = trace_clock_cycles(&source->clock, event->time_ns),
		.ptr = event_integer(event, FIELD_OP_PTR),
		.size = event_integer(event, FIELD_OP_SIZE),
		.detail = event_integer(event, FIELD_OP_DETAIL),
		.other = event_integer(event, FIELD_OP_OTHER),
	};

	process->seen[form]++;
	if (!form_counts(reader, process, form))
		return;
	/* LTTng's wrapper records whatever a failed call left in the caller's pointer. */
	if (op.type == WIRE_OP_POSIX_MEMALIGN && op.other)
		op.ptr = 0;
	if (form == FORM_LIBC_WRAPPER)
		thread->wrapper_ptr = op.ptr;
	else if (was_wrapper && thread->wrapper_ptr == op.ptr)
		return;
	record->kind = RECORD_OP;
	record->op = op;
	if (thread->replayed_tid)
		record->thread = &process_thread(process, thread->replayed_tid)->shown;
}
