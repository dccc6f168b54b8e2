#include "analyzer/ctf/message.h"

#include <string.h>

const bt_stream *message_stream(const bt_message *message)
{
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return bt_event_borrow_stream_const(bt_message_event_borrow_event_const(message));
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
		return bt_message_stream_beginning_borrow_stream_const(message);
	case BT_MESSAGE_TYPE_STREAM_END:
		return bt_message_stream_end_borrow_stream_const(message);
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		return bt_packet_borrow_stream_const(
			bt_message_packet_beginning_borrow_packet_const(message));
	case BT_MESSAGE_TYPE_PACKET_END:
		return bt_packet_borrow_stream_const(
			bt_message_packet_end_borrow_packet_const(message));
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		return bt_message_discarded_events_borrow_stream_const(message);
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		return bt_message_discarded_packets_borrow_stream_const(message);
	default:
		return NULL;
	}
}

const bt_clock_snapshot *message_clock_snapshot(const bt_message *message)
{
	const bt_stream *stream = message_stream(message);

	if (!stream)
		return bt_message_message_iterator_inactivity_borrow_clock_snapshot_const(message);

	const bt_stream_class *class = bt_stream_borrow_class_const(stream);
	const bt_clock_snapshot *snapshot = NULL;

	if (!bt_stream_class_borrow_default_clock_class_const(class))
		return NULL;
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return bt_message_event_borrow_default_clock_snapshot_const(message);
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
		if (bt_message_stream_beginning_borrow_default_clock_snapshot_const(
			    message, &snapshot) != BT_MESSAGE_STREAM_CLOCK_SNAPSHOT_STATE_KNOWN)
			return NULL;
		return snapshot;
	case BT_MESSAGE_TYPE_STREAM_END:
		if (bt_message_stream_end_borrow_default_clock_snapshot_const(message, &snapshot) !=
		    BT_MESSAGE_STREAM_CLOCK_SNAPSHOT_STATE_KNOWN)
			return NULL;
		return snapshot;
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		if (!bt_stream_class_packets_have_beginning_default_clock_snapshot(class))
			return NULL;
		return bt_message_packet_beginning_borrow_default_clock_snapshot_const(message);
	case BT_MESSAGE_TYPE_PACKET_END:
		if (!bt_stream_class_packets_have_end_default_clock_snapshot(class))
			return NULL;
		return bt_message_packet_end_borrow_default_clock_snapshot_const(message);
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		if (!bt_stream_class_discarded_events_have_default_clock_snapshots(class))
			return NULL;
		return bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(
			message);
	default:
		if (!bt_stream_class_discarded_packets_have_default_clock_snapshots(class))
			return NULL;
		return bt_message_discarded_packets_borrow_beginning_default_clock_snapshot_const(
			message);
	}
}

const bt_clock_snapshot *message_loss_end(const bt_message *message)
{
	if (!message_clock_snapshot(message))
		return NULL;
	if (bt_message_get_type(message) == BT_MESSAGE_TYPE_DISCARDED_EVENTS)
		return bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message);
	return bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(message);
}

bool message_loss_count(const bt_message *message, uint64_t *count)
{
	if (bt_message_get_type(message) == BT_MESSAGE_TYPE_DISCARDED_EVENTS)
		return bt_message_discarded_events_get_count(message, count) ==
		       BT_PROPERTY_AVAILABILITY_AVAILABLE;
	return bt_message_discarded_packets_get_count(message, count) ==
	       BT_PROPERTY_AVAILABILITY_AVAILABLE;
}

bool clock_snapshot_ns(const bt_clock_snapshot *snapshot, int64_t *ns)
{
	int64_t value;

	if (!snapshot)
		return false;
	if (bt_clock_snapshot_get_ns_from_origin(snapshot, &value)) {
		bt_current_thread_clear_error();
		return false;
	}
	if (value <= TIME_MIN_NS || value >= TIME_MAX_NS)
		return false;
	*ns = value;
	return true;
}

struct trace_clock stream_class_clock(const bt_stream_class *stream_class)
{
	const bt_clock_class *class =
		bt_stream_class_borrow_default_clock_class_const(stream_class);
	struct trace_clock clock = {NS_PER_S, 0};

	if (!class)
		return clock;
	clock.cycles_per_s = bt_clock_class_get_frequency(class);
	if (bt_clock_class_cycles_to_ns_from_origin(class, 0, &clock.offset_ns))
		bt_current_thread_clear_error();
	clock.offset_ns = CLAMP(clock.offset_ns, TIME_MIN_NS, TIME_MAX_NS);
	return clock;
}

const char *stream_host(const bt_stream *stream)
{
	const bt_value *name = bt_trace_borrow_environment_entry_value_by_name_const(
		bt_stream_borrow_trace_const(stream), "hostname");

	return g_intern_string(name && bt_value_is_string(name) ? bt_value_string_get(name) : "");
}

bool stream_is_kernel(const bt_stream *stream)
{
	const bt_value *domain = bt_trace_borrow_environment_entry_value_by_name_const(
		bt_stream_borrow_trace_const(stream), "domain");

	return domain && bt_value_is_string(domain) &&
	       !strcmp(bt_value_string_get(domain), "kernel");
}
