/*
 * All that depends on a graph's version of Babeltrace's message interchange protocol (MIP).
 * Babeltrace 2.0 has version 0. Babeltrace 2.1 adds version 1, which CTF 2 needs. It has BLOB
 * fields, names a length or a selector by a location instead of a path, and identifies a trace by
 * a UID instead of a UUID. A function of one version aborts in a graph of the other.
 */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

/** Returns the class of an array whose length is in no other field. */
bt_field_class *mip_array_class_create(bt_trace_class *target, bt_field_class *element);

/**
 * Returns a class like @class, which is a dynamic array or an option of @content, a variant, still
 * without its options, or a BLOB. Returns NULL under MIP 0.
 */
bt_field_class *mip_1_class_create_like(bt_trace_class *target, const bt_field_class *class,
					bt_field_class *content);

/** Copies what MIP 1 adds to a class: hints, flags and media types. */
void mip_1_class_traits_copy(bt_field_class *copy, const bt_field_class *class);

/** Returns false if @from is not a BLOB. */
bool mip_1_blob_copy(bt_field *to, const bt_field *from);

/** Makes @clock, or one that shows the same times, the default clock of @class. */
void mip_clock_set(bt_self_message_iterator *self, bt_stream_class *class,
		   const bt_clock_class *clock);

/** Each copies what identifies the object, beside its name and its number. */
void mip_trace_identity_copy(bt_trace *copy, const bt_trace *trace);
void mip_stream_class_identity_copy(bt_stream_class *copy, const bt_stream_class *class);
void mip_event_class_identity_copy(bt_event_class *copy, const bt_event_class *class);
