#include "analyzer/ctf/event_layout.h"

#include <string.h>

#include "analyzer/ctf/message.h"
#include "analyzer/trace/op_event.h"

#define MAX_BUILD_ID_BYTES 256

static const char *const field_names[EVENT_FIELD_COUNT] = {
	[CONTEXT_PID] = "vpid",
	[CONTEXT_TID] = "vtid",
	[CONTEXT_PID_NS] = "pid_ns",
	[CONTEXT_IP] = "ip",
	[CONTEXT_PROCNAME] = "procname",
	[CONTEXT_CALLSTACK_KERNEL] = "callstack_kernel",
	[CONTEXT_CALLSTACK_USER] = "callstack_user",
	[FIELD_AT] = "at",
	[FIELD_BADDR] = "baddr",
	[FIELD_BEGIN] = "begin",
	[FIELD_BIAS] = "bias",
	[FIELD_BUILD_ID] = "build_id",
	[FIELD_BYTES] = "bytes",
	[FIELD_CHECKSUM] = "checksum",
	[FIELD_CHILD_PID] = "child_pid",
	[FIELD_COLLECTED] = "collected",
	[FIELD_COMPRESSED] = "compressed",
	[FIELD_COUNT] = "count",
	[FIELD_CRC] = "crc",
	[FIELD_DATA] = "data",
	[FIELD_DEPTH] = "depth",
	[FIELD_EMITTED] = "emitted",
	[FIELD_END] = "end",
	[FIELD_FILE_BYTES] = "file_bytes",
	[FIELD_FILE_MTIME_NS] = "file_mtime_ns",
	[FIELD_FILENAME] = "filename",
	[FIELD_FIRST_ID] = "first_id",
	[FIELD_FORKED] = "forked",
	[FIELD_FRAMES] = "frames",
	[FIELD_HAS_BUILD_ID] = "has_build_id",
	[FIELD_HAS_DEBUG_LINK] = "has_debug_link",
	[FIELD_ID] = "id",
	[FIELD_INSTANCE] = "instance",
	[FIELD_KIND] = "kind",
	[FIELD_LATE] = "late",
	[FIELD_LOSSY] = "lossy",
	[FIELD_MEMSZ] = "memsz",
	[FIELD_MESSAGE] = "message",
	[FIELD_NAME] = "name",
	[FIELD_NEXT_TID] = "next_tid",
	[FIELD_PARENT_PID] = "parent_pid",
	[FIELD_PATH] = "path",
	[FIELD_PAUSES] = "pauses",
	[FIELD_PID] = "pid",
	[FIELD_PID_NS] = "pid_ns",
	[FIELD_PROCNAME] = "procname",
	[FIELD_REASON] = "reason",
	[FIELD_SAMPLE_BYTES] = "sample_bytes",
	[FIELD_SEQUENCE] = "sequence",
	[FIELD_SERIAL] = "serial",
	[FIELD_SINCE] = "since",
	[FIELD_STACK] = "stack",
	[FIELD_START] = "start",
	[FIELD_STATUS] = "status",
	[FIELD_STOP] = "stop",
	[FIELD_THREAD] = "thread",
	[FIELD_TID] = "tid",
	[FIELD_TIME] = "time",
	[FIELD_TRUNCATED] = "truncated",
	[FIELD_UNTIL] = "until",
	[FIELD_VERSION] = "version",
};

static const struct {
	const char *name;
	enum event_type type;
} known_events[] = {
	{"ustack:replay", EVENT_REPLAY},
	{"ustack:process", EVENT_PROCESS},
	{"ustack:process_end", EVENT_PROCESS_END},
	{"ustack:spawn", EVENT_SPAWN},
	{"ustack:module", EVENT_MODULE},
	{"ustack:module_unload", EVENT_MODULE_UNLOAD},
	{"ustack:thread_name", EVENT_THREAD_NAME},
	{"ustack:resident", EVENT_RESIDENT},
	{"ustack:window_begin", EVENT_WINDOW_MARK},
	{"ustack:window_end", EVENT_WINDOW_MARK},
	{"ustack:test_begin", EVENT_WINDOW_MARK},
	{"ustack:test_end", EVENT_WINDOW_MARK},
	{"ustack:probe", EVENT_PROBE},
	{"ustack:probe_return", EVENT_PROBE_RETURN},
	{"ustack:slow_call", EVENT_SLOW_CALL},
	{"ustack:slow_sample", EVENT_SLOW_SAMPLE},
	{"ustack:notice", EVENT_NOTICE},
	{"ustack:stacks", EVENT_STACKS},
	{"ustack:batch", EVENT_BATCH},
	{"ustack:watermark", EVENT_WATERMARK},
	{"lttng_ust_statedump:start", EVENT_DUMP_START},
	{"lttng_ust_statedump:procname", EVENT_DUMP_NAME},
	{"lttng_ust_statedump:bin_info", EVENT_DUMP_OBJECT},
	{"lttng_ust_statedump:build_id", EVENT_BUILD_ID},
	{"lttng_ust_statedump:debug_link", EVENT_DEBUG_LINK},
	{"lttng_ust_statedump:end", EVENT_DUMP_END},
	{"lttng_ust_lib:load", EVENT_LIB_LOAD},
	{"lttng_ust_lib:build_id", EVENT_BUILD_ID},
	{"lttng_ust_lib:debug_link", EVENT_DEBUG_LINK},
	{"lttng_ust_lib:unload", EVENT_LIB_UNLOAD},
	{"lttng_ust_dl:dlopen", EVENT_DL_OPEN},
	{"lttng_ust_dl:dlmopen", EVENT_DL_OPEN},
	{"lttng_ust_dl:build_id", EVENT_BUILD_ID},
	{"lttng_ust_dl:debug_link", EVENT_DEBUG_LINK},
	{"lttng_ust_dl:dlclose", EVENT_DL_CLOSE},
};

