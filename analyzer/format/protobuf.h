/* Appends the fields of a Protocol Buffers message to a string of bytes. */
#pragma once

#include <glib.h>
#include <stdint.h>

/** A bare number, as an item of a packed list. */
void protobuf_varint(GString *message, uint64_t value);

void protobuf_number(GString *message, unsigned field, uint64_t value);

/** Appends @part, a message, a string or a packed list, and empties it for its next use. */
void protobuf_move(GString *message, unsigned field, GString *part);
