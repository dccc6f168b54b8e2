#include "wire/packed_encoder.h"

#include <string.h>

#include "base/compiler.h"

/* Four numbers and two pointers of 72 bits each, a form and a type. */
#define MAX_OP_BYTES 56
#define MAX_STACK_BYTES 20
#define GOLDEN 0x9e3779b97f4a7c15ULL

/* Bits fill each byte from its lowest. */
struct bit_writer {
	uint8_t *at;
	uint64_t pending;
	unsigned pending_bits;
};

/* @value has at most @bits bits, and those are at most 56. */
ALWAYS_INLINE void bits_put(struct bit_writer *writer, uint64_t value, unsigned bits)
{
	writer->pending |= value << writer->pending_bits;
	writer->pending_bits += bits;
	memcpy(writer->at, &writer->pending, sizeof(writer->pending));
	writer->at += writer->pending_bits / 8;
	writer->pending >>= writer->pending_bits & ~7U;
	writer->pending_bits &= 7;
}

ALWAYS_INLINE unsigned width_of(uint64_t value)
{
	return 64 - __builtin_clzll(value | 1);
}

/* The fourth choice of a number or a pointer. */
ALWAYS_INLINE void wide_put(struct bit_writer *writer, uint64_t value)
{
	unsigned width = width_of(value);
	unsigned low = width < 32 ? width : 32;

	bits_put(writer, 3 | (width - 1) << 2 | (value & UINT32_MAX) << 8, 8 + low);
	bits_put(writer, value >> 32, width - low);
}

ALWAYS_INLINE void number_put(struct bit_writer *writer, uint64_t value, uint32_t widths)
{
	unsigned choice = !!(value >> (widths & 0xff)) + !!(value >> (widths >> 8 & 0xff));

	if (UNLIKELY(value >> (widths >> 16)))
		wide_put(writer, value);
	else
		bits_put(writer, choice | value << 2, 2 + (widths >> 8 * choice & 0xff));
}

struct batch {
	struct packed_encoder *encoder;
	struct bit_writer writer;
	uint32_t site_count;
	uint32_t pointer_count;
	uint8_t previous_site;
	uint32_t previous_new_stack;
};

ALWAYS_INLINE void site_put(struct batch *batch, const struct wire_op *op)
{
	struct packed_site *sites = batch->encoder->history.sites;
	uint64_t key =
		op->stack + (op->size << 24) + (op->detail << 44) + ((uint64_t)op->type << 56);
	uint8_t *hint = &batch->encoder->site_hints[key * GOLDEN >> 54];
	uint8_t index = *hint;
	const struct packed_site *site = &sites[index];

	if (LIKELY((index < batch->site_count) & (site->stack == op->stack) &
		   (site->size == op->size) & (site->detail == op->detail) &
		   (site->type == op->type))) {
		bool is_expected = sites[batch->previous_site].successor == index;
		uint64_t spelled = -(uint64_t)!is_expected;

		bits_put(&batch->writer,
			 PACKED_EXPECTED_SITE + (spelled & (1 + ((uint64_t)index << 2))),
			 2 + (spelled & PACKED_SITE_BITS));
	} else {
		bits_put(&batch->writer, PACKED_NEW_SITE | op->type << 2, 2 + PACKED_TYPE_BITS);
		number_put(&batch->writer,
			   packed_zigzag((uint64_t)op->stack - batch->previous_new_stack),
			   PACKED_STACK_WIDTHS);
		number_put(&batch->writer, op->size, PACKED_SIZE_WIDTHS);
		number_put(&batch->writer, op->detail, PACKED_SIZE_WIDTHS);
		batch->previous_new_stack = op->stack;
		index = batch->site_count++;
		sites[index] = (struct packed_site){op->size, op->detail, op->stack, op->type, 0};
		*hint = index;
	}
	sites[batch->previous_site].successor = index;
	batch->previous_site = index;
}

