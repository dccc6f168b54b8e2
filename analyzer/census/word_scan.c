#include "analyzer/census/word_scan.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/base/text_file.h"

#define WORD_BYTES sizeof(uint64_t)
#define BUFFER_BYTES (256 << 10)
#define PAGES_AT_ONCE 16384
#define MAX_BASE_OFFSET (1 << 24)
#define KNOWN_TABLES 4096

/* What a word may point into: memory that can hold blocks, or a module's tables of methods. */
struct target_span {
	uint64_t start;
	uint64_t end;
	bool is_constant;
};

struct known_table {
	uint64_t address;
	uint64_t base_offset;
};

struct word_scan {
	struct process_memory *memory;
	struct census_writer *writer;
	/** Of struct target_span, by address. */
	GArray *targets;
	const struct target_span *last_target;
	uint64_t lowest;
	uint64_t width;
	uint64_t earlier_free;
	bool has_copy_of_free;
	struct known_table tables[KNOWN_TABLES];
	uint64_t buffer[BUFFER_BYTES / WORD_BYTES];
	bool are_written[PAGES_AT_ONCE];
};

static void targets_collect(struct word_scan *scan, const struct process_modules *modules)
{
	for (guint i = 0; i < scan->memory->regions->len; i++) {
		const struct memory_region *region = memory_region_at(scan->memory, i);
		const struct process_module *module = process_modules_find(modules, region->start);
		struct target_span span = {region->start, region->end,
					   module && region->inode && !region->is_writable};
		/* An allocator may hand out its own variables. */
		bool is_variables = module && region->inode && module != modules->allocator;
		bool can_have_blocks =
			(region->is_writable || region->is_touched || !*region->path) &&
			!is_variables && strcmp(region->path, "[stack]") != 0;

		if (!span.is_constant && !can_have_blocks)
			continue;
		if (!scan->targets->len)
			scan->lowest = span.start;
		scan->width = span.end - scan->lowest;
		g_array_append_val(scan->targets, span);
	}
	scan->last_target = (const struct target_span *)(void *)scan->targets->data;
}

static int target_compare(const void *key, const void *item)
{
	const struct target_span *span = item;
	uint64_t address = *(const uint64_t *)key;

	return (address >= span->end) - (address < span->start);
}

/*
 * In the Itanium C++ ABI the second word before a table of virtual methods leads from a base class
 * back to the start of its object. Returns that distance, or 0.
 */
static uint64_t base_offset_find(struct word_scan *scan, uint64_t table)
{
	struct known_table *known = &scan->tables[table / WORD_BYTES % KNOWN_TABLES];

	if (known->address != table) {
		uint64_t offset = -process_memory_word(scan->memory, table - 2 * WORD_BYTES);

		*known = (struct known_table){
			table, offset < MAX_BASE_OFFSET && !(offset % WORD_BYTES) ? offset : 0};
	}
	return known->base_offset;
}

static inline void word_take(struct word_scan *scan, uint64_t address, uint64_t value,
			     bool can_be_block)
{
	if (value - scan->lowest >= scan->width)
		return;

	const struct target_span *target = scan->last_target;

	if (target_compare(&value, target))
		target = bsearch(&value, scan->targets->data, scan->targets->len, sizeof(*target),
				 target_compare);
	if (!target)
		return;
	scan->last_target = target;
	if (value == scan->earlier_free && scan->writer->area.kind <= AREA_THREAD_LOCAL)
		scan->has_copy_of_free = true;
	if (target->is_constant)
		value = can_be_block && !(value % WORD_BYTES) ? base_offset_find(scan, value) : 0;
	if (value)
		census_writer_add(scan->writer,
				  (struct census_word){address, value, target->is_constant});
}

static bool span_scan(struct word_scan *scan, const struct memory_region *region, uint64_t start,
		      uint64_t end, GError **error)
{
	bool can_be_block = scan->writer->area.kind <= AREA_MAPPING;

	while (start < end) {
		size_t bytes = process_memory_read(scan->memory, start, scan->buffer,
						   MIN(end - start, BUFFER_BYTES));

		/* A file may have been cut short, and then the program cannot read it either. */
		if (bytes < WORD_BYTES)
			return (region->inode && region->is_shared) ||
			       text_refuse(error, "cannot read its memory at 0x%" PRIx64, start);
		for (size_t i = 0; i < bytes / WORD_BYTES; i++, start += WORD_BYTES)
			word_take(scan, start, scan->buffer[i], can_be_block);
	}
	return true;
}

/* Skips the pages that were never written, of which a reservation may have billions. */
static bool region_scan(struct word_scan *scan, const struct memory_region *region, uint64_t start,
			uint64_t end, GError **error)
{
	uint64_t page_bytes = scan->memory->page_bytes;

	for (uint64_t base = start - start % page_bytes; base < end;
	     base += PAGES_AT_ONCE * page_bytes) {
		size_t count = MIN((end - base + page_bytes - 1) / page_bytes, PAGES_AT_ONCE);

		process_memory_find_written(scan->memory, region, base, count, scan->are_written);
		for (size_t first = 0, last; first < count; first = last + 1) {
			for (last = first; last < count && scan->are_written[last];)
				last++;
			if (last > first &&
			    !span_scan(scan, region, MAX(start, base + first * page_bytes),
				       MIN(end, base + last * page_bytes), error))
				return false;
		}
	}
	return true;
}

static bool plan_scan(struct word_scan *scan, const struct memory_plan *plan, GError **error)
{
	for (guint i = 0; i < plan->marks->len; i++) {
		const struct plan_mark *mark = &g_array_index(plan->marks, struct plan_mark, i);
		/* Each region was marked, so no piece of the flat plan crosses its ends. */
		const struct memory_region *region =
			process_memory_find(scan->memory, mark->area.start);

		if (!region || !region->is_touched || region->is_device ||
		    (region->is_shared && !region->is_writable))
			continue;
		census_writer_open_area(scan->writer, &mark->area);
		if (!region_scan(scan, region, mark->area.start, MIN(mark->end, region->end),
				 error))
			return false;
	}
	for (guint i = 0; i < plan->loose_values->len; i++) {
		const struct loose_value *loose =
			&g_array_index(plan->loose_values, struct loose_value, i);

		census_writer_open_area(scan->writer, &loose->area);
		word_take(scan, 0, loose->value, false);
	}
	return true;
}

bool word_scan_run(const struct memory_plan *plan, const struct process_modules *modules,
		   uint64_t earlier_free, struct census_writer *writer, GError **error)
{
	struct word_scan *scan = g_new0(struct word_scan, 1);
	g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(struct target_span));

	scan->memory = modules->memory;
	scan->writer = writer;
	scan->targets = targets;
	scan->earlier_free = earlier_free;
	targets_collect(scan, modules);

	bool is_scanned = plan_scan(scan, plan, error);

	if (scan->has_copy_of_free) {
		census_writer_open_area(writer, &(struct census_area){.kind = AREA_COPY_OF_FREE});
		census_writer_add(writer, (struct census_word){.value = earlier_free});
	}
	g_free(scan);
	return is_scanned;
}
