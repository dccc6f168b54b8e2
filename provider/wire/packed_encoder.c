#include "wire/packed_encoder.h"

#include <string.h>

#include "compiler.h"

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

/* A few bits on their way to the writer. Joining them first saves most of its work. */
struct code {
	uint64_t value;
	uint64_t bits;
};

ALWAYS_INLINE struct code code_join(struct code first, struct code second)
{
	return (struct code){first.value | second.value << first.bits, first.bits + second.bits};
}

/* Without a branch, for choices that could not be predicted. */
ALWAYS_INLINE struct code code_pick(bool condition, struct code then, struct code otherwise)
{
	uint64_t mask = -(uint64_t)condition;

	return (struct code){otherwise.value ^ ((then.value ^ otherwise.value) & mask),
			     otherwise.bits ^ ((then.bits ^ otherwise.bits) & mask)};
}

/* Writes @before, then @value as the fourth choice of a number or a pointer. */
ALWAYS_INLINE struct code wide_put(struct bit_writer *writer, struct code before, uint64_t value)
{
	unsigned width = width_of(value);
	unsigned low = width < 32 ? width : 32;

	bits_put(writer, before.value, before.bits);
	bits_put(writer, 3 | (width - 1) << 2 | (value & UINT32_MAX) << 8, 8 + low);
	bits_put(writer, value >> 32, width - low);
	return (struct code){0, 0};
}

/* This and the next two return what is still to be written, of @before and their own code. */
ALWAYS_INLINE struct code number_add(struct bit_writer *writer, struct code before, uint64_t value,
				     uint32_t widths)
{
	unsigned choice = !!(value >> (widths & 0xff)) + !!(value >> (widths >> 8 & 0xff));

	if (UNLIKELY(value >> (widths >> 16)))
		return wide_put(writer, before, value);
	return code_join(before,
			 (struct code){choice | value << 2, 2 + (widths >> 8 * choice & 0xff)});
}

struct batch_writer {
	struct packed_encoder *encoder;
	struct bit_writer writer;
	uint32_t site_count;
	uint32_t pointer_count;
	uint8_t previous_site;
	uint32_t previous_new_stack;
};

ALWAYS_INLINE struct code site_add(struct batch_writer *batch, const struct wire_op *op)
{
	struct packed_site *sites = batch->encoder->history.sites;
	uint64_t key =
		op->stack + (op->size << 24) + (op->detail << 44) + ((uint64_t)op->type << 56);
	uint8_t *hint = &batch->encoder->site_hints[key * GOLDEN >> 54];
	uint8_t index = *hint;
	const struct packed_site *site = &sites[index];
	struct code code = {PACKED_NEW_SITE | op->type << 2, 2 + PACKED_TYPE_BITS};

	if (LIKELY(index < batch->site_count && site->stack == op->stack &&
		   site->size == op->size && site->detail == op->detail &&
		   site->type == op->type)) {
		code = code_pick(
			sites[batch->previous_site].successor == index,
			(struct code){PACKED_EXPECTED_SITE, 2},
			(struct code){PACKED_KNOWN_SITE | index << 2, 2 + PACKED_SITE_BITS});
	} else {
		code = number_add(&batch->writer, code,
				  packed_zigzag((uint64_t)op->stack - batch->previous_new_stack),
				  PACKED_STACK_WIDTHS);
		code = number_add(&batch->writer, code, op->size, PACKED_SIZE_WIDTHS);
		code = number_add(&batch->writer, code, op->detail, PACKED_SIZE_WIDTHS);
		bits_put(&batch->writer, code.value, code.bits);
		code = (struct code){0, 0};
		batch->previous_new_stack = op->stack;
		index = batch->site_count++;
		sites[index] = (struct packed_site){op->size, op->detail, op->stack, op->type, 0};
		*hint = index;
	}
	sites[batch->previous_site].successor = index;
	batch->previous_site = index;
	return code;
}

