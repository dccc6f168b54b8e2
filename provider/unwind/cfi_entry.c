#include "unwind/cfi_entry.h"

#include "unwind/machine.h"

enum pointer_encoding {
	POINTER_NATIVE = 0x00,
	POINTER_ULEB = 0x01,
	POINTER_U16 = 0x02,
	POINTER_U32 = 0x03,
	POINTER_U64 = 0x04,
	POINTER_SLEB = 0x09,
	POINTER_S16 = 0x0a,
	POINTER_S32 = 0x0b,
	POINTER_S64 = 0x0c,
	POINTER_FORMAT = 0x0f,
	POINTER_FROM_ITSELF = 0x10,
	POINTER_FROM_INDEX = 0x30,
	POINTER_BASE = 0x70,
};

#define MAX_AUGMENTATION 8

uintptr_t cfi_read_pointer(struct dwarf_reader *reader, uint8_t encoding)
{
	uintptr_t base = 0;

	if ((encoding & POINTER_BASE) == POINTER_FROM_ITSELF)
		base = reader->at;
	else if (encoding & POINTER_BASE)
		reader->failed = true;

	switch (encoding & POINTER_FORMAT) {
	case POINTER_NATIVE:
	case POINTER_U64:
	case POINTER_S64:
		return base + dwarf_unsigned(reader, 8);
	case POINTER_ULEB:
		return base + dwarf_uleb(reader);
	case POINTER_SLEB:
		return base + dwarf_sleb(reader);
	case POINTER_U16:
		return base + dwarf_unsigned(reader, 2);
	case POINTER_S16:
		return base + dwarf_signed(reader, 2);
	case POINTER_U32:
		return base + dwarf_unsigned(reader, 4);
	case POINTER_S32:
		return base + dwarf_signed(reader, 4);
	default:
		reader->failed = true;
		return 0;
	}
}

struct index {
	uintptr_t frames;
	uint64_t count;
	/* Sorted pairs of a function and its entry, each as 32 bits from the index's start. */
	uintptr_t table;
};

static bool index_parse(struct range range, struct index *index)
{
	struct dwarf_reader reader = dwarf_reader_at(range, range.start);
	uint8_t version = dwarf_unsigned(&reader, 1);
	uint8_t frames_encoding = dwarf_unsigned(&reader, 1);
	uint8_t count_encoding = dwarf_unsigned(&reader, 1);
	uint8_t table_encoding = dwarf_unsigned(&reader, 1);

	index->frames = cfi_read_pointer(&reader, frames_encoding);
	index->count = cfi_read_pointer(&reader, count_encoding);
	index->table = reader.at;
	return !reader.failed && version == 1 &&
	       table_encoding == (POINTER_FROM_INDEX | POINTER_S32) &&
	       index->count <= (reader.end - reader.at) / 8;
}

uintptr_t cfi_frames_address(struct range index_range)
{
	struct index index;

	return index_parse(index_range, &index) ? index.frames : 0;
}

static uintptr_t index_word(struct range range, const struct index *index, uint64_t word)
{
	int32_t offset;

	memcpy(&offset, (const void *)(index->table + 4 * word), sizeof(offset));
	return range.start + offset;
}

/* The entry of the last function that starts at or before @instruction, or 0. */
static uintptr_t index_search(struct range range, uintptr_t instruction)
{
	struct index index;
	uint64_t low = 0;

	if (!index_parse(range, &index))
		return 0;
	for (uint64_t high = index.count; low < high;) {
		uint64_t middle = low + (high - low) / 2;

		if (index_word(range, &index, 2 * middle) <= instruction)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? index_word(range, &index, 2 * low - 1) : 0;
}

/* A reader of just the record at @address, past its length. */
static struct dwarf_reader record_open(struct range frames, uintptr_t address)
{
	struct dwarf_reader reader = dwarf_reader_at(frames, address);
	uint64_t length = dwarf_unsigned(&reader, 4);

	if (length == UINT32_MAX)
		length = dwarf_unsigned(&reader, 8);
	if (length > reader.end - reader.at)
		reader.failed = true;
	else
		reader.end = reader.at + length;
	return reader;
}

static bool augmentation_parse(struct dwarf_reader data, const char *letters,
			       struct cfi_entry *entry)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			entry->pointer_encoding = dwarf_unsigned(&data, 1);
		else if (*letters == 'P')
			cfi_read_pointer(&data, dwarf_unsigned(&data, 1) & POINTER_FORMAT);
		else if (*letters == 'L')
			dwarf_skip(&data, 1);
		else if (*letters == 'S')
			entry->is_signal_frame = true;
		/* aarch64's marks for the key that signs return addresses, and for tagged frames.
		 */
		else if (*letters != 'B' && *letters != 'G')
			return false;
	}
	return !data.failed;
}

