/*
 * The filter's copies of its input's traces, classes, streams and messages. They are equal to the
 * originals, except that the payload of an event that has a stack ends with the field `stack`.
 */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>
#include <stdbool.h>

struct mirror {
	bt_self_message_iterator *iterator;
	/*
	 * From each original to its copy. Of the originals, only traces and trace classes are
	 * references: they own the rest.
	 */
	GHashTable *trace_classes;
	GHashTable *traces;
	GHashTable *stream_classes;
	GHashTable *field_classes;
	/** To a struct mirrored_class and a struct mirrored_stream. */
	GHashTable *event_classes;
	GHashTable *streams;
};

void mirror_init(struct mirror *mirror, bt_self_message_iterator *iterator);
void mirror_deinit(struct mirror *mirror);

/** Returns the copy of the trace that @stream is in. Borrowed. */
bt_trace *mirror_trace(struct mirror *mirror, const bt_stream *stream);

/** Gives @copy the payload and own context of @class. Returns whether `stack` was added. */
bool mirror_fields_copy(struct mirror *mirror, bt_event_class *copy, const bt_event_class *class);

/** Copies the values of those fields. Returns the added field, or NULL without @has_stack. */
bt_field *mirror_values_copy(bt_event *copy, const bt_event *event, bool has_stack);

/** Returns a copy of an event, and sets @stack to its added field, or to NULL if it has none. */
bt_message *mirror_event(struct mirror *mirror, const bt_message *message, bt_field **stack);

/** Returns a reference to a copy of any other message. */
const bt_message *mirror_message(struct mirror *mirror, const bt_message *message);
