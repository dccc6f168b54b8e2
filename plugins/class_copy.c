#include "plugins/class_copy.h"

#include <stdbool.h>

#include "plugins/mip.h"

void structure_take_member(bt_field_class *structure, const char *name, bt_field_class *member)
{
	status_require(
		bt_field_class_structure_append_member(structure, name, object_require(member)));
	bt_field_class_put_ref(member);
}

static bool class_is(const bt_field_class *class, bt_field_class_type type)
{
	return bt_field_class_type_is(bt_field_class_get_type(class), type);
}

static const bt_field_class *path_step(const bt_field_class *class, const bt_field_path_item *item)
{
	if (class_is(class, BT_FIELD_CLASS_TYPE_ARRAY))
		return bt_field_class_array_borrow_element_field_class_const(class);
	if (class_is(class, BT_FIELD_CLASS_TYPE_OPTION))
		return bt_field_class_option_borrow_field_class_const(class);

	uint64_t index = bt_field_path_item_index_get_index(item);

	if (class_is(class, BT_FIELD_CLASS_TYPE_STRUCTURE))
		return bt_field_class_structure_member_borrow_field_class_const(
			bt_field_class_structure_borrow_member_by_index_const(class, index));
	return bt_field_class_variant_option_borrow_field_class_const(
		bt_field_class_variant_borrow_option_by_index_const(class, index));
}

/* A length or selector comes before the field that uses it, so it has been copied. */
static bt_field_class *path_copy_find(const struct class_copier *copier, const bt_field_path *path)
{
	const bt_field_class *class = copier->scopes[bt_field_path_get_root_scope(path)];

	for (uint64_t i = 0; i < bt_field_path_get_item_count(path); i++)
		class = path_step(class, bt_field_path_borrow_item_by_index_const(path, i));
	return g_hash_table_lookup(copier->copies, class);
}

static bt_field_class *class_copy(struct class_copier *copier, const bt_field_class *class);

static void mapping_copy(bt_field_class *copy, const bt_field_class *class, uint64_t index)
{
	if (class_is(class, BT_FIELD_CLASS_TYPE_SIGNED_ENUMERATION)) {
		const bt_field_class_enumeration_signed_mapping *mapping =
			bt_field_class_enumeration_signed_borrow_mapping_by_index_const(class,
											index);

		status_require(bt_field_class_enumeration_signed_add_mapping(
			copy,
			bt_field_class_enumeration_mapping_get_label(
				bt_field_class_enumeration_signed_mapping_as_mapping_const(
					mapping)),
			bt_field_class_enumeration_signed_mapping_borrow_ranges_const(mapping)));
		return;
	}

	const bt_field_class_enumeration_unsigned_mapping *mapping =
		bt_field_class_enumeration_unsigned_borrow_mapping_by_index_const(class, index);

	status_require(bt_field_class_enumeration_unsigned_add_mapping(
		copy,
		bt_field_class_enumeration_mapping_get_label(
			bt_field_class_enumeration_unsigned_mapping_as_mapping_const(mapping)),
		bt_field_class_enumeration_unsigned_mapping_borrow_ranges_const(mapping)));
}

static bt_field_class *integer_copy(bt_trace_class *target, const bt_field_class *class)
{
	bool is_signed = class_is(class, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);
	bool has_labels = class_is(class, BT_FIELD_CLASS_TYPE_ENUMERATION);
	bt_field_class *copy;

	if (has_labels)
		copy = is_signed ? bt_field_class_enumeration_signed_create(target)
				 : bt_field_class_enumeration_unsigned_create(target);
	else
		copy = is_signed ? bt_field_class_integer_signed_create(target)
				 : bt_field_class_integer_unsigned_create(target);
	bt_field_class_integer_set_field_value_range(
		object_require(copy), bt_field_class_integer_get_field_value_range(class));
	bt_field_class_integer_set_preferred_display_base(
		copy, bt_field_class_integer_get_preferred_display_base(class));
	for (uint64_t i = 0; has_labels && i < bt_field_class_enumeration_get_mapping_count(class);
	     i++)
		mapping_copy(copy, class, i);
	return copy;
}