static enum field_shape class_shape(const bt_field_class *class)
{
	bt_field_class_type type = bt_field_class_get_type(class);

	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return SHAPE_UNSIGNED;
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return SHAPE_SIGNED;
	if (type == BT_FIELD_CLASS_TYPE_STRING)
		return SHAPE_STRING;
	if (!bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY))
		return SHAPE_ABSENT;

	const bt_field_class *element =
		bt_field_class_array_borrow_element_field_class_const(class);

	if (bt_field_class_get_type(element) == BT_FIELD_CLASS_TYPE_STRUCTURE)
		return SHAPE_STRUCTURES;
	if (!bt_field_class_type_is(bt_field_class_get_type(element),
				    BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return SHAPE_ABSENT;
	return bt_field_class_integer_get_field_value_range(element) > 8 ? SHAPE_WORDS
									 : SHAPE_BYTES;
}

static bool shape_is_integer(enum field_shape shape)
{
	return shape == SHAPE_UNSIGNED || shape == SHAPE_SIGNED;
}

/* With @name NULL, finds the first integer that is not the length of a sequence. */
static struct field_place member_find(const bt_field_class *structure, const char *name)
{
	uint64_t count = structure ? bt_field_class_structure_get_member_count(structure) : 0;

	for (uint32_t i = 0; i < count; i++) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(structure, i);
		const char *found = bt_field_class_structure_member_get_name(member);
		enum field_shape shape = class_shape(
			bt_field_class_structure_member_borrow_field_class_const(member));

		if (name ? !strcmp(found, name) : shape_is_integer(shape) && found[0] != '_')
			return (struct field_place){shape, i};
	}
	return (struct field_place){SHAPE_ABSENT, 0};
}

static void field_require(struct event_layout *layout, enum event_field field,
			  enum field_shape shape)
{
	if (layout->fields[field].shape != shape)
		layout->fields[field].shape = SHAPE_ABSENT;
}

static void fields_find(struct event_layout *layout, const bt_field_class *context,
			const bt_field_class *payload)
{
	for (int field = 0; field < EVENT_FIELD_COUNT; field++)
		if (field_names[field])
			layout->fields[field] =
				member_find(field < FIELD_FIRST_IN_PAYLOAD ? context : payload,
					    field_names[field]);
	if (!event_layout_has(layout, CONTEXT_PID))
		layout->fields[CONTEXT_PID] = member_find(context, "pid");
	if (!event_layout_has(layout, CONTEXT_TID))
		layout->fields[CONTEXT_TID] = member_find(context, "tid");
	layout->fields[FIELD_NUMBER] = member_find(payload, NULL);
	layout->names_process = layout->form == FORM_PACKED &&
				event_layout_has(layout, FIELD_PID) &&
				event_layout_has(layout, FIELD_AT);
	if (layout->names_process &&
	    layout->fields[FIELD_NUMBER].index >= layout->fields[FIELD_PID].index)
		layout->fields[FIELD_NUMBER].shape = SHAPE_ABSENT;
	field_require(layout, FIELD_STACK, SHAPE_STRUCTURES);
	field_require(layout, FIELD_FRAMES, SHAPE_WORDS);
	field_require(layout, CONTEXT_CALLSTACK_KERNEL, SHAPE_WORDS);
	field_require(layout, CONTEXT_CALLSTACK_USER, SHAPE_WORDS);
}

static bool op_fields_find(struct event_layout *layout, const struct op_event *op,
			   const bt_field_class *payload)
{
	for (const struct op_field *field = op->fields; field->name; field++) {
		struct field_place place = member_find(payload, field->name);

		if (!shape_is_integer(place.shape))
			return false;
		layout->fields[FIELD_OP_PTR + field->member] = place;
	}
	return true;
}

static void type_find(struct event_layout *layout, const bt_field_class *payload)
{
	for (size_t i = 0; i < G_N_ELEMENTS(known_events); i++)
		if (!strcmp(layout->name, known_events[i].name))
			layout->type = known_events[i].type;
	if (layout->form == FORM_NONE || layout->form == FORM_PACKED)
		return;
	for (int type = 0; type < WIRE_OP_COUNT; type++) {
		if (!strcmp(strchr(layout->name, ':') + 1, op_events[type].name) &&
		    op_fields_find(layout, &op_events[type], payload)) {
			layout->type = EVENT_OP;
			layout->op_type = type;
		}
	}
}

