#include "analyzer/ctf/call_event.h"

#include "analyzer/ctf/message.h"

static const bt_field *member_find(const bt_field *payload, const char *name,
				   bt_field_class_type type)
{
	const bt_field *field = bt_field_structure_borrow_member_field_by_name_const(payload, name);

	return field && bt_field_get_class_type(field) == type ? field : NULL;
}

static uint64_t number_read(const bt_field *payload, const char *name)
{
	const bt_field *field = member_find(payload, name, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER);

	return field ? bt_field_integer_unsigned_get_value(field) : 0;
}

struct call_fields call_fields_read(const struct record *record)
{
	const bt_field *payload = bt_event_borrow_payload_field_const(
		bt_message_event_borrow_event_const(record->message));
	const bt_field *name = member_find(payload, "name", BT_FIELD_CLASS_TYPE_STRING);
	struct call_fields fields = {.name = name ? field_string(name) : ""};

	if (record->call == CALL_SLOW) {
		fields.time_ns = number_read(payload, "duration_ns");
		fields.sampled_ns = number_read(payload, "sampled_ns");
	} else if (record->call == CALL_SAMPLE) {
		fields.time_ns = number_read(payload, "time_ns");
		if (number_read(payload, "blocked"))
			fields.state = WIRE_SAMPLE_BLOCKED;
		else if (number_read(payload, "preempted"))
			fields.state = WIRE_SAMPLE_PREEMPTED;
	}
	return fields;
}

void call_event_take(struct stack_table *stacks, enum event_type type, struct record *record)
{
	record->call = CALL_PROBE + (type - EVENT_PROBE);
	if (!stack_has_frames(record->stack))
		return;

	struct location entry =
		*stack_table_location(stacks, stack_table_leaf(stacks, record->stack));

	/* One that has no module yet is left as it is, so that it can still get one. */
	entry.is_entry = true;
	if (entry.module)
		record->stack = stack_table_push(stacks, stack_table_parent(stacks, record->stack),
						 stack_table_intern_location(stacks, &entry));
}
