#include "plugins/mirror.h"

#include "analyzer/ctf/event_layout.h"
#include "analyzer/ctf/message.h"
#include "plugins/class_copy.h"
#include "plugins/field_copy.h"
#include "plugins/mip.h"
#include "plugins/stack_field.h"

struct mirrored_class {
	bt_event_class *class;
	bool has_stack;
};

struct mirrored_stream {
	bt_stream *stream;
	bool has_clock;
	/** A reference to the open packet, or NULL. */
	bt_packet *packet;
};

static void mirrored_stream_destroy(void *item)
{
	struct mirrored_stream *mirrored = item;

	bt_packet_put_ref(mirrored->packet);
	bt_stream_put_ref(mirrored->stream);
	g_free(mirrored);
}

static void mirrored_class_destroy(void *item)
{
	struct mirrored_class *mirrored = item;

	bt_event_class_put_ref(mirrored->class);
	g_free(mirrored);
}

void mirror_init(struct mirror *mirror, bt_self_message_iterator *iterator)
{
	GDestroyNotify class_put = (GDestroyNotify)bt_trace_class_put_ref;
	GDestroyNotify trace_put = (GDestroyNotify)bt_trace_put_ref;

	*mirror = (struct mirror){
		.iterator = iterator,
		.trace_classes = g_hash_table_new_full(NULL, NULL, class_put, class_put),
		.traces = g_hash_table_new_full(NULL, NULL, trace_put, trace_put),
		.stream_classes = g_hash_table_new(NULL, NULL),
		.field_classes = g_hash_table_new(NULL, NULL),
		.event_classes = g_hash_table_new_full(NULL, NULL, NULL, mirrored_class_destroy),
		.streams = g_hash_table_new_full(NULL, NULL, NULL, mirrored_stream_destroy),
	};
}

void mirror_deinit(struct mirror *mirror)
{
	g_hash_table_unref(mirror->streams);
	g_hash_table_unref(mirror->event_classes);
	g_hash_table_unref(mirror->field_classes);
	g_hash_table_unref(mirror->stream_classes);
	g_hash_table_unref(mirror->traces);
	g_hash_table_unref(mirror->trace_classes);
}

static struct class_copier copier_for(struct mirror *mirror, const bt_stream_class *class)
{
	return (struct class_copier){
		.target = g_hash_table_lookup(mirror->trace_classes,
					      bt_stream_class_borrow_trace_class_const(class)),
		.copies = mirror->field_classes,
		.scopes =
			{
				[BT_FIELD_PATH_SCOPE_PACKET_CONTEXT] =
					bt_stream_class_borrow_packet_context_field_class_const(
						class),
				[BT_FIELD_PATH_SCOPE_EVENT_COMMON_CONTEXT] =
					bt_stream_class_borrow_event_common_context_field_class_const(
						class),
			},
	};
}

bool mirror_fields_copy(struct mirror *mirror, bt_event_class *copy, const bt_event_class *class)
{
	struct class_copier copier =
		copier_for(mirror, bt_event_class_borrow_stream_class_const(class));
	bt_field_class *context =
		class_copy_scope(&copier, BT_FIELD_PATH_SCOPE_EVENT_SPECIFIC_CONTEXT,
				 bt_event_class_borrow_specific_context_field_class_const(class));
	bt_field_class *payload =
		class_copy_scope(&copier, BT_FIELD_PATH_SCOPE_EVENT_PAYLOAD,
				 bt_event_class_borrow_payload_field_class_const(class));
	struct event_layout layout;

	/* A field of that name stays: it is the program's own, or from an earlier run of this
	 * filter. */
	event_layout_init(&layout, class);

	bool has_stack =
		layout.has_stack && !(payload && bt_field_class_structure_borrow_member_by_name(
							 payload, STACK_FIELD_NAME));

	if (has_stack) {
		if (!payload)
			payload = object_require(bt_field_class_structure_create(copier.target));
		stack_field_class_append(copier.target, payload);
	}
	if (context)
		status_require(bt_event_class_set_specific_context_field_class(copy, context));
	if (payload)
		status_require(bt_event_class_set_payload_field_class(copy, payload));
	bt_field_class_put_ref(context);
	bt_field_class_put_ref(payload);
	return has_stack;
}

