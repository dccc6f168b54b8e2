#include "tests/provider/fuzz_targets.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/trace/column_decoder.h"
#include "analyzer/trace/packed_decoder.h"
#include "unwind/cfi_entry.h"
#include "unwind/cfi_step.h"

#define MAX_FUNCTIONS 16
#define INDEX_HEADER_BYTES 12

static void require(bool holds)
{
	if (!holds)
		abort();
}

bool fuzz_packed(const uint8_t *input, size_t size)
{
	static struct wire_op ops[COLUMNS_MAX_OPS];
	static struct column_decoder columns;
	static struct packed_node nodes[WIRE_MAX_DATA_BYTES];
	const uint32_t first = 300;
	uint16_t count;

	if (size < sizeof(count))
		return false;
	memcpy(&count, input, sizeof(count));
	input += sizeof(count);
	size -= sizeof(count);

	if (packed_decode_stacks(input, size, first, count, nodes))
		for (uint32_t i = 0; i < count; i++)
			require(nodes[i].parent < first + i);

	/* A copy of just the promised size, so that a sanitizer sees any read beyond. */
	uint8_t *copy = calloc(1, size + COLUMNS_SPARE_BYTES);

	require(copy);
	memcpy(copy, input, size);

	bool is_batch = packed_decode_batch(input, size, count, 1, ops) ||
			(column_decoder_open(&columns, copy, size, count, 1) &&
			 column_decoder_read(&columns, count, ops));

	free(copy);
	if (!is_batch)
		return false;
	for (uint32_t i = 0; i < count; i++)
		require(ops[i].type < WIRE_OP_COUNT && ops[i].stack < WIRE_MAX_STACKS &&
			ops[i].time >= (i ? ops[i - 1].time : 1));
	return true;
}

static bool word_invent(uintptr_t address, uint64_t *word, void *unused)
{
	(void)unused;
	*word = address * 3;
	return address % 8 == 0;
}

static bool instruction_try(const struct cfi_tables *tables, uintptr_t instruction)
{
	struct registers registers = {.known = UINT32_MAX};
	struct cfi_row row;

	if (!cfi_find_row(tables, instruction, &row))
		return false;
	require(row.cfa.how == CFI_IS_REGISTER || row.cfa.how == CFI_IS_EXPRESSION);
	for (unsigned i = 0; i < CFI_REGISTERS; i++)
		require(row.registers[i].source < CFI_REGISTERS);
	cfi_step(tables, &row, &(struct cfi_memory){word_invent, NULL}, &registers);
	return true;
}

bool fuzz_unwind_tables(const uint8_t *input, size_t size)
{
	struct range all = {(uintptr_t)input, (uintptr_t)input + size};
	struct cfi_tables tables = {.index = all, .frames = all};
	bool is_accepted = false;

	/* Asks about the functions that the index lists, if it is laid out as linkers do. */
	for (size_t i = 0; i < MAX_FUNCTIONS && INDEX_HEADER_BYTES + 8 * i + 4 <= size; i++) {
		int32_t offset;

		memcpy(&offset, input + INDEX_HEADER_BYTES + 8 * i, sizeof(offset));
		for (uintptr_t into = 0; into < 200; into = 3 * into + 1)
			is_accepted |= instruction_try(&tables, all.start + offset + into);
	}
	/* The same bytes as tables without an index, of either layout. */
	for (int is_debug_frame = 0; is_debug_frame <= 1; is_debug_frame++) {
		struct cfi_entry entry;
		uintptr_t first = cfi_frames_address(all) ?: all.start;

		tables = (struct cfi_tables){
			.frames = all, .first = first, .is_debug_frame = is_debug_frame};
		for (int i = 0; i < MAX_FUNCTIONS && cfi_entry_next(&tables, &first, &entry); i++)
			instruction_try(&tables, entry.code.end - 1);
	}
	return is_accepted;
}

#ifdef FUZZ_TARGET
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	FUZZ_TARGET(input, size);
	return 0;
}
#endif
