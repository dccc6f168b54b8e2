#include "analyzer/ctf/provider_events.h"

#include <inttypes.h>

#include "analyzer/trace/column_format.h"
#include "analyzer/trace/operations.h"
#include "provider/wire/event.h"

/** Of the events as a whole, and of the packed encoding. */
#define NEWEST_VERSION 2

bool provider_version_check(const struct event_view *event, GError **error)
{
	enum event_type type = event->layout->type;

	if (type != EVENT_PROCESS && type != EVENT_BATCH && type != EVENT_STACKS)
		return true;

	uint64_t version = event_integer(event, FIELD_VERSION);

	if (version >= 1 && version <= NEWEST_VERSION)
		return true;
	g_set_error(
		error, READER_ERROR, 0,
		"the trace has version %" PRIu64
		" of ustack's %s, and this ustack reads versions 1 and %d: use the release that "
		"recorded it, or a later one",
		version, type == EVENT_PROCESS ? "events" : "packed encoding", NEWEST_VERSION);
	return false;
}

static void module_take(struct trace_state *trace, struct process *process,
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
		.module = module_set_intern(&trace->modules, &module),
		.start = event_integer(event, FIELD_START),
		.end = event_integer(event, FIELD_END),
		.base = event_integer(event, FIELD_BIAS),
		.source = MAPPING_FROM_PROVIDER,
		.seen_ns = event->time_ns,
	};
	int64_t since_ns = trace_clock_ns(&source->clock, event_integer(event, FIELD_SINCE));
	uint64_t until = event_integer(event, FIELD_UNTIL);

	packed_stacks_define_module(&process->code.stacks, event_integer(event, FIELD_ID),
				    &mapping);
	if (until)
		address_space_recall(process->code.space, &mapping, since_ns,
				     trace_clock_ns(&source->clock, until));
	else
		address_space_map(process->code.space, &mapping, since_ns);
}

void provider_module_take(struct trace_state *trace, struct process *process,
			  const struct event_source *source, const struct event_view *event)
{
	if (event->layout->type == EVENT_MODULE) {
		module_take(trace, process, source, event);
		return;
	}

	const struct mapping *gone =
		packed_stacks_module(&process->code.stacks, event_integer(event, FIELD_ID));
	const struct mapping *there =
		gone ? module_map_find(&process->code.space->map, gone->start) : NULL;

	/* Another module, or a later load of this one, may already have taken its place. */
	if (there && there->module == gone->module && there->seen_ns == gone->seen_ns)
		address_space_unmap(process->code.space, there);
}

/*
 * Sets @packed to the fields of a `batch` or `stacks` @event, with its data no longer compressed.
 * That lasts until the next call. Returns false if they are damaged.
 */
static bool packed_read(struct reader *reader, const struct event_view *event,
			struct wire_packed *packed)
{
	bool is_batch = event->layout->type == EVENT_BATCH;
	uint64_t first = event_integer(event, is_batch ? FIELD_SEQUENCE : FIELD_FIRST_ID);
	uint64_t count = event_integer(event, FIELD_COUNT);

	*packed = (struct wire_packed){
		.tid = (int32_t)event_integer(event, FIELD_TID),
		.first = MIN(first, UINT32_MAX),
		.count = count,
		.begin = event_integer(event, FIELD_BEGIN),
		.data = reader->packed_data,
		.is_compressed = event_integer(event, FIELD_COMPRESSED),
	};
	if (count > (packed->is_compressed ? COLUMNS_MAX_OPS : WIRE_MAX_BATCH_OPS) ||
	    !event_bytes(event, FIELD_DATA, reader->packed_data,
			 packed->is_compressed ? WIRE_MAX_COMPRESSED_BYTES : WIRE_MAX_DATA_BYTES,
			 &packed->size))
		return false;
	if (!event_has(event, FIELD_CHECKSUM))
		return event_integer(event, FIELD_VERSION) == 1 && !packed->is_compressed;
	return event_integer(event, FIELD_CHECKSUM) ==
		       wire_packed_seal(*packed, (int32_t)event_integer(event, FIELD_PID))
			       .checksum &&
	       (!packed->is_compressed ||
		inflater_run(reader->inflater, &packed->data, &packed->size));
}

static void batch_take(struct reader *reader, struct process *process,
		       const struct event_view *event)
{
	struct batch_bytes batch = {.begin = event_integer(event, FIELD_BEGIN)};
	struct wire_packed packed;

	if (!reader->options.skims) {
		if (!packed_read(reader, event, &packed)) {
			operations_take_damaged_batch(&reader->trace, process);
			return;
		}
		batch = (struct batch_bytes){packed.begin, packed.count, packed.data, packed.size,
					     packed.is_compressed};
	}
	operations_take_batch(&reader->trace,
			      process_thread_at(process, (int32_t)event_integer(event, FIELD_TID),
						trace_clock_ns(&process->clock, batch.begin)),
			      event_integer(event, FIELD_SEQUENCE), &batch);
}

static void stacks_take(struct reader *reader, struct process *process,
			const struct event_view *event)
{
	struct wire_packed packed;

	if (!packed_read(reader, event, &packed) ||
	    !packed_stacks_define(&process->code.stacks, packed.data, packed.size, packed.first,
				  packed.count))
		process->tally.damaged_events++;
	if (!reader->options.keep_messages)
		packed_stacks_forget_resolved(&process->code.stacks);
}

void provider_packed_take(struct reader *reader, struct process *process,
			  const struct event_source *source, const struct event_view *event,
			  const bt_stream *stream)
{
	if (!process->stream) {
		process->stream = stream;
		process->clock = source->clock;
		bt_stream_get_ref(stream);
	}
	if (event->layout->type == EVENT_WATERMARK)
		operations_take_watermark(
			&reader->trace, process,
			trace_clock_ns(&source->clock, event_integer(event, FIELD_TIME)));
	else if (event->layout->type == EVENT_BATCH)
		batch_take(reader, process, event);
	else if (!reader->options.skims)
		stacks_take(reader, process, event);
}

void provider_op_take(struct trace_state *trace, struct thread *thread,
		      const struct event_source *source, const struct event_view *event,
		      struct record *record)
{
	const struct wire_op op = {
		.type = event->layout->op_type,
		.time = trace_clock_cycles(&source->clock, event->time_ns),
		.ptr = event_integer(event, FIELD_OP_PTR),
		.size = event_integer(event, FIELD_OP_SIZE),
		.detail = event_integer(event, FIELD_OP_DETAIL),
		.other = event_integer(event, FIELD_OP_OTHER),
	};

	operations_take_call(trace, thread, event->layout->form, op, record);
}
