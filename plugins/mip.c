#include "plugins/mip.h"

#include <string.h>

#include "plugins/require.h"

static void trace_uuid_copy(bt_trace *copy, const bt_trace *trace)
{
	if (bt_trace_get_uuid(trace))
		bt_trace_set_uuid(copy, bt_trace_get_uuid(trace));
}

/* A clock class belongs to no trace class, so it can be shared. */
static void clock_share(bt_stream_class *class, const bt_clock_class *clock)
{
	status_require(bt_stream_class_set_default_clock_class(class, (bt_clock_class *)clock));
}

#ifdef HAVE_MIP_1

static bool is_mip_0(const bt_trace_class *class)
{
	return bt_trace_class_get_graph_mip_version(class) == 0;
}

bt_field_class *mip_array_class_create(bt_trace_class *target, bt_field_class *element)
{
	if (is_mip_0(target))
		return bt_field_class_array_dynamic_create(target, element, NULL);
	return bt_field_class_array_dynamic_without_length_field_location_create(target, element);
}

/* A location is a list of names, which lead to the same field in the copy. */
static const bt_field_location *location_borrow(const bt_field_class *class)
{
	bt_field_class_type type = bt_field_class_get_type(class);

	if (type == BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY_WITH_LENGTH_FIELD)
		return bt_field_class_array_dynamic_with_length_field_borrow_length_field_location_const(
			class);
	if (type == BT_FIELD_CLASS_TYPE_DYNAMIC_BLOB_WITH_LENGTH_FIELD)
		return bt_field_class_blob_dynamic_with_length_field_borrow_length_field_location_const(
			class);
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_OPTION_WITH_SELECTOR_FIELD))
		return bt_field_class_option_with_selector_field_borrow_selector_field_location_const(
			class);
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_VARIANT_WITH_SELECTOR_FIELD))
		return bt_field_class_variant_with_selector_field_borrow_selector_field_location_const(
			class);
	return NULL;
}

static bt_field_class *class_create(bt_trace_class *target, const bt_field_class *class,
				    bt_field_class *content)
{
	const bt_field_location *location = location_borrow(class);

	switch (bt_field_class_get_type(class)) {
	case BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY_WITHOUT_LENGTH_FIELD:
		return mip_array_class_create(target, content);
	case BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY_WITH_LENGTH_FIELD:
		return bt_field_class_array_dynamic_with_length_field_location_create(
			target, content, location);
	case BT_FIELD_CLASS_TYPE_STATIC_BLOB:
		return bt_field_class_blob_static_create(
			target, bt_field_class_blob_static_get_length(class));
	case BT_FIELD_CLASS_TYPE_DYNAMIC_BLOB_WITHOUT_LENGTH_FIELD:
		return bt_field_class_blob_dynamic_without_length_field_location_create(target);
	case BT_FIELD_CLASS_TYPE_DYNAMIC_BLOB_WITH_LENGTH_FIELD:
		return bt_field_class_blob_dynamic_with_length_field_location_create(target,
										     location);
	case BT_FIELD_CLASS_TYPE_OPTION_WITHOUT_SELECTOR_FIELD:
		return bt_field_class_option_without_selector_field_location_create(target,
										    content);
	case BT_FIELD_CLASS_TYPE_OPTION_WITH_BOOL_SELECTOR_FIELD:
		return bt_field_class_option_with_selector_field_location_bool_create(
			target, content, location);
	case BT_FIELD_CLASS_TYPE_OPTION_WITH_UNSIGNED_INTEGER_SELECTOR_FIELD:
		return bt_field_class_option_with_selector_field_location_integer_unsigned_create(
			target, content, location,
			bt_field_class_option_with_selector_field_integer_unsigned_borrow_selector_ranges_const(
				class));
	case BT_FIELD_CLASS_TYPE_OPTION_WITH_SIGNED_INTEGER_SELECTOR_FIELD:
		return bt_field_class_option_with_selector_field_location_integer_signed_create(
			target, content, location,
			bt_field_class_option_with_selector_field_integer_signed_borrow_selector_ranges_const(
				class));
	case BT_FIELD_CLASS_TYPE_VARIANT_WITH_UNSIGNED_INTEGER_SELECTOR_FIELD:
		return bt_field_class_variant_with_selector_field_location_integer_unsigned_create(
			target, location);
	case BT_FIELD_CLASS_TYPE_VARIANT_WITH_SIGNED_INTEGER_SELECTOR_FIELD:
		return bt_field_class_variant_with_selector_field_location_integer_signed_create(
			target, location);
	default:
		return bt_field_class_variant_without_selector_field_location_create(target);
	}
}

bt_field_class *mip_1_class_create_like(bt_trace_class *target, const bt_field_class *class,
					bt_field_class *content)
{
	return is_mip_0(target) ? NULL : object_require(class_create(target, class, content));
}

static void flags_copy(bt_field_class *copy, const bt_field_class *class)
{
	for (uint64_t i = 0; i < bt_field_class_bit_array_get_flag_count(class); i++) {
		const bt_field_class_bit_array_flag *flag =
			bt_field_class_bit_array_borrow_flag_by_index_const(class, i);

		status_require(bt_field_class_bit_array_add_flag(
			copy, bt_field_class_bit_array_flag_get_label(flag),
			bt_field_class_bit_array_flag_borrow_index_ranges_const(flag)));
	}
}

