#include "analyzer/cli/field_text.h"

#include <inttypes.h>

#include "analyzer/base/printable.h"
#include "analyzer/ctf/message.h"

#define MAX_SHOWN_ELEMENTS 32
#define MAX_SHOWN_NESTING 8

static void field_append(GString *out, const bt_field *field, int nesting);

static void integer_append(GString *out, const bt_field *field, bool is_signed)
{
	const bt_field_class *class = bt_field_borrow_class_const(field);
	uint64_t value = is_signed ? (uint64_t)bt_field_integer_signed_get_value(field)
				   : bt_field_integer_unsigned_get_value(field);

	if (bt_field_class_integer_get_preferred_display_base(class) ==
	    BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL)
		g_string_append_printf(out, "0x%" PRIx64, value);
	else if (is_signed)
		g_string_append_printf(out, "%" PRId64, (int64_t)value);
	else
		g_string_append_printf(out, "%" PRIu64, value);
}

static void labels_append(GString *out, const bt_field *field, bool is_signed)
{
	bt_field_class_enumeration_mapping_label_array labels;
	uint64_t count;

	if (is_signed ? bt_field_enumeration_signed_get_mapping_labels(field, &labels, &count)
		      : bt_field_enumeration_unsigned_get_mapping_labels(field, &labels, &count))
		return;
	for (uint64_t i = 0; i < count; i++) {
		g_string_append_c(out, i ? '|' : '(');
		printable_append(out, labels[i]);
	}
	if (count)
		g_string_append_c(out, ')');
}

static void array_append(GString *out, const bt_field *array, int nesting)
{
	uint64_t length = bt_field_array_get_length(array);

	g_string_append_c(out, '[');
	for (uint64_t i = 0; i < MIN(length, MAX_SHOWN_ELEMENTS); i++) {
		if (i)
			g_string_append_c(out, ' ');
		field_append(out, bt_field_array_borrow_element_field_by_index_const(array, i),
			     nesting);
	}
	if (length > MAX_SHOWN_ELEMENTS)
		g_string_append_printf(out, " and %" PRIu64 " more", length - MAX_SHOWN_ELEMENTS);
	g_string_append_c(out, ']');
}

#ifdef HAVE_MIP_1
static void blob_append(GString *out, const bt_field *blob)
{
	uint64_t length = bt_field_blob_get_length(blob);

	g_string_append_c(out, '<');
	for (uint64_t i = 0; i < MIN(length, MAX_SHOWN_ELEMENTS); i++)
		g_string_append_printf(out, "%02x", bt_field_blob_get_data_const(blob)[i]);
	if (length > MAX_SHOWN_ELEMENTS)
		g_string_append_printf(out, " and %" PRIu64 " more", length - MAX_SHOWN_ELEMENTS);
	g_string_append_c(out, '>');
}
#endif

/* As LTTng and sink.ctf.fs name them. */
static bool name_is_length(const char *name)
{
	return name[0] == '_' &&
	       (g_str_has_suffix(name, "_length") || g_str_has_suffix(name, "_len"));
}

static void members_append(GString *out, const bt_field *structure, const char *const *hidden,
			   int nesting)
{
	const bt_field_class *class = bt_field_borrow_class_const(structure);

	for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(class); i++) {
		const char *name = bt_field_class_structure_member_get_name(
			bt_field_class_structure_borrow_member_by_index_const(class, i));

		if (name_is_length(name) || (hidden && g_strv_contains(hidden, name)))
			continue;
		g_string_append_c(out, ' ');
		printable_append(out, name);
		g_string_append_c(out, '=');
		field_append(out,
			     bt_field_structure_borrow_member_field_by_index_const(structure, i),
			     nesting);
	}
}

static void field_append(GString *out, const bt_field *field, int nesting)
{
	bt_field_class_type type = bt_field_get_class_type(field);
	bool is_signed = bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);

	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER)) {
		integer_append(out, field, is_signed);
		if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ENUMERATION))
			labels_append(out, field, is_signed);
	} else if (type == BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL) {
		g_string_append_printf(out, "%g", bt_field_real_single_precision_get_value(field));
	} else if (type == BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL) {
		g_string_append_printf(out, "%.15g",
				       bt_field_real_double_precision_get_value(field));
	} else if (type == BT_FIELD_CLASS_TYPE_BOOL) {
		g_string_append(out, bt_field_bool_get_value(field) ? "true" : "false");
	} else if (type == BT_FIELD_CLASS_TYPE_BIT_ARRAY) {
		g_string_append_printf(out, "0x%" PRIx64,
				       bt_field_bit_array_get_value_as_integer(field));
#ifdef HAVE_MIP_1
	} else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_BLOB)) {
		blob_append(out, field);
#endif
	} else if (type == BT_FIELD_CLASS_TYPE_STRING) {
		g_string_append_c(out, '"');
		printable_append(out, field_string(field));
		g_string_append_c(out, '"');
	} else if (nesting < MAX_SHOWN_NESTING &&
		   bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY)) {
		array_append(out, field, nesting + 1);
	} else if (nesting < MAX_SHOWN_NESTING && type == BT_FIELD_CLASS_TYPE_STRUCTURE) {
		g_string_append_c(out, '{');
		members_append(out, field, NULL, nesting + 1);
		g_string_append(out, " }");
	} else if (nesting < MAX_SHOWN_NESTING &&
		   bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_VARIANT)) {
		field_append(out, bt_field_variant_borrow_selected_option_field_const(field),
			     nesting + 1);
	} else if (nesting < MAX_SHOWN_NESTING &&
		   bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_OPTION)) {
		const bt_field *content = bt_field_option_borrow_field_const(field);

		if (content)
			field_append(out, content, nesting + 1);
		else
			g_string_append_c(out, '-');
	} else {
		g_string_append(out, "...");
	}
}

void payload_text_append(GString *out, const bt_field *payload, const char *const *hidden)
{
	if (payload)
		members_append(out, payload, hidden, 0);
}
