#include "plugins/expander.h"

#include "analyzer/ctf/event_layout.h"
#include "analyzer/ctf/message.h"
#include "analyzer/trace/op_event.h"

#include "plugins/class_copy.h"
#include "plugins/mip.h"
#include "plugins/stack_field.h"

/* Some megabytes, once they are written. */
#define EVENTS_PER_PACKET 4096

struct expansion {
	/** A reference, which keeps the classes too. */
	bt_stream *stream;
	bt_event_class *classes[WIRE_OP_COUNT];
	/** A reference to the open packet, or NULL. */
	bt_packet *packet;
	unsigned packet_events;
	bool has_clock;
	struct trace_clock clock;
	bool has_pid_ns;
};

struct moved_class {
	bt_event_class *class;
	bool has_stack;
};

/** Fills the members of a structure in their order. */
struct member_cursor {
	bt_field *structure;
	uint64_t next;
};

static void expansion_destroy(void *item)
{
	struct expansion *expansion = item;

	bt_packet_put_ref(expansion->packet);
	bt_stream_put_ref(expansion->stream);
	g_free(expansion);
}

void expander_init(struct expander *expander, struct mirror *mirror)
{
	expander->mirror = mirror;
	expander->expansions = g_hash_table_new(NULL, NULL);
	expander->ordered = g_ptr_array_new_with_free_func(expansion_destroy);
	expander->moved_classes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void expander_deinit(struct expander *expander)
{
	g_hash_table_unref(expander->expansions);
	g_ptr_array_unref(expander->ordered);
	g_hash_table_unref(expander->moved_classes);
}

static bt_field_class *integer_class(bt_trace_class *owner, enum op_notation notation,
				     uint64_t bits)
{
	bt_field_class *class = object_require(
		notation == OP_SIGNED ? bt_field_class_integer_signed_create(owner)
				      : bt_field_class_integer_unsigned_create(owner));

	bt_field_class_integer_set_field_value_range(class, bits);
	if (notation == OP_HEXADECIMAL)
		bt_field_class_integer_set_preferred_display_base(
			class, BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL);
	return class;
}

static void frames_class_append(bt_trace_class *owner, bt_field_class *payload)
{
	bt_field_class *address = integer_class(owner, OP_HEXADECIMAL, 64);

	structure_take_member(
		payload, "frames",
		bt_field_class_array_static_create(owner, address, WIRE_PER_CALL_DEPTH));
	bt_field_class_put_ref(address);
	structure_take_member(payload, "depth", integer_class(owner, OP_DECIMAL, 8));
	structure_take_member(payload, "truncated", integer_class(owner, OP_DECIMAL, 8));
	structure_take_member(payload, "stop", integer_class(owner, OP_DECIMAL, 8));
	stack_field_class_append(owner, payload);
}

/* Returns a class that @parent owns. Takes over @payload, which may be NULL. */
static bt_event_class *event_class_add(bt_stream_class *parent, const char *name,
				       bt_field_class *payload)
{
	bt_event_class *class = object_require(bt_event_class_create(parent));

	status_require(bt_event_class_set_name(class, name));
	if (payload)
		status_require(bt_event_class_set_payload_field_class(class, payload));
	bt_field_class_put_ref(payload);
	bt_event_class_put_ref(class);
	return class;
}

static void op_class_add(bt_stream_class *parent, const struct op_event *op)
{
	bt_trace_class *owner = bt_stream_class_borrow_trace_class(parent);
	bt_field_class *payload = object_require(bt_field_class_structure_create(owner));
	g_autofree char *name = g_strconcat("ustack:", op->name, NULL);

	for (const struct op_field *field = op->fields; field->name; field++)
		structure_take_member(payload, field->name,
				      integer_class(owner, field->notation, 64));
	if (op->has_frames)
		frames_class_append(owner, payload);
	event_class_add(parent, name, payload);
}

static bt_stream_class *stream_class_add(bt_self_message_iterator *self, bt_trace_class *owner,
					 const bt_stream_class *carrier, bool has_pid_ns)
{
	bt_stream_class *class =
		object_require(bt_stream_class_create_with_id(owner, EXPANDED_STREAM_CLASS_ID));
	bt_field_class *context = object_require(bt_field_class_structure_create(owner));
	const bt_clock_class *clock = bt_stream_class_borrow_default_clock_class_const(carrier);

	structure_take_member(context, "vpid", integer_class(owner, OP_SIGNED, 32));
	structure_take_member(context, "vtid", integer_class(owner, OP_SIGNED, 32));
	structure_take_member(context, "ip", integer_class(owner, OP_HEXADECIMAL, 64));
	if (has_pid_ns)
		structure_take_member(context, "pid_ns", integer_class(owner, OP_DECIMAL, 64));
	if (clock)
		mip_clock_set(self, class, clock);
	/* Else sink.ctf.fs writes packets without times, on which Babeltrace 2.1 aborts. */
	bt_stream_class_set_supports_packets(class, BT_TRUE, clock != NULL, clock != NULL);
	status_require(bt_stream_class_set_event_common_context_field_class(class, context));
	for (int type = 0; type < WIRE_OP_COUNT; type++)
		op_class_add(class, &op_events[type]);
	bt_field_class_put_ref(context);
	bt_stream_class_put_ref(class);
	return class;
}

static struct expansion *expansion_find(struct expander *expander, const bt_stream *carrier,
					bool has_pid_ns, GPtrArray *output)
{
	bt_trace *trace = mirror_trace(expander->mirror, carrier);
	struct expansion *expansion = g_hash_table_lookup(expander->expansions, trace);

	if (expansion)
		return expansion;

	bt_trace_class *owner = bt_trace_borrow_class(trace);
	bt_stream_class *class =
		bt_trace_class_borrow_stream_class_by_id(owner, EXPANDED_STREAM_CLASS_ID)
			?: stream_class_add(expander->mirror->iterator, owner,
					    bt_stream_borrow_class_const(carrier), has_pid_ns);

	expansion = g_new0(struct expansion, 1);
	expansion->stream = object_require(bt_stream_create(class, trace));
	expansion->has_clock = bt_stream_class_borrow_default_clock_class(class);
	expansion->clock = stream_class_clock(class);
	expansion->has_pid_ns = bt_field_class_structure_borrow_member_by_name(
		bt_stream_class_borrow_event_common_context_field_class(class), "pid_ns");
	for (int type = 0; type < WIRE_OP_COUNT; type++)
		expansion->classes[type] = bt_stream_class_borrow_event_class_by_index(class, type);
	status_require(bt_stream_set_name(expansion->stream, "ustack-expanded"));
	g_hash_table_insert(expander->expansions, trace, expansion);
	g_ptr_array_add(expander->ordered, expansion);
	g_ptr_array_add(output, object_require(bt_message_stream_beginning_create(
					expander->mirror->iterator, expansion->stream)));
	return expansion;
}

static bt_field *member_next(struct member_cursor *cursor)
{
	return bt_field_structure_borrow_member_field_by_index(cursor->structure, cursor->next++);
}

static void frames_write(struct member_cursor *payload, const uint64_t *addresses, size_t count,
			 enum wire_stop stop)
{
	bt_field *frames = member_next(payload);

	if (count > WIRE_PER_CALL_DEPTH) {
		count = WIRE_PER_CALL_DEPTH;
		stop = WIRE_STOP_DEPTH;
	}
	for (size_t i = 0; i < WIRE_PER_CALL_DEPTH; i++)
		bt_field_integer_unsigned_set_value(
			bt_field_array_borrow_element_field_by_index(frames, i),
			i < count ? addresses[i] : 0);
	bt_field_integer_unsigned_set_value(member_next(payload), count);
	bt_field_integer_unsigned_set_value(member_next(payload), stop != WIRE_STOP_WHOLE);
	bt_field_integer_unsigned_set_value(member_next(payload), stop);
}

static void packet_begin(struct expander *expander, struct expansion *expansion, int64_t time_ns,
			 GPtrArray *output)
{
	bt_self_message_iterator *self = expander->mirror->iterator;
	bt_packet *packet = object_require(bt_packet_create(expansion->stream));
	bt_message *message =
		expansion->has_clock
			? bt_message_packet_beginning_create_with_default_clock_snapshot(
				  self, packet, trace_clock_cycles(&expansion->clock, time_ns))
			: bt_message_packet_beginning_create(self, packet);

	g_ptr_array_add(output, object_require(message));
	expansion->packet = packet;
	expansion->packet_events = 0;
}

static void packet_end(struct expander *expander, struct expansion *expansion, int64_t time_ns,
		       GPtrArray *output)
{
	bt_self_message_iterator *self = expander->mirror->iterator;
	bt_packet *packet = g_steal_pointer(&expansion->packet);
	bt_message *message =
		expansion->has_clock
			? bt_message_packet_end_create_with_default_clock_snapshot(
				  self, packet, trace_clock_cycles(&expansion->clock, time_ns))
			: bt_message_packet_end_create(self, packet);

	g_ptr_array_add(output, object_require(message));
	bt_packet_put_ref(packet);
}

static bt_message *message_create(struct expander *expander, struct expansion *expansion,
				  const bt_event_class *class, const struct record *record,
				  GPtrArray *output)
{
	bt_self_message_iterator *self = expander->mirror->iterator;

	if (expansion->packet_events == EVENTS_PER_PACKET)
		packet_end(expander, expansion, record->time_ns, output);
	if (!expansion->packet)
		packet_begin(expander, expansion, record->time_ns, output);
	expansion->packet_events++;
	if (!expansion->has_clock)
		return bt_message_event_create_with_packet(self, class, expansion->packet);
	return bt_message_event_create_with_packet_and_default_clock_snapshot(
		self, class, expansion->packet,
		trace_clock_cycles(&expansion->clock, record->time_ns));
}

/* Adds an event with the time, process and thread of @record to @output. */
static bt_event *event_add(struct expander *expander, struct expansion *expansion,
			   const bt_event_class *class, const struct record *record, uint64_t ip,
			   GPtrArray *output)
{
	const struct trace_process *process = record->process;
	bt_message *message =
		object_require(message_create(expander, expansion, class, record, output));
	bt_event *event = bt_message_event_borrow_event(message);
	struct member_cursor context = {.structure = bt_event_borrow_common_context_field(event)};

	g_ptr_array_add(output, message);
	bt_field_integer_signed_set_value(member_next(&context), process ? process->pid : 0);
	bt_field_integer_signed_set_value(member_next(&context),
					  record->thread ? record->thread->tid : 0);
	bt_field_integer_unsigned_set_value(member_next(&context), ip);
	if (expansion->has_pid_ns)
		bt_field_integer_unsigned_set_value(member_next(&context),
						    process ? process->pid_ns : 0);
	return event;
}

bt_field *expander_add(struct expander *expander, const struct record *record,
		       const struct stack_table *stacks, GPtrArray *output)
{
	struct expansion *expansion = expansion_find(expander, reader_packed_stream(record),
						     record->process->pid_ns, output);
	const struct op_event *op = &op_events[record->op.type];
	uint64_t addresses[WIRE_PER_CALL_DEPTH + 1];
	size_t count = reader_packed_addresses(record, addresses, G_N_ELEMENTS(addresses));
	bt_event *event = event_add(expander, expansion, expansion->classes[record->op.type],
				    record, count ? addresses[0] : 0, output);
	struct member_cursor payload = {.structure = bt_event_borrow_payload_field(event)};

	for (const struct op_field *field = op->fields; field->name; field++) {
		uint64_t value = op_member_value(&record->op, field->member);

		if (field->notation == OP_SIGNED)
			bt_field_integer_signed_set_value(member_next(&payload), (int64_t)value);
		else
			bt_field_integer_unsigned_set_value(member_next(&payload), value);
	}
	if (!op->has_frames)
		return NULL;
	frames_write(&payload, addresses, count, stack_table_stop(stacks, record->stack));
	return member_next(&payload);
}

bt_field *expander_move(struct expander *expander, const struct record *record, GPtrArray *output)
{
	const bt_event *event = bt_message_event_borrow_event_const(record->message);
	const bt_event_class *class = bt_event_borrow_class_const(event);
	struct expansion *expansion = expansion_find(expander, bt_event_borrow_stream_const(event),
						     record->process->pid_ns, output);
	struct moved_class *moved = g_hash_table_lookup(expander->moved_classes, class);

	if (!moved) {
		moved = g_new(struct moved_class, 1);
		moved->class = event_class_add(bt_stream_borrow_class(expansion->stream),
					       bt_event_class_get_name(class), NULL);
		moved->has_stack = mirror_fields_copy(expander->mirror, moved->class, class);
		g_hash_table_insert(expander->moved_classes, (void *)class, moved);
	}
	return mirror_values_copy(event_add(expander, expansion, moved->class, record, 0, output),
				  event, moved->has_stack);
}

void expander_add_gaps(struct expander *expander, const bt_stream *carrier,
		       const struct warning_list *gaps, int64_t time_ns, GPtrArray *output)
{
	const bt_trace_class *input =
		bt_trace_borrow_class_const(bt_stream_borrow_trace_const(carrier));

	/* A trace that has been through the filter has its notices, and that stream's id is taken.
	 */
	if (!gaps->items->len ||
	    bt_trace_class_borrow_stream_class_by_id_const(input, EXPANDED_STREAM_CLASS_ID))
		return;

	struct expansion *expansion = expansion_find(expander, carrier, false, output);
	bt_stream_class *parent = bt_stream_borrow_class(expansion->stream);
	bt_trace_class *owner = bt_stream_class_borrow_trace_class(parent);
	bt_field_class *fields = object_require(bt_field_class_structure_create(owner));

	structure_take_member(fields, "kind", bt_field_class_string_create(owner));
	structure_take_member(fields, "lossy", integer_class(owner, OP_DECIMAL, 8));
	structure_take_member(fields, "message", bt_field_class_string_create(owner));

	const bt_event_class *class = event_class_add(parent, "ustack:notice", fields);

	for (guint i = 0; i < gaps->items->len; i++) {
		const struct warning *gap = warning_list_at(gaps, i);
		bt_event *event = event_add(expander, expansion, class,
					    &(struct record){.time_ns = time_ns}, 0, output);
		struct member_cursor payload = {.structure = bt_event_borrow_payload_field(event)};

		status_require(bt_field_string_set_value(member_next(&payload), gap->kind));
		bt_field_integer_unsigned_set_value(member_next(&payload), true);
		status_require(bt_field_string_set_value(member_next(&payload), gap->message));
	}
}

void expander_finish(struct expander *expander, int64_t time_ns, GPtrArray *output)
{
	for (guint i = 0; i < expander->ordered->len; i++) {
		struct expansion *expansion = expander->ordered->pdata[i];

		packet_end(expander, expansion, time_ns, output);
		g_ptr_array_add(output, object_require(bt_message_stream_end_create(
						expander->mirror->iterator, expansion->stream)));
	}
}
