/*
 * Copies Babeltrace's field classes into another trace class. A filter cannot add a field to a
 * class that is in use, and a field class belongs to one place only.
 */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>

#include "plugins/require.h"

#define FIELD_PATH_SCOPES (BT_FIELD_PATH_SCOPE_EVENT_PAYLOAD + 1)

struct class_copier {
	bt_trace_class *target;
	/** From each field class copied so far to its copy, for lengths and selectors to refer to.
	 */
	GHashTable *copies;
	/** The original scopes of the stream class and the event class at hand. */
	const bt_field_class *scopes[FIELD_PATH_SCOPES];
};

/** Returns a reference to a copy of @class, which is the whole of @scope, or NULL for NULL. */
bt_field_class *class_copy_scope(struct class_copier *copier, bt_field_path_scope scope,
				 const bt_field_class *class);

/** Appends @member to @structure, and puts the caller's reference to it. */
void structure_take_member(bt_field_class *structure, const char *name, bt_field_class *member);
