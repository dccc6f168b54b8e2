/* One pass for each part of the operations, since short loops keep their state in registers. */
#include "analyzer/trace/column_encoder.h"

#include <glib.h>
#include <string.h>

#include "provider/compiler.h"

/* Up to this far back a pointer is named by its age, which leaves the base and the place alone. */
#define MAX_RECENT_OPS 16

static void column_end(struct column_encoder *encoder, enum column column, const uint8_t *end)
{
	encoder->header.sizes[column] = end - encoder->columns[column];
}

/* Writes the low bytes of @value, and returns its token. */
ALWAYS_INLINE uint8_t number_put(uint8_t **low_bytes, uint64_t value, unsigned top_bits)
{
	uint64_t bytes = GUINT64_TO_LE(value);
	unsigned low_count = (63 - __builtin_clzll(value >> (top_bits - 1) | 1) + 7) / 8;

	memcpy(*low_bytes, &bytes, sizeof(bytes));
	if (UNLIKELY(value >> 24 >= (1U << top_bits) - 1)) {
		*low_bytes += sizeof(bytes);
		return column_widest_token(top_bits);
	}
	*low_bytes += low_count;
	return low_count << top_bits | value >> 8 * low_count;
}

/* Stops at the first time that is not whole @ticks after the last. Returns how many it wrote. */
ALWAYS_INLINE uint32_t times_encode(struct column_encoder *encoder, const struct wire_op *ops,
				    uint32_t count, uint32_t ticks)
{
	uint8_t *tokens = encoder->columns[COLUMN_TIMES];
	uint8_t *low_bytes = encoder->columns[COLUMN_TIME_BYTES];
	uint64_t time = ops[0].time;
	uint32_t index = 0;

	for (; index < count; index++) {
		uint64_t elapsed = ops[index].time - time;

		if (UNLIKELY(elapsed % ticks))
			break;
		time += elapsed;
		elapsed /= ticks;
		/* Coarse times are nearly all short, and exact ones cannot be predicted. */
		tokens[index] = ticks > 1 && LIKELY(elapsed >> COLUMN_TIME_TOP_BITS == 0)
					? elapsed
					: number_put(&low_bytes, elapsed, COLUMN_TIME_TOP_BITS);
	}
	encoder->header.ticks = ticks;
	column_end(encoder, COLUMN_TIMES, tokens + index);
	column_end(encoder, COLUMN_TIME_BYTES, low_bytes);
	return index;
}

static NOINLINE uint8_t *site_define(uint8_t *at, const struct wire_op *op, uint32_t last_stack)
{
	at = packed_varint_put(at, op->type);
	at = packed_varint_put(at, packed_zigzag((uint64_t)op->stack - last_stack));
	at = packed_varint_put(at, op->size);
	return packed_varint_put(at, op->detail);
}

static void sites_encode(struct column_encoder *encoder, const struct wire_op *ops, uint32_t count)
{
	uint8_t *definitions = encoder->columns[COLUMN_DEFINITIONS];
	uint8_t *sites = encoder->columns[COLUMN_SITES];
	uint32_t site_count = 0, last_stack = 0;

	memset(encoder->site_hints, 0, sizeof(encoder->site_hints));
	for (const struct wire_op *op = ops; op < ops + count; op++) {
		uint64_t call = op->stack | (uint64_t)op->type << 32;
		uint64_t key = call + (op->size << 36) + (op->detail << 24);
		struct column_site_hint *hint =
			&encoder->site_hints[key * UINT64_C(0x9e3779b97f4a7c15) >> 51];
		const struct wire_op *known = &ops[hint->op];

		if (LIKELY(hint->number && (known->stack | (uint64_t)known->type << 32) == call &&
			   known->size == op->size && known->detail == op->detail)) {
			sites = packed_varint_put(sites, hint->number);
		} else {
			definitions = site_define(definitions, op, last_stack);
			last_stack = op->stack;
			*hint = (struct column_site_hint){++site_count, op - ops};
			*sites++ = 0;
		}
	}
	column_end(encoder, COLUMN_DEFINITIONS, definitions);
	column_end(encoder, COLUMN_SITES, sites);
}