/* A live trace gains event classes as it goes. */
static const struct mirrored_class *event_class_mirror(struct mirror *mirror,
						       const bt_event_class *class)
{
	struct mirrored_class *mirrored = g_hash_table_lookup(mirror->event_classes, class);

	if (mirrored)
		return mirrored;

	bt_stream_class *parent = g_hash_table_lookup(
		mirror->stream_classes, bt_event_class_borrow_stream_class_const(class));
	bt_event_class *copy =
		object_require(bt_event_class_create_with_id(parent, bt_event_class_get_id(class)));
	bt_event_class_log_level level;

	if (bt_event_class_get_name(class))
		status_require(bt_event_class_set_name(copy, bt_event_class_get_name(class)));
	mip_event_class_identity_copy(copy, class);
	if (bt_event_class_get_emf_uri(class))
		status_require(bt_event_class_set_emf_uri(copy, bt_event_class_get_emf_uri(class)));
	if (bt_event_class_get_log_level(class, &level) == BT_PROPERTY_AVAILABILITY_AVAILABLE)
		bt_event_class_set_log_level(copy, level);
	bt_event_class_set_user_attributes(copy,
					   bt_event_class_borrow_user_attributes_const(class));
	mirrored = g_new0(struct mirrored_class, 1);
	mirrored->class = copy;
	mirrored->has_stack = mirror_fields_copy(mirror, copy, class);
	g_hash_table_insert(mirror->event_classes, (void *)class, mirrored);
	return mirrored;
}

static void stream_traits_copy(struct mirror *mirror, bt_stream_class *copy,
			       const bt_stream_class *class)
{
	const bt_clock_class *clock = bt_stream_class_borrow_default_clock_class_const(class);

	bt_stream_class_set_assigns_automatic_event_class_id(copy, BT_FALSE);
	bt_stream_class_set_assigns_automatic_stream_id(copy, BT_FALSE);
	bt_stream_class_set_user_attributes(copy,
					    bt_stream_class_borrow_user_attributes_const(class));
	if (bt_stream_class_get_name(class))
		status_require(bt_stream_class_set_name(copy, bt_stream_class_get_name(class)));
	mip_stream_class_identity_copy(copy, class);
	if (clock)
		mip_clock_set(mirror->iterator, copy, clock);
	bt_stream_class_set_supports_packets(
		copy, bt_stream_class_supports_packets(class),
		bt_stream_class_packets_have_beginning_default_clock_snapshot(class),
		bt_stream_class_packets_have_end_default_clock_snapshot(class));
	bt_stream_class_set_supports_discarded_events(
		copy, bt_stream_class_supports_discarded_events(class),
		bt_stream_class_discarded_events_have_default_clock_snapshots(class));
	bt_stream_class_set_supports_discarded_packets(
		copy, bt_stream_class_supports_discarded_packets(class),
		bt_stream_class_discarded_packets_have_default_clock_snapshots(class));
}

static void stream_class_mirror(struct mirror *mirror, const bt_stream_class *class)
{
	if (g_hash_table_contains(mirror->stream_classes, class))
		return;

	struct class_copier copier = copier_for(mirror, class);
	bt_stream_class *copy = object_require(
		bt_stream_class_create_with_id(copier.target, bt_stream_class_get_id(class)));
	bt_field_class *packet =
		class_copy_scope(&copier, BT_FIELD_PATH_SCOPE_PACKET_CONTEXT,
				 copier.scopes[BT_FIELD_PATH_SCOPE_PACKET_CONTEXT]);
	bt_field_class *context =
		class_copy_scope(&copier, BT_FIELD_PATH_SCOPE_EVENT_COMMON_CONTEXT,
				 copier.scopes[BT_FIELD_PATH_SCOPE_EVENT_COMMON_CONTEXT]);

	stream_traits_copy(mirror, copy, class);
	if (packet)
		status_require(bt_stream_class_set_packet_context_field_class(copy, packet));
	if (context)
		status_require(bt_stream_class_set_event_common_context_field_class(copy, context));
	g_hash_table_insert(mirror->stream_classes, (void *)class, copy);
	for (uint64_t i = 0; i < bt_stream_class_get_event_class_count(class); i++)
		event_class_mirror(mirror,
				   bt_stream_class_borrow_event_class_by_index_const(class, i));
	bt_field_class_put_ref(packet);
	bt_field_class_put_ref(context);
	bt_stream_class_put_ref(copy);
}

static bt_trace_class *trace_class_mirror(struct mirror *mirror, const bt_trace_class *class)
{
	bt_trace_class *copy = g_hash_table_lookup(mirror->trace_classes, class);

	if (!copy) {
		copy = object_require(bt_trace_class_create(
			bt_self_message_iterator_borrow_component(mirror->iterator)));
		bt_trace_class_set_assigns_automatic_stream_class_id(copy, BT_FALSE);
		bt_trace_class_set_user_attributes(
			copy, bt_trace_class_borrow_user_attributes_const(class));
		bt_trace_class_get_ref(class);
		g_hash_table_insert(mirror->trace_classes, (void *)class, copy);
	}
	for (uint64_t i = 0; i < bt_trace_class_get_stream_class_count(class); i++)
		stream_class_mirror(mirror,
				    bt_trace_class_borrow_stream_class_by_index_const(class, i));
	return copy;
}