static enum event_form form_find(const char *name, bool is_expanded)
{
	if (g_str_has_prefix(name, "lttng_ust_libc:"))
		return FORM_LIBC_WRAPPER;
	if (g_str_has_prefix(name, "ustack_packed:"))
		return FORM_PACKED;
	if (!g_str_has_prefix(name, "ustack:"))
		return FORM_NONE;
	return is_expanded ? FORM_EXPANDED : FORM_PER_CALL;
}

static bool stack_is_present(const struct event_layout *layout)
{
	if (layout->type >= EVENT_FIRST_STACKLESS ||
	    (layout->type == EVENT_OP && !op_events[layout->op_type].has_frames))
		return false;
	return event_layout_has(layout, FIELD_FRAMES) || event_layout_has(layout, CONTEXT_IP) ||
	       event_layout_has(layout, CONTEXT_CALLSTACK_KERNEL) ||
	       event_layout_has(layout, CONTEXT_CALLSTACK_USER);
}

void event_layout_init(struct event_layout *layout, const bt_event_class *class)
{
	const bt_stream_class *stream_class = bt_event_class_borrow_stream_class_const(class);
	const bt_field_class *payload = bt_event_class_borrow_payload_field_class_const(class);
	const char *name = bt_event_class_get_name(class) ?: "";
	bool is_expanded = bt_stream_class_get_id(stream_class) == EXPANDED_STREAM_CLASS_ID;

	*layout = (struct event_layout){
		.form = form_find(name, is_expanded),
		.is_expanded = is_expanded,
		.is_dl = g_str_has_prefix(name, "lttng_ust_dl:"),
	};

	g_autofree char *common_name =
		layout->form == FORM_PACKED ? g_strconcat("ustack", strchr(name, ':'), NULL) : NULL;

	layout->name = g_intern_string(common_name ?: name);
	fields_find(layout,
		    bt_stream_class_borrow_event_common_context_field_class_const(stream_class),
		    payload);
	type_find(layout, payload);
	layout->has_stack = stack_is_present(layout);
}

const bt_field *event_field_borrow(const struct event_view *event, enum event_field field)
{
	return bt_field_structure_borrow_member_field_by_index_const(
		field < FIELD_FIRST_IN_PAYLOAD ? event->context : event->payload,
		event->layout->fields[field].index);
}

uint64_t event_integer(const struct event_view *event, enum event_field field)
{
	switch (event->layout->fields[field].shape) {
	case SHAPE_UNSIGNED:
		return bt_field_integer_unsigned_get_value(event_field_borrow(event, field));
	case SHAPE_SIGNED:
		return bt_field_integer_signed_get_value(event_field_borrow(event, field));
	default:
		return 0;
	}
}

const char *event_string(const struct event_view *event, enum event_field field)
{
	if (event->layout->fields[field].shape != SHAPE_STRING)
		return "";
	return field_string(event_field_borrow(event, field));
}

static uint64_t event_array_length(const struct event_view *event, enum event_field field)
{
	enum field_shape shape = event->layout->fields[field].shape;

	if (shape != SHAPE_BYTES && shape != SHAPE_WORDS)
		return 0;
	return bt_field_array_get_length(event_field_borrow(event, field));
}

static uint64_t element_read(const bt_field *array, uint64_t index)
{
	return bt_field_integer_unsigned_get_value(
		bt_field_array_borrow_element_field_by_index_const(array, index));
}

size_t event_addresses(const struct event_view *event, enum event_field field, uint64_t *addresses,
		       size_t capacity)
{
	uint64_t length = event_array_length(event, field);
	const bt_field *array = length ? event_field_borrow(event, field) : NULL;
	size_t count = 0;

	for (; count < MIN(length, capacity); count++) {
		addresses[count] = element_read(array, count);
		if (!addresses[count])
			break;
	}
	return count;
}

bool event_bytes(const struct event_view *event, enum event_field field, uint8_t *bytes,
		 size_t capacity, size_t *size)
{
	uint64_t length = event_array_length(event, field);
	const bt_field *array = length ? event_field_borrow(event, field) : NULL;
	size_t width = event->layout->fields[field].shape == SHAPE_WORDS ? sizeof(uint64_t) : 1;

	if (length > capacity / width)
		return false;
	for (size_t i = 0; i < length; i++) {
		uint64_t value = element_read(array, i);
		uint64_t word = GUINT64_TO_LE(value);

		if (width == 1)
			bytes[i] = value;
		else
			memcpy(bytes + i * sizeof(word), &word, sizeof(word));
	}
	*size = length * width;
	return true;
}

char *event_build_id(const struct event_view *event)
{
	uint8_t bytes[MAX_BUILD_ID_BYTES];
	size_t size;

	if (!event_bytes(event, FIELD_BUILD_ID, bytes, sizeof(bytes), &size) || !size)
		return NULL;

	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < size; i++) {
		g_string_append_c(text, "0123456789abcdef"[bytes[i] / 16]);
		g_string_append_c(text, "0123456789abcdef"[bytes[i] % 16]);
	}
	return g_string_free(text, FALSE);
}
