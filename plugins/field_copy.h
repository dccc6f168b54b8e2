/* Copies the values of fields whose classes class_copy.h has copied. */
#pragma once

#include <babeltrace2/babeltrace.h>

/** @from may be NULL. @to may have further members at its end, which are left alone. */
void structure_copy_values(bt_field *to, const bt_field *from);
