/* Babeltrace's fields as text for a terminal. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>

/**
 * Appends ` name=value` for each member of the structure @payload, which may be NULL. Leaves out
 * the lengths of sequences, and the members in the NULL-terminated @hidden.
 */
void payload_text_append(GString *out, const bt_field *payload, const char *const *hidden);
