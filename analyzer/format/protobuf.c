#include "analyzer/format/protobuf.h"

enum wire_type {
	TYPE_VARINT = 0,
	TYPE_BYTES = 2,
};

void protobuf_varint(GString *message, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		g_string_append_c(message, (char)(value | 0x80));
	g_string_append_c(message, (char)value);
}

void protobuf_number(GString *message, unsigned field, uint64_t value)
{
	protobuf_varint(message, field << 3 | TYPE_VARINT);
	protobuf_varint(message, value);
}

void protobuf_move(GString *message, unsigned field, GString *part)
{
	protobuf_varint(message, field << 3 | TYPE_BYTES);
	protobuf_varint(message, part->len);
	g_string_append_len(message, part->str, (gssize)part->len);
	g_string_truncate(part, 0);
}
