#include "analyzer/trace/packed_decoder.h"

#include <endian.h>
#include <string.h>

#include "provider/wire/packed_model.h"

#define INLINED static inline __attribute__((always_inline))

/* More than one operation can take, so that the end needs checking only between operations. */
#define PADDING_BYTES 72

struct batch_decoder {
	const uint8_t *data;
	size_t bit;
	uint64_t ready;
	bool is_damaged;
	struct packed_history *history;
	uint32_t site_count;
	uint32_t pointer_count;
	uint8_t previous_site;
	uint32_t previous_new_stack;
};

/* Makes the next 57 bits ready. That is enough for all of an operation but its wide numbers. */
INLINED void bits_fill(struct batch_decoder *batch)
{
	uint64_t word;

	memcpy(&word, batch->data + batch->bit / 8, sizeof(word));
	batch->ready = le64toh(word) >> batch->bit % 8;
}

INLINED uint64_t bits_take(struct batch_decoder *batch, unsigned count)
{
	uint64_t value = batch->ready & ((1ULL << count) - 1);

	batch->ready >>= count;
	batch->bit += count;
	return value;
}

INLINED uint64_t wide_take(struct batch_decoder *batch)
{
	unsigned width = bits_take(batch, PACKED_LENGTH_BITS) + 1;
	uint64_t value;

	bits_fill(batch);
	if (width <= 56) {
		value = bits_take(batch, width);
	} else {
		value = bits_take(batch, 32);
		bits_fill(batch);
		value |= bits_take(batch, width - 32) << 32;
	}
	bits_fill(batch);
	return value;
}

INLINED uint64_t number_take(struct batch_decoder *batch, uint32_t widths)
{
	unsigned choice = bits_take(batch, 2);

	return choice == 3 ? wide_take(batch) : bits_take(batch, widths >> 8 * choice & 0xff);
}

INLINED uint8_t site_define(struct batch_decoder *batch)
{
	struct packed_site site = {.type = bits_take(batch, PACKED_TYPE_BITS)};
	uint64_t stack = batch->previous_new_stack +
			 packed_unzigzag(number_take(batch, PACKED_STACK_WIDTHS));
	uint8_t index = batch->site_count++;

	site.stack = stack;
	site.size = number_take(batch, PACKED_SIZE_WIDTHS);
	site.detail = number_take(batch, PACKED_SIZE_WIDTHS);
	batch->is_damaged |= site.type >= WIRE_OP_COUNT || stack >= WIRE_MAX_STACKS;
	batch->previous_new_stack = site.stack;
	batch->history->sites[index] = site;
	bits_fill(batch);
	return index;
}

INLINED const struct packed_site *site_take(struct batch_decoder *batch, enum packed_form form)
{
	struct packed_site *sites = batch->history->sites;
	uint8_t index = sites[batch->previous_site].successor;

	if (form == PACKED_NEW_SITE)
		index = site_define(batch);
	else /* Arithmetic, as which of the two it is cannot be predicted. */
		index = (index & -(form == PACKED_EXPECTED_SITE)) |
			bits_take(batch, (form - PACKED_EXPECTED_SITE) * PACKED_SITE_BITS);
	if (__builtin_expect(index >= batch->site_count, 0)) {
		batch->is_damaged = true;
		index = 0;
	}
	sites[batch->previous_site].successor = index;
	batch->previous_site = index;
	return &sites[index];
}

INLINED uint64_t pointer_take(struct batch_decoder *batch, uint64_t base)
{
	enum packed_pointer choice = bits_take(batch, 2);
	uint64_t *pointers = batch->history->pointers;
	uint64_t pointer = 0;

	if (choice == PACKED_FAR) {
		pointer = base + packed_distance(wide_take(batch));
	} else if (choice == PACKED_NEARBY) {
		pointer = base + packed_distance(bits_take(batch, PACKED_NEARBY_BITS));
	} else {
		uint32_t age = bits_take(
			batch, PACKED_VERY_RECENT_BITS +
				       choice * (PACKED_RECENT_BITS - PACKED_VERY_RECENT_BITS));

		if (age < batch->pointer_count)
			pointer = pointers[(batch->pointer_count - 1 - age) % PACKED_POINTERS];
		else
			batch->is_damaged = true;
	}
	pointers[batch->pointer_count++ % PACKED_POINTERS] = pointer;
	return pointer;
}

bool packed_decode_batch(const uint8_t *data, size_t size, uint32_t count, uint64_t begin,
			 struct wire_op *ops)
{
	static const struct packed_site plain_free = {.type = WIRE_OP_FREE};
	uint8_t padded[WIRE_MAX_DATA_BYTES + PADDING_BYTES];
	struct packed_history history;
	struct batch_decoder batch = {.data = padded, .history = &history, .site_count = 1};
	uint64_t bases[2] = {0, 0};
	uint64_t time = begin;

	if (!size || size > WIRE_MAX_DATA_BYTES || count > WIRE_MAX_BATCH_OPS)
		return false;
	memcpy(padded, data, size);
	memset(padded + size, 0, PADDING_BYTES);
	history.sites[0] = (struct packed_site){0};

	bits_fill(&batch);

	bool is_coarse = bits_take(&batch, 1);
	uint32_t time_widths = is_coarse ? PACKED_COARSE_TIME_WIDTHS : PACKED_TIME_WIDTHS;
	uint64_t ticks = is_coarse ? PACKED_COARSE_TICKS : 1;

	for (struct wire_op *op = ops; op < ops + count; op++) {
		bits_fill(&batch);

		enum packed_form form = bits_take(&batch, 2);
		bool is_plain_free = form == PACKED_PLAIN_FREE;
		const struct packed_site *site =
			is_plain_free ? &plain_free : site_take(&batch, form);

		batch.is_damaged |= __builtin_add_overflow(
			time, number_take(&batch, time_widths) * ticks, &time);
		bases[is_plain_free] = pointer_take(&batch, bases[is_plain_free]);
		*op = (struct wire_op){
			.time = time,
			.ptr = bases[is_plain_free],
			.size = site->size,
			.detail = site->detail,
			.other = packed_has_other(site->type) ? pointer_take(&batch, 0) : 0,
			.stack = site->stack,
			.type = site->type,
		};
		if (batch.is_damaged || batch.bit > 8 * size)
			return false;
	}
	return (batch.bit + 63) / 64 * 8 == size;
}

bool packed_decode_stacks(const uint8_t *data, size_t size, uint32_t first_id, uint32_t count,
			  struct packed_node *nodes)
{
	if (!size || size > WIRE_MAX_DATA_BYTES || count > size || first_id < WIRE_FIRST_STACK ||
	    first_id > WIRE_MAX_STACKS - count)
		return false;

	const uint8_t *end = data + size;

	for (uint32_t i = 0; i < count; i++) {
		uint64_t back, module, address;

		if (!packed_varint_take(&data, end, &back) ||
		    !packed_varint_take(&data, end, &module) ||
		    !packed_varint_take(&data, end, &address) || !back || back > first_id + i ||
		    module > UINT32_MAX)
			return false;
		nodes[i] = (struct packed_node){first_id + i - back, module, address};
		if (nodes[i].parent >= WIRE_STOP_COUNT && nodes[i].parent < WIRE_FIRST_STACK)
			return false;
	}
	return end - data < 8;
}