void mip_1_class_traits_copy(bt_field_class *copy, const bt_field_class *class)
{
	bt_field_class_type type = bt_field_class_get_type(class);

	if (bt_field_class_get_graph_mip_version(class) == 0)
		return;
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER))
		bt_field_class_integer_set_field_value_hints(
			copy, bt_field_class_integer_get_field_value_hints(class));
	else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_BLOB))
		status_require(bt_field_class_blob_set_media_type(
			copy, bt_field_class_blob_get_media_type(class)));
	else if (type == BT_FIELD_CLASS_TYPE_BIT_ARRAY)
		flags_copy(copy, class);
}

bool mip_1_blob_copy(bt_field *to, const bt_field *from)
{
	bt_field_class_type type = bt_field_get_class_type(from);

	if (!bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_BLOB))
		return false;

	uint64_t length = bt_field_blob_get_length(from);

	if (type != BT_FIELD_CLASS_TYPE_STATIC_BLOB)
		status_require(bt_field_blob_dynamic_set_length(to, length));
	if (length)
		memcpy(bt_field_blob_get_data(to), bt_field_blob_get_data_const(from), length);
	return true;
}

static bool clock_is_in_use(const bt_trace_class *owner, const bt_clock_class *clock)
{
	for (uint64_t i = 0; i < bt_trace_class_get_stream_class_count(owner); i++)
		if (clock == bt_stream_class_borrow_default_clock_class_const(
				     bt_trace_class_borrow_stream_class_by_index_const(owner, i)))
			return true;
	return false;
}

/*
 * In CTF 2, sink.ctf.fs of Babeltrace 2.1.1 declares a clock again for each stream class that uses
 * it, with its name as the ID, and no reader takes such a trace. For a clock without a name it
 * makes up an ID. Times of different clocks can be compared as long as they count from the epoch.
 */
void mip_clock_set(bt_self_message_iterator *self, bt_stream_class *class,
		   const bt_clock_class *clock)
{
	const bt_trace_class *owner = bt_stream_class_borrow_trace_class_const(class);

	if (is_mip_0(owner) || !bt_clock_class_origin_is_unix_epoch(clock) ||
	    !clock_is_in_use(owner, clock)) {
		clock_share(class, clock);
		return;
	}

	bt_clock_class *twin = object_require(
		bt_clock_class_create(bt_self_message_iterator_borrow_component(self)));
	int64_t seconds;
	uint64_t cycles;

	bt_clock_class_get_offset(clock, &seconds, &cycles);
	bt_clock_class_set_frequency(twin, bt_clock_class_get_frequency(clock));
	bt_clock_class_set_offset(twin, seconds, cycles);
	bt_clock_class_set_origin_unix_epoch(twin);
	clock_share(class, twin);
	bt_clock_class_put_ref(twin);
}

#define IDENTITY_COPY(kind, copy, original)                                        \
	do {                                                                       \
		const char *namespace = kind##_get_namespace(original);            \
		const char *uid = kind##_get_uid(original);                        \
                                                                                   \
		status_require(namespace &&kind##_set_namespace(copy, namespace)); \
		status_require(uid &&kind##_set_uid(copy, uid));                   \
	} while (0)

void mip_trace_identity_copy(bt_trace *copy, const bt_trace *trace)
{
	if (is_mip_0(bt_trace_borrow_class_const(trace)))
		trace_uuid_copy(copy, trace);
	else
		IDENTITY_COPY(bt_trace, copy, trace);
}

void mip_stream_class_identity_copy(bt_stream_class *copy, const bt_stream_class *class)
{
	if (!is_mip_0(bt_stream_class_borrow_trace_class_const(class)))
		IDENTITY_COPY(bt_stream_class, copy, class);
}

void mip_event_class_identity_copy(bt_event_class *copy, const bt_event_class *class)
{
	if (!is_mip_0(bt_stream_class_borrow_trace_class_const(
		    bt_event_class_borrow_stream_class_const(class))))
		IDENTITY_COPY(bt_event_class, copy, class);
}

#else

bt_field_class *mip_array_class_create(bt_trace_class *target, bt_field_class *element)
{
	return bt_field_class_array_dynamic_create(target, element, NULL);
}

bt_field_class *mip_1_class_create_like(G_GNUC_UNUSED bt_trace_class *target,
					G_GNUC_UNUSED const bt_field_class *class,
					G_GNUC_UNUSED bt_field_class *content)
{
	return NULL;
}

void mip_1_class_traits_copy(G_GNUC_UNUSED bt_field_class *copy,
			     G_GNUC_UNUSED const bt_field_class *class)
{
}

bool mip_1_blob_copy(G_GNUC_UNUSED bt_field *to, G_GNUC_UNUSED const bt_field *from)
{
	return false;
}

void mip_clock_set(G_GNUC_UNUSED bt_self_message_iterator *self, bt_stream_class *class,
		   const bt_clock_class *clock)
{
	clock_share(class, clock);
}

void mip_trace_identity_copy(bt_trace *copy, const bt_trace *trace)
{
	trace_uuid_copy(copy, trace);
}

void mip_stream_class_identity_copy(G_GNUC_UNUSED bt_stream_class *copy,
				    G_GNUC_UNUSED const bt_stream_class *class)
{
}

void mip_event_class_identity_copy(G_GNUC_UNUSED bt_event_class *copy,
				   G_GNUC_UNUSED const bt_event_class *class)
{
}

#endif