static bt_trace *trace_copy(bt_trace_class *class, const bt_trace *trace)
{
	bt_trace *copy = object_require(bt_trace_create(class));

	if (bt_trace_get_name(trace))
		status_require(bt_trace_set_name(copy, bt_trace_get_name(trace)));
	mip_trace_identity_copy(copy, trace);
	bt_trace_set_user_attributes(copy, bt_trace_borrow_user_attributes_const(trace));
	for (uint64_t i = 0; i < bt_trace_get_environment_entry_count(trace); i++) {
		const char *name;
		const bt_value *value;

		bt_trace_borrow_environment_entry_by_index_const(trace, i, &name, &value);
		if (bt_value_is_string(value))
			status_require(bt_trace_set_environment_entry_string(
				copy, name, bt_value_string_get(value)));
		else
			status_require(bt_trace_set_environment_entry_integer(
				copy, name, bt_value_integer_signed_get(value)));
	}
	return copy;
}

static void stream_copy(struct mirror *mirror, bt_trace *trace, const bt_stream *stream)
{
	const bt_stream_class *class = bt_stream_borrow_class_const(stream);
	bt_stream *copy = object_require(
		bt_stream_create_with_id(g_hash_table_lookup(mirror->stream_classes, class), trace,
					 bt_stream_get_id(stream)));
	struct mirrored_stream mirrored = {
		.stream = copy,
		.has_clock = bt_stream_class_borrow_default_clock_class_const(class),
	};

	if (bt_stream_get_name(stream))
		status_require(bt_stream_set_name(copy, bt_stream_get_name(stream)));
	bt_stream_set_user_attributes(copy, bt_stream_borrow_user_attributes_const(stream));
	g_hash_table_insert(mirror->streams, (void *)stream,
			    g_memdup2(&mirrored, sizeof(mirrored)));
}

/* Copies all that its trace has by now, since a sink may list it when the first stream begins. */
static struct mirrored_stream *stream_mirror(struct mirror *mirror, const bt_stream *stream)
{
	struct mirrored_stream *mirrored = g_hash_table_lookup(mirror->streams, stream);

	if (mirrored)
		return mirrored;

	const bt_trace *trace = bt_stream_borrow_trace_const(stream);
	bt_trace_class *class = trace_class_mirror(mirror, bt_trace_borrow_class_const(trace));
	bt_trace *copy = g_hash_table_lookup(mirror->traces, trace);

	if (!copy) {
		copy = trace_copy(class, trace);
		bt_trace_get_ref(trace);
		g_hash_table_insert(mirror->traces, (void *)trace, copy);
	}
	for (uint64_t i = 0; i < bt_trace_get_stream_count(trace); i++)
		if (!g_hash_table_contains(mirror->streams,
					   bt_trace_borrow_stream_by_index_const(trace, i)))
			stream_copy(mirror, copy, bt_trace_borrow_stream_by_index_const(trace, i));
	return g_hash_table_lookup(mirror->streams, stream);
}

bt_trace *mirror_trace(struct mirror *mirror, const bt_stream *stream)
{
	return bt_stream_borrow_trace(stream_mirror(mirror, stream)->stream);
}

static bt_message *event_create(bt_self_message_iterator *self, const bt_event_class *class,
				const struct mirrored_stream *to, const bt_message *original)
{
	if (!to->has_clock)
		return to->packet ? bt_message_event_create_with_packet(self, class, to->packet)
				  : bt_message_event_create(self, class, to->stream);

	uint64_t cycles = bt_clock_snapshot_get_value(
		bt_message_event_borrow_default_clock_snapshot_const(original));

	if (to->packet)
		return bt_message_event_create_with_packet_and_default_clock_snapshot(
			self, class, to->packet, cycles);
	return bt_message_event_create_with_default_clock_snapshot(self, class, to->stream, cycles);
}

bt_field *mirror_values_copy(bt_event *copy, const bt_event *event, bool has_stack)
{
	bt_field *payload = bt_event_borrow_payload_field(copy);

	structure_copy_values(bt_event_borrow_specific_context_field(copy),
			      bt_event_borrow_specific_context_field_const(event));
	structure_copy_values(payload, bt_event_borrow_payload_field_const(event));
	if (!has_stack)
		return NULL;
	return bt_field_structure_borrow_member_field_by_index(
		payload,
		bt_field_class_structure_get_member_count(bt_field_borrow_class_const(payload)) -
			1);
}