static bt_field_class *structure_copy(struct class_copier *copier, const bt_field_class *class)
{
	bt_field_class *copy = object_require(bt_field_class_structure_create(copier->target));

	for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(class); i++) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(class, i);

		structure_take_member(
			copy, bt_field_class_structure_member_get_name(member),
			class_copy(copier, bt_field_class_structure_member_borrow_field_class_const(
						   member)));
		bt_field_class_structure_member_set_user_attributes(
			bt_field_class_structure_borrow_member_by_index(copy, i),
			bt_field_class_structure_member_borrow_user_attributes_const(member));
	}
	return copy;
}

static bt_field_class *mip_0_array_create(struct class_copier *copier, const bt_field_class *class,
					  bt_field_class *element)
{
	bt_field_class *length = NULL;

	if (class_is(class, BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY_WITH_LENGTH_FIELD))
		length = path_copy_find(
			copier,
			bt_field_class_array_dynamic_with_length_field_borrow_length_field_path_const(
				class));
	return bt_field_class_array_dynamic_create(copier->target, element, length);
}

static bt_field_class *array_copy(struct class_copier *copier, const bt_field_class *class)
{
	bt_field_class *element =
		class_copy(copier, bt_field_class_array_borrow_element_field_class_const(class));
	bt_field_class *copy;

	if (class_is(class, BT_FIELD_CLASS_TYPE_STATIC_ARRAY))
		copy = bt_field_class_array_static_create(
			copier->target, element, bt_field_class_array_static_get_length(class));
	else
		copy = mip_1_class_create_like(copier->target, class, element)
			       ?: mip_0_array_create(copier, class, element);
	bt_field_class_put_ref(element);
	return copy;
}

static bt_field_class *mip_0_option_create(struct class_copier *copier, const bt_field_class *class,
					   bt_field_class *content)
{
	if (!class_is(class, BT_FIELD_CLASS_TYPE_OPTION_WITH_SELECTOR_FIELD))
		return bt_field_class_option_without_selector_create(copier->target, content);

	bt_field_class *selector = path_copy_find(
		copier,
		bt_field_class_option_with_selector_field_borrow_selector_field_path_const(class));

	if (class_is(class, BT_FIELD_CLASS_TYPE_OPTION_WITH_UNSIGNED_INTEGER_SELECTOR_FIELD))
		return bt_field_class_option_with_selector_field_integer_unsigned_create(
			copier->target, content, selector,
			bt_field_class_option_with_selector_field_integer_unsigned_borrow_selector_ranges_const(
				class));
	if (class_is(class, BT_FIELD_CLASS_TYPE_OPTION_WITH_SIGNED_INTEGER_SELECTOR_FIELD))
		return bt_field_class_option_with_selector_field_integer_signed_create(
			copier->target, content, selector,
			bt_field_class_option_with_selector_field_integer_signed_borrow_selector_ranges_const(
				class));
	return bt_field_class_option_with_selector_field_bool_create(copier->target, content,
								     selector);
}

static bt_field_class *option_copy(struct class_copier *copier, const bt_field_class *class)
{
	bt_field_class *content =
		class_copy(copier, bt_field_class_option_borrow_field_class_const(class));
	bt_field_class *copy =
		object_require(mip_1_class_create_like(copier->target, class, content)
				       ?: mip_0_option_create(copier, class, content));

	if (class_is(class, BT_FIELD_CLASS_TYPE_OPTION_WITH_BOOL_SELECTOR_FIELD))
		bt_field_class_option_with_selector_field_bool_set_selector_is_reversed(
			copy,
			bt_field_class_option_with_selector_field_bool_selector_is_reversed(class));
	bt_field_class_put_ref(content);
	return copy;
}