/* @before has at most 23 bits. */
ALWAYS_INLINE struct code pointer_add(struct batch_writer *batch, struct code before,
				      uint64_t pointer, uint64_t base)
{
	uint64_t *pointers = batch->encoder->history.pointers;
	uint8_t *hint = &batch->encoder->pointer_hints[pointer * GOLDEN >> 53];
	uint8_t hinted = *hint;
	uint8_t slot = batch->pointer_count++;
	uint64_t age = (uint8_t)(slot - 1 - hinted);
	bool is_recent = pointers[hinted] == pointer && age + 1 < batch->pointer_count;

	*hint = slot;
	pointers[slot] = pointer;
	if (is_recent)
		return code_join(before, code_pick(age >> PACKED_VERY_RECENT_BITS,
						   (struct code){PACKED_RECENT | age << 2,
								 2 + PACKED_RECENT_BITS},
						   (struct code){PACKED_VERY_RECENT | age << 2,
								 2 + PACKED_VERY_RECENT_BITS}));

	uint64_t distance = packed_distance_code(pointer - base);
	uint64_t width = width_of(distance);

	if (UNLIKELY(width > 25))
		return wide_put(&batch->writer, before, distance);
	return code_join(
		before,
		code_pick(width > PACKED_NEARBY_BITS,
			  (struct code){PACKED_FAR | (width - 1) << 2 | distance << 8, 8 + width},
			  (struct code){PACKED_NEARBY | distance << 2, 2 + PACKED_NEARBY_BITS}));
}

ALWAYS_INLINE uint32_t batch_encode(struct packed_encoder *encoder, const struct wire_op *ops,
				    uint32_t mask, uint32_t first, uint32_t count, bool is_coarse)
{
	struct batch_writer batch = {
		.encoder = encoder, .writer = {encoder->data, 0, 0}, .site_count = 1};
	const uint8_t *full = encoder->data + WIRE_MAX_DATA_BYTES - MAX_OP_BYTES;
	uint64_t time = ops[first & mask].time;
	/* The last pointer of any other operation, and that of a plain free. */
	uint64_t bases[2] = {0, 0};
	uint32_t at = first;

	encoder->history.sites[0] = (struct packed_site){0};
	bits_put(&batch.writer, is_coarse, 1);
	for (; at != first + count && batch.writer.at < full; at++) {
		const struct wire_op *op = &ops[at & mask];
		bool is_plain_free = op->type == WIRE_OP_FREE && op->stack == WIRE_NO_STACK;
		uint64_t elapsed = op->time - time;

		if (is_coarse && UNLIKELY(elapsed % PACKED_COARSE_TICKS))
			break;

		struct code code =
			is_plain_free ? (struct code){PACKED_PLAIN_FREE, 2} : site_add(&batch, op);

		code = number_add(&batch.writer, code,
				  is_coarse ? elapsed / PACKED_COARSE_TICKS : elapsed,
				  is_coarse ? PACKED_COARSE_TIME_WIDTHS : PACKED_TIME_WIDTHS);
		time = op->time;
		code = pointer_add(&batch, code, op->ptr, bases[is_plain_free]);
		bits_put(&batch.writer, code.value, code.bits);
		bases[is_plain_free] = op->ptr;
		if (UNLIKELY(packed_has_other(op->type))) {
			code = pointer_add(&batch, (struct code){0, 0}, op->other, 0);
			bits_put(&batch.writer, code.value, code.bits);
		}
	}
	encoder->size = batch.writer.at - encoder->data + (batch.writer.pending_bits > 0);
	packed_pad(encoder);
	return at - first;
}

uint32_t packed_encode_batch(struct packed_encoder *encoder, const struct wire_op *ops,
			     uint32_t mask, uint32_t first, uint32_t count)
{
	if (count > WIRE_MAX_BATCH_OPS)
		count = WIRE_MAX_BATCH_OPS;
	if (packed_times_look_coarse(ops, mask, first, count))
		return batch_encode(encoder, ops, mask, first, count, true);
	return batch_encode(encoder, ops, mask, first, count, false);
}

void packed_pad(struct packed_encoder *encoder)
{
	memset(encoder->data + encoder->size, 0, sizeof(uint64_t));
	encoder->size = (encoder->size + 7) & ~(size_t)7;
}

bool packed_encode_stack(struct packed_encoder *encoder, uint32_t id, uint32_t parent,
			 uint32_t module, uint64_t address)
{
	if (encoder->size + MAX_STACK_BYTES > WIRE_MAX_DATA_BYTES)
		return false;

	uint8_t *at = packed_varint_put(encoder->data + encoder->size, id - parent);

	at = packed_varint_put(at, module);
	encoder->size = packed_varint_put(at, address) - encoder->data;
	return true;
}