static bool common_parse(struct dwarf_reader reader, uint32_t wanted_id, struct cfi_entry *entry,
			 bool *is_augmented)
{
	char letters[MAX_AUGMENTATION + 1] = {0};
	uint32_t id = dwarf_unsigned(&reader, 4);
	uint8_t version = dwarf_unsigned(&reader, 1);

	for (int i = 0; (letters[i] = dwarf_unsigned(&reader, 1)); i++)
		if (i == MAX_AUGMENTATION)
			return false;
	/* Version 4 tells the sizes of an address and of a segment selector. */
	if (version == 4 && dwarf_unsigned(&reader, 2) != sizeof(uintptr_t))
		return false;
	entry->code_factor = dwarf_uleb(&reader);
	entry->data_factor = dwarf_sleb(&reader);

	uint64_t return_column = version == 1 ? dwarf_unsigned(&reader, 1) : dwarf_uleb(&reader);

	if (id != wanted_id || (version != 1 && version != 3 && version != 4) ||
	    return_column != CFI_RETURN)
		return false;
	*is_augmented = letters[0] != '\0';
	if (*is_augmented) {
		uint64_t bytes = dwarf_uleb(&reader);

		if (letters[0] != 'z' || !augmentation_parse(reader, letters + 1, entry))
			return false;
		dwarf_skip(&reader, bytes);
	}
	entry->common_program = reader;
	return !reader.failed;
}

/* Fails for a CIE, and for an FDE of a function that the linker dropped. */
static bool entry_parse(const struct cfi_tables *tables, uintptr_t address, struct cfi_entry *entry)
{
	struct dwarf_reader reader = record_open(tables->frames, address);
	uint32_t common_id = tables->is_debug_frame ? UINT32_MAX : 0;
	uintptr_t here = reader.at;
	uint32_t link = dwarf_unsigned(&reader, 4);
	uintptr_t common = tables->is_debug_frame ? tables->frames.start + link : here - link;
	bool is_augmented = false;

	*entry = (struct cfi_entry){.address = address, .bias = tables->bias};
	if (reader.failed || link == common_id ||
	    !common_parse(record_open(tables->frames, common), common_id, entry, &is_augmented))
		return false;

	uintptr_t start = cfi_read_pointer(&reader, entry->pointer_encoding);

	entry->code.start = tables->bias + start;
	entry->code.end = entry->code.start +
			  cfi_read_pointer(&reader, entry->pointer_encoding & POINTER_FORMAT);
	if (is_augmented)
		dwarf_skip(&reader, dwarf_uleb(&reader));
	entry->program = reader;
	return !reader.failed && (intptr_t)start > 0 && entry->code.start < entry->code.end;
}

bool cfi_entry_next(const struct cfi_tables *tables, uintptr_t *at, struct cfi_entry *entry)
{
	for (;;) {
		uintptr_t address = *at;
		struct dwarf_reader record = record_open(tables->frames, address);

		if (record.failed)
			return false;
		*at = record.end;
		if (entry_parse(tables, address, entry))
			return true;
	}
}

static uintptr_t sorted_search(const struct cfi_tables *tables, uintptr_t instruction)
{
	size_t low = 0;

	for (size_t high = tables->sorted_count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (tables->sorted[middle].function <= instruction)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? tables->sorted[low - 1].entry : 0;
}

bool cfi_entry_find(const struct cfi_tables *tables, uintptr_t instruction, struct cfi_entry *entry)
{
	if (tables->first && !tables->sorted) {
		for (uintptr_t at = tables->first; cfi_entry_next(tables, &at, entry);)
			if (range_has(entry->code, instruction))
				return true;
		return false;
	}

	uintptr_t address = tables->sorted ? sorted_search(tables, instruction)
					   : index_search(tables->index, instruction);

	return entry_parse(tables, address, entry) && range_has(entry->code, instruction);
}

bool cfi_covers(const struct cfi_tables *tables, uintptr_t instruction)
{
	struct cfi_entry entry;

	return cfi_entry_find(tables, instruction, &entry);
}

bool cfi_starts_function(const struct cfi_tables *tables, uintptr_t address)
{
	struct cfi_entry entry;

	return cfi_entry_find(tables, address, &entry) && entry.code.start == address;
}