static int variant_append(bt_field_class *copy, const bt_field_class *class, uint64_t index,
			  const char *name, bt_field_class *content)
{
	if (class_is(class, BT_FIELD_CLASS_TYPE_VARIANT_WITH_UNSIGNED_INTEGER_SELECTOR_FIELD))
		return bt_field_class_variant_with_selector_field_integer_unsigned_append_option(
			copy, name, content,
			bt_field_class_variant_with_selector_field_integer_unsigned_option_borrow_ranges_const(
				bt_field_class_variant_with_selector_field_integer_unsigned_borrow_option_by_index_const(
					class, index)));
	if (class_is(class, BT_FIELD_CLASS_TYPE_VARIANT_WITH_SIGNED_INTEGER_SELECTOR_FIELD))
		return bt_field_class_variant_with_selector_field_integer_signed_append_option(
			copy, name, content,
			bt_field_class_variant_with_selector_field_integer_signed_option_borrow_ranges_const(
				bt_field_class_variant_with_selector_field_integer_signed_borrow_option_by_index_const(
					class, index)));
	return bt_field_class_variant_without_selector_append_option(copy, name, content);
}

static bt_field_class *mip_0_variant_create(struct class_copier *copier,
					    const bt_field_class *class)
{
	bt_field_class *selector = NULL;

	if (class_is(class, BT_FIELD_CLASS_TYPE_VARIANT_WITH_SELECTOR_FIELD))
		selector = path_copy_find(
			copier,
			bt_field_class_variant_with_selector_field_borrow_selector_field_path_const(
				class));
	return bt_field_class_variant_create(copier->target, selector);
}

static bt_field_class *variant_copy(struct class_copier *copier, const bt_field_class *class)
{
	bt_field_class *copy = object_require(mip_1_class_create_like(copier->target, class, NULL)
						      ?: mip_0_variant_create(copier, class));

	for (uint64_t i = 0; i < bt_field_class_variant_get_option_count(class); i++) {
		const bt_field_class_variant_option *option =
			bt_field_class_variant_borrow_option_by_index_const(class, i);
		bt_field_class *content = class_copy(
			copier, bt_field_class_variant_option_borrow_field_class_const(option));

		status_require(variant_append(
			copy, class, i, bt_field_class_variant_option_get_name(option), content));
		bt_field_class_put_ref(content);
		bt_field_class_variant_option_set_user_attributes(
			bt_field_class_variant_borrow_option_by_index(copy, i),
			bt_field_class_variant_option_borrow_user_attributes_const(option));
	}
	return copy;
}

static bt_field_class *class_create_like(struct class_copier *copier, const bt_field_class *class)
{
	if (class_is(class, BT_FIELD_CLASS_TYPE_INTEGER))
		return integer_copy(copier->target, class);
	if (class_is(class, BT_FIELD_CLASS_TYPE_STRUCTURE))
		return structure_copy(copier, class);
	if (class_is(class, BT_FIELD_CLASS_TYPE_ARRAY))
		return array_copy(copier, class);
	if (class_is(class, BT_FIELD_CLASS_TYPE_OPTION))
		return option_copy(copier, class);
	if (class_is(class, BT_FIELD_CLASS_TYPE_VARIANT))
		return variant_copy(copier, class);
	switch (bt_field_class_get_type(class)) {
	case BT_FIELD_CLASS_TYPE_BOOL:
		return bt_field_class_bool_create(copier->target);
	case BT_FIELD_CLASS_TYPE_BIT_ARRAY:
		return bt_field_class_bit_array_create(copier->target,
						       bt_field_class_bit_array_get_length(class));
	case BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL:
		return bt_field_class_real_single_precision_create(copier->target);
	case BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL:
		return bt_field_class_real_double_precision_create(copier->target);
	case BT_FIELD_CLASS_TYPE_STRING:
		return bt_field_class_string_create(copier->target);
	default:
		return mip_1_class_create_like(copier->target, class, NULL);
	}
}

static bt_field_class *class_copy(struct class_copier *copier, const bt_field_class *class)
{
	bt_field_class *copy = object_require(class_create_like(copier, class));

	mip_1_class_traits_copy(copy, class);
	bt_field_class_set_user_attributes(copy,
					   bt_field_class_borrow_user_attributes_const(class));
	g_hash_table_insert(copier->copies, (void *)class, copy);
	return copy;
}

bt_field_class *class_copy_scope(struct class_copier *copier, bt_field_path_scope scope,
				 const bt_field_class *class)
{
	copier->scopes[scope] = class;
	return class ? class_copy(copier, class) : NULL;
}