/* Neighbours in the heap are neighbours here, so a program's hot blocks take few cache lines. */
ALWAYS_INLINE uint16_t *pointer_hint(struct column_encoder *encoder, uint64_t pointer)
{
	uint64_t slot = pointer / COLUMN_ALIGNMENT ^ (pointer >> 19) * 4099;

	return &encoder->pointer_hints[slot % G_N_ELEMENTS(encoder->pointer_hints)];
}

/* Returns the token of @pointer, which is of @ops[@index] and may be the `ptr` of @ops[@seen]. */
ALWAYS_INLINE uint8_t pointer_put(uint8_t **low_bytes, struct column_trail *trail, uint64_t pointer,
				  const struct wire_op *ops, size_t index, size_t seen)
{
	size_t age = index - 1 - seen;

	if (age < MAX_RECENT_OPS && seen < index && ops[seen].ptr == pointer)
		return COLUMN_POINTER_RECENT << COLUMN_POINTER_KIND_SHIFT | age;

	uint64_t distance = pointer - trail->base;
	uint64_t value = packed_zigzag((uint64_t)((int64_t)distance >> COLUMN_ALIGNMENT_BITS));
	uint64_t step = packed_zigzag(seen - trail->place);
	enum column_pointer kind = COLUMN_POINTER_ALIGNED;

	if (UNLIKELY(distance % COLUMN_ALIGNMENT)) {
		kind = COLUMN_POINTER_UNALIGNED;
		value = packed_zigzag(distance);
	}
	if (seen < index && ops[seen].ptr == pointer && step < value) {
		kind = COLUMN_POINTER_STEP;
		value = step;
		trail->place = seen;
	}
	trail->base = pointer;
	return kind << COLUMN_POINTER_KIND_SHIFT |
	       number_put(low_bytes, value, COLUMN_POINTER_TOP_BITS);
}

static void pointers_encode(struct column_encoder *encoder, const struct wire_op *ops,
			    uint32_t count)
{
	uint8_t *tokens = encoder->columns[COLUMN_POINTERS];
	uint8_t *low_bytes = encoder->columns[COLUMN_POINTER_BYTES];
	struct column_trail trails[2] = {0};

	for (size_t index = 0; index < count; index++) {
		const uint64_t pointer = ops[index].ptr;
		const uint32_t type = ops[index].type;
		uint16_t *hint = pointer_hint(encoder, pointer);

		*tokens++ = pointer_put(&low_bytes, &trails[column_is_release(type)], pointer, ops,
					index, *hint);
		if (UNLIKELY(packed_has_other(type)))
			*tokens++ = pointer_put(&low_bytes, &trails[true], ops[index].other, ops,
						index, *pointer_hint(encoder, ops[index].other));
		*hint = index;
	}
	column_end(encoder, COLUMN_POINTERS, tokens);
	column_end(encoder, COLUMN_POINTER_BYTES, low_bytes);
}

uint32_t column_encode(struct column_encoder *encoder, const struct wire_op *ops, uint32_t count,
		       size_t max_bytes)
{
	/* An operation seldom takes more than six bytes. If they do, half as many are tried. */
	for (count = MIN(count, MIN(COLUMNS_MAX_OPS, max_bytes / 6 + 1));; count /= 2) {
		size_t bytes = sizeof(encoder->header);

		count = packed_times_look_coarse(ops, UINT32_MAX, 0, count)
				? times_encode(encoder, ops, count, PACKED_COARSE_TICKS)
				: times_encode(encoder, ops, count, 1);
		sites_encode(encoder, ops, count);
		pointers_encode(encoder, ops, count);
		for (enum column column = 0; column < COLUMN_COUNT; column++)
			bytes += encoder->header.sizes[column];
		if (bytes <= MIN(max_bytes, COLUMNS_MAX_BYTES) || count == 1)
			return count;
	}
}
