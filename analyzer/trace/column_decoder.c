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

/* Sets @pointer, for the operation @index. Fails if it names an operation that is not before. */
ALWAYS_INLINE bool pointer_take(const uint8_t **low_bytes, unsigned token,
				struct column_trail *trail, const uint64_t *pointers, size_t index,
				uint64_t *pointer)
{
	/* Most tokens are an age with no low bytes. */
	if (token >> COLUMN_POINTER_TOP_BITS == 0 && LIKELY(token < index)) {
		*pointer = pointers[index - 1 - token];
		return true;
	}

	enum column_pointer kind = token >> COLUMN_POINTER_KIND_SHIFT;
	uint64_t value = number_take(low_bytes, token % (1U << COLUMN_POINTER_KIND_SHIFT),
				     COLUMN_POINTER_TOP_BITS);

	if (kind >= COLUMN_POINTER_ALIGNED) {
		unsigned shift = kind == COLUMN_POINTER_ALIGNED ? COLUMN_ALIGNMENT_BITS : 0;

		*pointer = trail->base += packed_unzigzag(value) << shift;
		return true;
	}

	uint64_t seen = kind == COLUMN_POINTER_RECENT ? index - 1 - value
						      : trail->place + packed_unzigzag(value);

	if (UNLIKELY(seen >= index))
		return false;
	*pointer = pointers[seen];
	if (kind == COLUMN_POINTER_STEP)
		*trail = (struct column_trail){*pointer, seen};
	return true;
}

static bool pointers_read(struct column_decoder *decoder, struct wire_op *op,
			  const struct wire_op *last)
{
	const uint8_t *tokens = decoder->at[COLUMN_POINTERS];
	const uint8_t *low_bytes = decoder->at[COLUMN_POINTER_BYTES];
	const uint8_t *end = decoder->ends[COLUMN_POINTER_BYTES];

	for (size_t index = decoder->done; op < last; op++, index++) {
		uint64_t pointer;

		if (UNLIKELY(!pointer_take(&low_bytes, *tokens++,
					   &decoder->trails[column_is_release(op->type)],
					   decoder->pointers, index, &pointer)))
			return false;
		op->ptr = decoder->pointers[index] = pointer;
		op->other = 0;
		if (UNLIKELY(packed_has_other(op->type)) &&
		    !pointer_take(&low_bytes, *tokens++, &decoder->trails[true], decoder->pointers,
				  index, &op->other))
			return false;
		/* This keeps both in the data. The last read checks each column's own end. */
		if (UNLIKELY(tokens > end || low_bytes > end))
			return false;
	}
	decoder->at[COLUMN_POINTERS] = tokens;
	decoder->at[COLUMN_POINTER_BYTES] = low_bytes;
	return true;
}

static bool times_read(struct column_decoder *decoder, struct wire_op *op,
		       const struct wire_op *last)
{
	const uint8_t *tokens = decoder->at[COLUMN_TIMES];
	const uint8_t *low_bytes = decoder->at[COLUMN_TIME_BYTES];
	const uint8_t *end = decoder->ends[COLUMN_TIME_BYTES];
	const uint32_t ticks = decoder->ticks;
	uint64_t time = decoder->time;

	for (; op < last; op++) {
		unsigned token = *tokens++;
		/* Coarse times are nearly all short, and exact ones cannot be predicted. */
		uint64_t elapsed = ticks > 1 && token >> COLUMN_TIME_TOP_BITS == 0
					   ? token
					   : number_take(&low_bytes, token, COLUMN_TIME_TOP_BITS);

		if (UNLIKELY(low_bytes > end || __builtin_mul_overflow(elapsed, ticks, &elapsed) ||
			     __builtin_add_overflow(time, elapsed, &time)))
			return false;
		op->time = time;
	}
	decoder->at[COLUMN_TIMES] = tokens;
	decoder->at[COLUMN_TIME_BYTES] = low_bytes;
	decoder->time = time;
	return true;
}

static NOINLINE bool site_define(struct column_decoder *decoder)
{
	const uint8_t **at = &decoder->at[COLUMN_DEFINITIONS];
	const uint8_t *end = decoder->ends[COLUMN_DEFINITIONS];
	struct column_site *site = &decoder->sites[++decoder->site_count];
	uint64_t type, stack;

	if (!packed_varint_take(at, end, &type) || !packed_varint_take(at, end, &stack) ||
	    !packed_varint_take(at, end, &site->size) ||
	    !packed_varint_take(at, end, &site->detail))
		return false;
	stack = site[-1].stack + packed_unzigzag(stack);
	site->type = type;
	site->stack = stack;
	return type < WIRE_OP_COUNT && stack < WIRE_MAX_STACKS;
}

static bool sites_read(struct column_decoder *decoder, struct wire_op *op,
		       const struct wire_op *last)
{
	const uint8_t *at = decoder->at[COLUMN_SITES], *end = decoder->ends[COLUMN_SITES];

	for (; op < last; op++) {
		uint64_t number;

		if (UNLIKELY(!packed_varint_take(&at, end, &number) ||
			     number > decoder->site_count))
			return false;
		if (UNLIKELY(!number) && !site_define(decoder))
			return false;

		const struct column_site *site = &decoder->sites[number ?: decoder->site_count];

		op->size = site->size;
		op->detail = site->detail;
		op->stack = site->stack;
		op->type = site->type;
	}
	decoder->at[COLUMN_SITES] = at;
	return true;
}

bool column_decoder_open(struct column_decoder *decoder, const uint8_t *data, size_t size,
			 uint32_t count, uint64_t begin)
{
	struct column_header header;
	size_t offset = sizeof(header);

	if (count > COLUMNS_MAX_OPS || size < sizeof(header))
		return false;
	memcpy(&header, data, sizeof(header));
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		uint32_t bytes = GUINT32_FROM_LE(header.sizes[column]);

		if (bytes > size - offset)
			return false;
		decoder->at[column] = data + offset;
		decoder->ends[column] = data + (offset += bytes);
	}
	decoder->ticks = GUINT32_FROM_LE(header.ticks);
	decoder->count = count;
	decoder->time = begin;
	decoder->done = decoder->site_count = decoder->sites[0].stack = 0;
	memset(decoder->trails, 0, sizeof(decoder->trails));
	return offset == size && GUINT32_FROM_LE(header.sizes[COLUMN_TIMES]) == count;
}

bool column_decoder_read(struct column_decoder *decoder, uint32_t count, struct wire_op *ops)
{
	if (!sites_read(decoder, ops, ops + count) || !times_read(decoder, ops, ops + count) ||
	    !pointers_read(decoder, ops, ops + count))
		return false;
	decoder->done += count;
	return decoder->done < decoder->count ||
	       memcmp(decoder->at, decoder->ends, sizeof(decoder->at)) == 0;
}