/* Works out all four codes and picks one without a branch, since none could be predicted. */
ALWAYS_INLINE void pointer_put(struct batch *batch, uint64_t pointer, uint64_t base)
{
	uint64_t *pointers = batch->encoder->history.pointers;
	uint8_t *hint = &batch->encoder->pointer_hints[pointer * GOLDEN >> 53];
	uint64_t age = (uint8_t)(batch->pointer_count - 1 - *hint);
	uint64_t is_recent =
		-(uint64_t)((pointers[*hint] == pointer) & (age < batch->pointer_count));
	uint64_t distance = packed_distance_code(pointer - base);

	*hint = batch->pointer_count++;
	pointers[*hint] = pointer;
	if (UNLIKELY((distance & ~is_recent) >> 48)) {
		wide_put(&batch->writer, distance);
		return;
	}

	uint64_t is_old = age >> PACKED_VERY_RECENT_BITS != 0;
	uint64_t recent_code = is_old | age << 2;
	uint64_t recent_bits =
		PACKED_VERY_RECENT_BITS + is_old * (PACKED_RECENT_BITS - PACKED_VERY_RECENT_BITS);
	uint64_t width = width_of(distance);
	uint64_t is_far = -(uint64_t)(width > PACKED_NEARBY_BITS);
	uint64_t code = (is_far & (PACKED_FAR | (width - 1) << 2 | distance << 8)) |
			(~is_far & (PACKED_NEARBY | distance << 2));
	uint64_t bits = (is_far & (PACKED_LENGTH_BITS + width)) | (~is_far & PACKED_NEARBY_BITS);

	bits_put(&batch->writer, (is_recent & recent_code) | (~is_recent & code),
		 2 + ((is_recent & recent_bits) | (~is_recent & bits)));
}

uint32_t packed_encode_batch(struct packed_encoder *encoder, const struct wire_op *ops,
			     uint32_t mask, uint32_t first, uint32_t count)
{
	struct batch batch = {.encoder = encoder, .writer = {encoder->data, 0, 0}, .site_count = 1};
	const uint8_t *full = encoder->data + WIRE_MAX_DATA_BYTES - MAX_OP_BYTES;
	uint64_t time = ops[first & mask].time;
	/* The last pointer of any other operation, and that of a plain free. */
	uint64_t bases[2] = {0, 0};
	uint32_t done = 0;

	encoder->history.sites[0] = (struct packed_site){0};
	if (count > WIRE_MAX_BATCH_OPS)
		count = WIRE_MAX_BATCH_OPS;
	for (; done < count && batch.writer.at < full; done++) {
		const struct wire_op *op = &ops[(first + done) & mask];
		bool is_plain_free = op->type == WIRE_OP_FREE && op->stack == WIRE_NO_STACK;

		if (is_plain_free)
			bits_put(&batch.writer, PACKED_PLAIN_FREE, 2);
		else
			site_put(&batch, op);
		number_put(&batch.writer, op->time - time, PACKED_TIME_WIDTHS);
		time = op->time;
		pointer_put(&batch, op->ptr, bases[is_plain_free]);
		bases[is_plain_free] = op->ptr;
		if (UNLIKELY(packed_has_other(op->type)))
			pointer_put(&batch, op->other, 0);
	}
	encoder->size = batch.writer.at - encoder->data + (batch.writer.pending_bits > 0);
	packed_pad(encoder);
	return done;
}

void packed_pad(struct packed_encoder *encoder)
{
	memset(encoder->data + encoder->size, 0, sizeof(uint64_t));
	encoder->size = (encoder->size + 7) & ~(size_t)7;
}

static void varint_put(struct packed_encoder *encoder, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		encoder->data[encoder->size++] = value | 0x80;
	encoder->data[encoder->size++] = value;
}

bool packed_encode_stack(struct packed_encoder *encoder, uint32_t id, uint32_t parent,
			 uint32_t module, uint64_t address)
{
	if (encoder->size + MAX_STACK_BYTES > WIRE_MAX_DATA_BYTES)
		return false;
	varint_put(encoder, id - parent);
	varint_put(encoder, module);
	varint_put(encoder, address);
	return true;
}
