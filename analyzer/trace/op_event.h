/* The per-call event of each operation, for the reader, the filter and `ustack print`. */
#pragma once

#include <stdbool.h>

#include "provider/wire/wire.h"

/** The members of struct wire_op that an event's fields hold. */
enum op_member {
	OP_PTR,
	OP_SIZE,
	OP_DETAIL,
	OP_OTHER,
	OP_MEMBER_COUNT,
};

enum op_notation {
	OP_DECIMAL,
	OP_HEXADECIMAL,
	OP_SIGNED,
};

struct op_field {
	const char *name;
	enum op_member member;
	enum op_notation notation;
};

struct op_event {
	/** Without the provider's name. */
	const char *name;
	bool has_frames;
	/** In the event's order, up to one without a name. */
	struct op_field fields[OP_MEMBER_COUNT + 1];
};

extern const struct op_event op_events[WIRE_OP_COUNT];

uint64_t op_member_value(const struct wire_op *op, enum op_member member);
