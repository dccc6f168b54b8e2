#include "analyzer/trace/column_decoder.h"

#include <glib.h>
#include <string.h>

#include "provider/compiler.h"

/* Takes the low bytes of the number whose token is @token. */
ALWAYS_INLINE uint64_t number_take(const uint8_t **low_bytes, unsigned token, unsigned top_bits)
{
	unsigned low_bits = 8 * (token >> top_bits);
	uint64_t bytes;

	memcpy(&bytes, *low_bytes, sizeof(bytes));
	bytes = GUINT64_FROM_LE(bytes);
	if (UNLIKELY(token == column_widest_token(top_bits))) {
		*low_bytes += sizeof(bytes);
		return bytes;
	}
	*low_bytes += token >> top_bits;
	return (uint64_t)(token % (1U << top_bits)) << low_bits | (bytes & ((1U << low_bits) - 1));
}

/* Sets @pointer, which belongs to @ops[@index]. Fails if it names an operation that is not before.
 */
ALWAYS_INLINE bool pointer_take(const uint8_t **low_bytes, unsigned token,
				struct column_trail *trail, const struct wire_op *ops, size_t index,
				uint64_t *pointer)
{
	enum column_pointer kind = token >> COLUMN_POINTER_KIND_SHIFT;
	/* Most tokens are an age with no low bytes. */
	uint64_t value = token >> COLUMN_POINTER_TOP_BITS == 0
				 ? token
				 : number_take(low_bytes, token % (1U << COLUMN_POINTER_KIND_SHIFT),
					       COLUMN_POINTER_TOP_BITS);

	if (kind >= COLUMN_POINTER_ALIGNED) {
		*pointer = trail->base +=
			packed_unzigzag(value)
			<< (kind == COLUMN_POINTER_ALIGNED) * COLUMN_ALIGNMENT_BITS;
		return true;
	}

	uint64_t seen = kind == COLUMN_POINTER_RECENT ? index - 1 - value
						      : trail->place + packed_unzigzag(value);

	if (UNLIKELY(seen >= index))
		return false;
	*pointer = ops[seen].ptr;
	if (kind == COLUMN_POINTER_STEP)
		*trail = (struct column_trail){*pointer, seen};
	return true;
}

static bool pointers_decode(const uint8_t *const *starts, uint32_t count, struct wire_op *ops)
{
	const uint8_t *tokens = starts[COLUMN_POINTERS], *end = starts[COLUMN_POINTER_BYTES + 1];
	const uint8_t *low_bytes = starts[COLUMN_POINTER_BYTES];
	struct column_trail trails[2] = {0};

	for (size_t index = 0; index < count; index++) {
		struct wire_op *op = &ops[index];

		if (UNLIKELY(!pointer_take(&low_bytes, *tokens++,
					   &trails[column_is_release(op->type)], ops, index,
					   &op->ptr)))
			return false;
		if (UNLIKELY(packed_has_other(op->type)) &&
		    !pointer_take(&low_bytes, *tokens++, &trails[true], ops, index, &op->other))
			return false;
		if (UNLIKELY(tokens > end || low_bytes > end))
			return false;
	}
	return tokens == starts[COLUMN_POINTER_BYTES] && low_bytes == end;
}

static bool times_decode(const uint8_t *const *starts, uint32_t count, uint64_t time,
			 uint32_t ticks, struct wire_op *ops)
{
	const uint8_t *tokens = starts[COLUMN_TIMES], *end = starts[COLUMN_TIME_BYTES + 1];
	const uint8_t *low_bytes = starts[COLUMN_TIME_BYTES];

	if (low_bytes - tokens != count)
		return false;
	for (size_t index = 0; index < count; index++) {
		uint64_t elapsed =
			ticks > 1 && tokens[index] >> COLUMN_TIME_TOP_BITS == 0
				? tokens[index]
				: number_take(&low_bytes, tokens[index], COLUMN_TIME_TOP_BITS);

		if (UNLIKELY(low_bytes > end || __builtin_mul_overflow(elapsed, ticks, &elapsed) ||
			     __builtin_add_overflow(time, elapsed, &time)))
			return false;
		ops[index].time = time;
	}
	return low_bytes == end;
}

/* Sets all of @op that its site gives. @last_stack is that of the last new site. */
static bool site_define(const uint8_t **at, const uint8_t *end, uint32_t *last_stack,
			struct wire_op *op)
{
	uint64_t type, stack;

	if (!packed_varint_take(at, end, &type) || !packed_varint_take(at, end, &stack) ||
	    !packed_varint_take(at, end, &op->size) || !packed_varint_take(at, end, &op->detail))
		return false;
	stack = *last_stack + packed_unzigzag(stack);
	op->type = type;
	op->stack = *last_stack = stack;
	return type < WIRE_OP_COUNT && stack < WIRE_MAX_STACKS;
}

/* Sets @starts to where each column begins, and where the last one ends. */
static bool columns_find(const uint8_t *data, size_t size, const uint8_t **starts, uint32_t *ticks)
{
	struct column_header header;
	size_t offset = sizeof(header);

	if (size < sizeof(header))
		return false;
	memcpy(&header, data, sizeof(header));
	*ticks = GUINT32_FROM_LE(header.ticks);
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		starts[column] = data + MIN(offset, size);
		offset += GUINT32_FROM_LE(header.sizes[column]);
	}
	starts[COLUMN_COUNT] = data + size;
	return offset == size;
}

/* Sets each operation's type, stack, size and detail. */
static bool sites_decode(const uint8_t *const *starts, uint32_t count, struct wire_op *ops)
{
	const uint8_t *definitions = starts[COLUMN_DEFINITIONS];
	const uint8_t *at = starts[COLUMN_SITES], *end = starts[COLUMN_SITES + 1];
	/* By a site's number less one: the operation that defined it. */
	uint16_t definers[COLUMNS_MAX_OPS];
	uint32_t site_count = 0, last_stack = 0;

	for (uint32_t index = 0; index < count; index++) {
		uint64_t number;

		if (UNLIKELY(!packed_varint_take(&at, end, &number) || number > site_count))
			return false;
		if (LIKELY(number)) {
			ops[index] = ops[definers[number - 1]];
			continue;
		}
		ops[index].other = 0;
		if (!site_define(&definitions, starts[COLUMN_SITES], &last_stack, &ops[index]))
			return false;
		definers[site_count++] = index;
	}
	return definitions == starts[COLUMN_SITES] && at == end;
}

bool column_decode(const uint8_t *data, size_t size, uint32_t count, uint64_t begin,
		   struct wire_op *ops)
{
	const uint8_t *starts[COLUMN_COUNT + 1];
	uint32_t ticks;

	return count <= COLUMNS_MAX_OPS && columns_find(data, size, starts, &ticks) &&
	       sites_decode(starts, count, ops) && times_decode(starts, count, begin, ticks, ops) &&
	       pointers_decode(starts, count, ops);
}