bt_message *mirror_event(struct mirror *mirror, const bt_message *message, bt_field **stack)
{
	const bt_event *event = bt_message_event_borrow_event_const(message);
	const struct mirrored_stream *stream =
		stream_mirror(mirror, bt_event_borrow_stream_const(event));
	const struct mirrored_class *class =
		event_class_mirror(mirror, bt_event_borrow_class_const(event));
	bt_message *result =
		object_require(event_create(mirror->iterator, class->class, stream, message));
	bt_event *copy = bt_message_event_borrow_event(result);

	structure_copy_values(bt_event_borrow_common_context_field(copy),
			      bt_event_borrow_common_context_field_const(event));
	*stack = mirror_values_copy(copy, event, class->has_stack);
	return result;
}

static bt_message *stream_bound_copy(bt_self_message_iterator *self, const bt_message *message,
				     bt_stream *stream)
{
	const bt_clock_snapshot *time = message_clock_snapshot(message);
	bool is_end = bt_message_get_type(message) == BT_MESSAGE_TYPE_STREAM_END;
	bt_message *copy =
		object_require(is_end ? bt_message_stream_end_create(self, stream)
				      : bt_message_stream_beginning_create(self, stream));

	if (time && is_end)
		bt_message_stream_end_set_default_clock_snapshot(copy,
								 bt_clock_snapshot_get_value(time));
	else if (time)
		bt_message_stream_beginning_set_default_clock_snapshot(
			copy, bt_clock_snapshot_get_value(time));
	return copy;
}

static bt_message *packet_begin(bt_self_message_iterator *self, const bt_message *message,
				struct mirrored_stream *to)
{
	const bt_clock_snapshot *time = message_clock_snapshot(message);

	bt_packet_put_ref(to->packet);
	to->packet = object_require(bt_packet_create(to->stream));
	structure_copy_values(bt_packet_borrow_context_field(to->packet),
			      bt_packet_borrow_context_field_const(
				      bt_message_packet_beginning_borrow_packet_const(message)));
	if (!time)
		return bt_message_packet_beginning_create(self, to->packet);
	return bt_message_packet_beginning_create_with_default_clock_snapshot(
		self, to->packet, bt_clock_snapshot_get_value(time));
}

static bt_message *packet_end(bt_self_message_iterator *self, const bt_message *message,
			      struct mirrored_stream *to)
{
	const bt_clock_snapshot *time = message_clock_snapshot(message);
	bt_message *copy = time ? bt_message_packet_end_create_with_default_clock_snapshot(
					  self, to->packet, bt_clock_snapshot_get_value(time))
				: bt_message_packet_end_create(self, to->packet);

	g_clear_pointer(&to->packet, bt_packet_put_ref);
	return copy;
}

static bt_message *loss_copy(bt_self_message_iterator *self, const bt_message *message,
			     bt_stream *stream)
{
	bool is_events = bt_message_get_type(message) == BT_MESSAGE_TYPE_DISCARDED_EVENTS;
	const bt_clock_snapshot *begin = message_clock_snapshot(message);
	bt_message *copy;
	uint64_t count;

	if (begin)
		copy = (is_events
				? bt_message_discarded_events_create_with_default_clock_snapshots
				: bt_message_discarded_packets_create_with_default_clock_snapshots)(
			self, stream, bt_clock_snapshot_get_value(begin),
			bt_clock_snapshot_get_value(message_loss_end(message)));
	else
		copy = (is_events ? bt_message_discarded_events_create
				  : bt_message_discarded_packets_create)(self, stream);
	if (message_loss_count(message, &count))
		(is_events ? bt_message_discarded_events_set_count
			   : bt_message_discarded_packets_set_count)(object_require(copy), count);
	return copy;
}

const bt_message *mirror_message(struct mirror *mirror, const bt_message *message)
{
	const bt_stream *stream = message_stream(message);

	if (!stream) {
		bt_message_get_ref(message);
		return message;
	}

	struct mirrored_stream *to = stream_mirror(mirror, stream);

	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
	case BT_MESSAGE_TYPE_STREAM_END:
		return stream_bound_copy(mirror->iterator, message, to->stream);
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		return object_require(packet_begin(mirror->iterator, message, to));
	case BT_MESSAGE_TYPE_PACKET_END:
		return object_require(packet_end(mirror->iterator, message, to));
	default:
		return object_require(loss_copy(mirror->iterator, message, to->stream));
	}
}
