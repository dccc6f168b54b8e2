/* Seeded properties of the packed encoder and decoder. */
#include <glib.h>

#include "analyzer/collector/packer.h"
#include "analyzer/trace/column_decoder.h"
#include "analyzer/trace/inflater.h"
#include "analyzer/trace/packed_decoder.h"
#include "tests/provider/fuzz_targets.h"
#include "wire/packed_encoder.h"

#define OPS 3000

static struct packed_encoder encoder;
static struct packer packer;
static struct wire_op ops[OPS], decoded[WIRE_MAX_BATCH_OPS];

/* Every width up to @max_bits is as likely as any other. */
static uint64_t number_draw(GRand *random, int max_bits)
{
	uint64_t value = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
	int bits = g_rand_int_range(random, 0, max_bits + 1);

	return bits ? value >> (64 - bits) : 0;
}

static struct wire_op site_draw(GRand *random)
{
	struct wire_op op = {.type = g_rand_int_range(random, 0, WIRE_OP_COUNT)};

	if (op.type == WIRE_OP_FREE || g_rand_boolean(random))
		return (struct wire_op){.type = WIRE_OP_FREE, .stack = number_draw(random, 3)};
	op.stack = number_draw(random, 24);
	op.size = number_draw(random, 64);
	op.detail = number_draw(random, 64);
	op.other = packed_has_other(op.type) ? number_draw(random, 64) : 0;
	return op;
}

static void ops_draw(GRand *random)
{
	/* Of ten operations, this many repeat an earlier one. */
	int repeats = g_rand_int_range(random, 0, 11);
	uint64_t ticks = g_rand_boolean(random) ? PACKED_COARSE_TICKS : 1;
	uint64_t time = number_draw(random, 50) * ticks;

	for (int i = 0; i < OPS; i++) {
		bool is_repeat = i && g_rand_int_range(random, 0, 10) < repeats;

		ops[i] = is_repeat ? ops[i - 1 - number_draw(random, 9) % i] : site_draw(random);
		if (!is_repeat)
			ops[i].ptr = (i ? ops[i - 1].ptr : 0) + number_draw(random, 64) -
				     8 * number_draw(random, 12);
		time += number_draw(random, repeats == 10 ? 2 : 30) * ticks +
			!g_rand_int_range(random, 0, 500);
		ops[i].time = time;
	}
}

static void test_batches_round_trip(void)
{
	for (guint32 seed = 0; seed < 200; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);

		ops_draw(random);
		for (uint32_t first = 0, count; first < OPS; first += count) {
			count = packed_encode_batch(&encoder, ops, UINT32_MAX, first, OPS - first);
			g_assert_cmpuint(count, >, 0);
			g_assert_true(packed_decode_batch(encoder.data, encoder.size, count,
							  ops[first].time, decoded));
			g_assert_cmpmem(decoded, count * sizeof(*ops), &ops[first],
					count * sizeof(*ops));
			g_assert_false(packed_decode_batch(encoder.data, encoder.size - 8, count,
							   ops[first].time, decoded));
		}
	}
}

/* In slices of many lengths. */
static bool column_decode(const uint8_t *data, size_t size, uint32_t count, uint64_t begin,
			  struct wire_op *result)
{
	static struct column_decoder decoder;
	bool is_sound = column_decoder_open(&decoder, data, size, count, begin);

	for (uint32_t done = 0, slice; is_sound && done < count; done += slice) {
		slice = MIN(count - done, 1 + done % 300);
		is_sound = column_decoder_read(&decoder, slice, result + done);
	}
	return is_sound;
}

static void test_collected_batches_round_trip(void)
{
	struct inflater *inflater = inflater_create();
	unsigned compressed = 0;

	for (guint32 seed = 0; seed < 200; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		size_t subbuffer_bytes = 8192 << seed % 8;
		struct wire_packed event;

		ops_draw(random);
		packer_init(&packer, subbuffer_bytes);
		for (uint32_t first = 0; first < OPS; first += event.count) {
			event = packer_pack_ops(&packer, ops + first, OPS - first);
			g_assert_cmpuint(event.count, >, 0);
			g_assert_cmpuint(event.size, <=, subbuffer_bytes / 2);
			g_assert_cmpuint(event.size % 8, ==, 0);
			if (!event.is_compressed)
				continue;
			compressed++;
			g_assert_true(inflater_run(inflater, &event.data, &event.size));
			g_assert_true(column_decode(event.data, event.size, event.count,
						    event.begin, decoded));
			g_assert_cmpmem(decoded, event.count * sizeof(*ops), &ops[first],
					event.count * sizeof(*ops));
			g_assert_false(column_decode(event.data, event.size, event.count - 1,
						     event.begin, decoded));
		}
		packer_deinit(&packer);
	}
	g_assert_cmpuint(compressed, >, 200);
	inflater_destroy(inflater);
}

static void test_a_loop_takes_little_room(void)
{
	for (int i = 0; i < OPS; i++)
		ops[i] = (struct wire_op){.time = 64 * i,
					  .type = i % 2,
					  .ptr = 0x5000 + i / 2 * 48,
					  .stack = i % 2 ? 0 : 8 + i % 10};
	packer_init(&packer, 256 << 10);

	struct wire_packed event = packer_pack_ops(&packer, ops, OPS);

	g_assert_cmpuint(event.count, ==, OPS);
	g_assert_cmpuint(event.size, <, OPS / 10);
	packer_deinit(&packer);
}

