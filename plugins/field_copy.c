#include "plugins/field_copy.h"

#include "analyzer/ctf/message.h"
#include "plugins/mip.h"
#include "plugins/require.h"

static void value_copy(bt_field *to, const bt_field *from);

static void array_copy_values(bt_field *to, const bt_field *from, bt_field_class_type type)
{
	uint64_t length = bt_field_array_get_length(from);
	const bt_field_class *element = bt_field_class_array_borrow_element_field_class_const(
		bt_field_borrow_class_const(from));
	bool is_unsigned = bt_field_class_get_type(element) == BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER;

	if (type != BT_FIELD_CLASS_TYPE_STATIC_ARRAY)
		status_require(bt_field_array_dynamic_set_length(to, length));
	for (uint64_t i = 0; i < length; i++) {
		bt_field *copy = bt_field_array_borrow_element_field_by_index(to, i);
		const bt_field *value = bt_field_array_borrow_element_field_by_index_const(from, i);

		if (is_unsigned)
			bt_field_integer_unsigned_set_value(
				copy, bt_field_integer_unsigned_get_value(value));
		else
			value_copy(copy, value);
	}
}

static void option_copy_value(bt_field *to, const bt_field *from)
{
	const bt_field *content = bt_field_option_borrow_field_const(from);

	bt_field_option_set_has_field(to, content != NULL);
	if (content)
		value_copy(bt_field_option_borrow_field(to), content);
}

static void variant_copy_value(bt_field *to, const bt_field *from)
{
	status_require(bt_field_variant_select_option_by_index(
		to, bt_field_variant_get_selected_option_index(from)));
	value_copy(bt_field_variant_borrow_selected_option_field(to),
		   bt_field_variant_borrow_selected_option_field_const(from));
}

static void value_copy(bt_field *to, const bt_field *from)
{
	bt_field_class_type type = bt_field_get_class_type(from);

	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		bt_field_integer_unsigned_set_value(to, bt_field_integer_unsigned_get_value(from));
	else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		bt_field_integer_signed_set_value(to, bt_field_integer_signed_get_value(from));
	else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY))
		array_copy_values(to, from, type);
	else if (type == BT_FIELD_CLASS_TYPE_STRING)
		status_require(bt_field_string_set_value(to, field_string(from)));
	else if (type == BT_FIELD_CLASS_TYPE_STRUCTURE)
		structure_copy_values(to, from);
	else if (type == BT_FIELD_CLASS_TYPE_BOOL)
		bt_field_bool_set_value(to, bt_field_bool_get_value(from));
	else if (type == BT_FIELD_CLASS_TYPE_BIT_ARRAY)
		bt_field_bit_array_set_value_as_integer(
			to, bt_field_bit_array_get_value_as_integer(from));
	else if (type == BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL)
		bt_field_real_single_precision_set_value(
			to, bt_field_real_single_precision_get_value(from));
	else if (type == BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL)
		bt_field_real_double_precision_set_value(
			to, bt_field_real_double_precision_get_value(from));
	else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_OPTION))
		option_copy_value(to, from);
	else if (!mip_1_blob_copy(to, from))
		variant_copy_value(to, from);
}

void structure_copy_values(bt_field *to, const bt_field *from)
{
	uint64_t count =
		from ? bt_field_class_structure_get_member_count(bt_field_borrow_class_const(from))
		     : 0;

	for (uint64_t i = 0; i < count; i++)
		value_copy(bt_field_structure_borrow_member_field_by_index(to, i),
			   bt_field_structure_borrow_member_field_by_index_const(from, i));
}
