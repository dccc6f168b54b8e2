#include "unwind/cfi_index.h"

#include "base/system.h"
#include "unwind/cfi_entry.h"

#define MIN_SORTED_ENTRIES 16

struct range cfi_index_span(const struct cfi_tables *tables)
{
	struct range span = {0, 0};
	struct cfi_entry entry;

	for (uintptr_t at = tables->first; cfi_entry_next(tables, &at, &entry);) {
		if (!span.start || entry.code.start < span.start)
			span.start = entry.code.start;
		if (entry.code.end > span.end)
			span.end = entry.code.end;
	}
	return span;
}

static void heap_sift(struct cfi_sorted_entry *entries, size_t parent, size_t count)
{
	struct cfi_sorted_entry moved = entries[parent];

	for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
		child += child + 1 < count && entries[child + 1].function > entries[child].function;
		if (entries[child].function <= moved.function)
			break;
		entries[parent] = entries[child];
	}
	entries[parent] = moved;
}

/* qsort() may call malloc. */
static void heap_sort(struct cfi_sorted_entry *entries, size_t count)
{
	for (size_t parent = count / 2; parent--;)
		heap_sift(entries, parent, count);
	while (count-- > 1) {
		struct cfi_sorted_entry largest = entries[0];

		entries[0] = entries[count];
		entries[count] = largest;
		heap_sift(entries, 0, count);
	}
}

/* Returns how many entries there are for @code, and stores the first @capacity of them. */
static size_t entries_collect(const struct cfi_tables *tables, struct range code,
			      struct cfi_sorted_entry *entries, size_t capacity)
{
	struct cfi_entry entry;
	size_t count = 0;

	for (uintptr_t at = tables->first; cfi_entry_next(tables, &at, &entry);) {
		if (!range_has(code, entry.code.start))
			continue;
		if (count < capacity)
			entries[count] = (struct cfi_sorted_entry){entry.code.start, entry.address};
		count++;
	}
	return count;
}

void cfi_index_make(struct cfi_tables *tables, struct range code)
{
	size_t count = entries_collect(tables, code, NULL, 0);
	struct cfi_sorted_entry *entries =
		count >= MIN_SORTED_ENTRIES ? pages_map(count * sizeof(*entries)) : NULL;

	if (!entries)
		return;
	entries_collect(tables, code, entries, count);
	heap_sort(entries, count);
	tables->sorted = entries;
	tables->sorted_count = count;
}

void cfi_index_drop(struct cfi_tables *tables)
{
	if (tables->sorted)
		pages_unmap(tables->sorted, tables->sorted_count * sizeof(*tables->sorted));
	tables->sorted = NULL;
}