/* Released traces hold these bytes, so the encoder and decoder must not change in step. */
static void test_known_batch(void)
{
	static const struct wire_op known[] = {
		{.time = 1001, .type = WIRE_OP_MALLOC, .ptr = 0x5000, .size = 24, .stack = 9},
		{.time = 1041, .type = WIRE_OP_FREE, .ptr = 0x5000},
		{.time = 1300, .type = WIRE_OP_MALLOC, .ptr = 0x5020, .size = 24, .stack = 9},
		{.time = 9999, .type = WIRE_OP_REALLOC, .ptr = 0x7f00, .other = 0x5020, .stack = 8},
	};
	static const uint64_t words[] = {0x5000cc003082486, 0xc044c04440e01814, 0x4bb82f87ecd};

	g_assert_true(packed_decode_batch((const uint8_t *)words, sizeof(words), 4, 1001, decoded));
	g_assert_cmpmem(decoded, sizeof(known), known, sizeof(known));

	static const uint8_t columns[] = {
		/* The header. */
		1, 0, 0, 0, 12, 0, 0, 0, 4, 0, 0, 0, 4, 0, 0, 0, 3, 0, 0, 0, 5, 0, 0, 0, 2, 0, 0, 0,
		/* Three definitions, and the sites. */
		0, 18, 24, 0, 1, 17, 0, 0, 4, 16, 0, 0, 0, 0, 1, 0,
		/* Times of 0, 40, 259 and 8699, and their low bytes. */
		0, 40, 0x41, 0x80, 0x03, 0xfb, 0x21,
		/* Pointers: aligned, recent, aligned, aligned and recent. */
		0x9a, 0x00, 0x84, 0x95, 0x00, 0x00, 0xdc, [58 + COLUMNS_SPARE_BYTES] = 0};

	memset(decoded, 0, sizeof(known));
	g_assert_true(column_decode(columns, 58, 4, 1001, decoded));
	g_assert_cmpmem(decoded, sizeof(known), known, sizeof(known));
}

static void test_stacks_round_trip(void)
{
	static struct packed_node nodes[WIRE_MAX_DATA_BYTES], read_back[WIRE_MAX_DATA_BYTES];
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	const uint32_t first = 70000;
	uint32_t count = 0;

	encoder.size = 0;
	for (;; count++) {
		struct packed_node *node = &nodes[count];

		*node = (struct packed_node){first + count - 1 - number_draw(random, 16),
					     number_draw(random, 32), number_draw(random, 64)};
		if (!packed_encode_stack(&encoder, first + count, node->parent, node->module,
					 node->address))
			break;
	}
	packed_pad(&encoder);
	g_assert_true(packed_decode_stacks(encoder.data, encoder.size, first, count, read_back));
	g_assert_cmpmem(read_back, count * sizeof(*nodes), nodes, count * sizeof(*nodes));
	g_assert_false(packed_decode_stacks(encoder.data, encoder.size, WIRE_FIRST_STACK, count,
					    read_back));
}

static void test_damaged_batches(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	uint8_t input[2 + WIRE_MAX_DATA_BYTES];
	unsigned accepted = 0;

	ops_draw(random);
	for (int round = 0; round < 5000; round++) {
		uint16_t count = packed_encode_batch(&encoder, ops, UINT32_MAX, round % 2000, 200);

		memcpy(input, &count, 2);
		memcpy(input + 2, encoder.data, encoder.size);
		input[g_rand_int_range(random, 0, 2 + encoder.size)] ^= 1 << round % 8;
		accepted += fuzz_packed(input, 2 + encoder.size);
	}
	/* A flipped bit in a value gives another valid batch; one in the structure does not. */
	g_assert_cmpuint(accepted, >, 100);
	g_assert_cmpuint(accepted, <, 4900);
}

static void test_damaged_columns(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	struct column_encoder *columns = &packer.columns;
	unsigned accepted = 0;

	ops_draw(random);
	for (int round = 0; round < 5000; round++) {
		uint16_t count = column_encode(columns, ops + round % 2000, 200, COLUMNS_MAX_BYTES);
		g_autoptr(GByteArray) input = g_byte_array_new();

		g_byte_array_append(input, (const uint8_t *)&count, sizeof(count));
		g_byte_array_append(input, (const uint8_t *)&columns->header,
				    sizeof(columns->header));
		for (enum column column = 0; column < COLUMN_COUNT; column++)
			g_byte_array_append(input, columns->columns[column],
					    columns->header.sizes[column]);
		g_assert_true(fuzz_packed(input->data, input->len));
		input->data[g_rand_int_range(random, 0, (int)input->len)] ^= 1 << round % 8;
		accepted += fuzz_packed(input->data, input->len);
	}
	g_assert_cmpuint(accepted, >, 100);
	g_assert_cmpuint(accepted, <, 4900);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/codec/batches-round-trip", test_batches_round_trip);
	g_test_add_func("/codec/known-batch", test_known_batch);
	g_test_add_func("/codec/stacks-round-trip", test_stacks_round_trip);
	g_test_add_func("/codec/damaged-batches", test_damaged_batches);
	g_test_add_func("/codec/collected-batches-round-trip", test_collected_batches_round_trip);
	g_test_add_func("/codec/a-loop-takes-little-room", test_a_loop_takes_little_room);
	g_test_add_func("/codec/damaged-columns", test_damaged_columns);
	return g_test_run();
}
