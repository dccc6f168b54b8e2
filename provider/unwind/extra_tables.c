#include "unwind/extra_tables.h"

#include "base/lock.h"
#include "base/system.h"
#include "loader/keeper_link.h"
#include "unwind/cfi_index.h"
#include "unwind/file_tables.h"

#define PAGE_BYTES ((uintptr_t)4096)

struct extra {
	/** A module's addresses, or those that a registration spans. */
	struct range code;
	/** Its `frames` may be empty. Its `sorted` is made when first needed. */
	struct cfi_tables tables;
	/** What __register_frame() was given, or NULL for a module's tables. */
	const void *registered;
	/** The pages of a file that were mapped for it. */
	struct range mapped;
	bool is_sorted;
};

/* Under tables_lock. It grows with the loaded modules and the live registrations. */
static struct extra *extras;
static size_t extra_count, extra_bytes;

struct cfi_tables module_tables(const struct loaded_module *module)
{
	struct range index = elf_image_segment(&module->image, PT_GNU_EH_FRAME);

	if (index.end > elf_image_segment_at(&module->image, index.start).end)
		index = (struct range){0, 0};
	return (struct cfi_tables){
		.index = index,
		.frames = elf_image_segment_at(&module->image, cfi_frames_address(index)),
	};
}

static bool extras_reserve(size_t count)
{
	if ((extra_count + count) * sizeof(*extras) <= extra_bytes)
		return true;

	size_t bytes = extra_bytes ? 2 * extra_bytes : PAGE_BYTES;
	struct extra *grown = pages_grow(extras, extra_bytes, bytes);

	if (grown) {
		extras = grown;
		extra_bytes = bytes;
	}
	return grown;
}

static void extra_add(struct extra extra)
{
	extras[extra_count] = extra;
	STORE_RELAXED(extra_count, extra_count + 1);
}

static void extra_remove(struct extra *extra)
{
	cfi_index_drop(&extra->tables);
	if (extra->mapped.start)
		pages_unmap((void *)extra->mapped.start, extra->mapped.end - extra->mapped.start);
	STORE_RELAXED(extra_count, extra_count - 1);
	*extra = extras[extra_count];
}

/* Adds records even where the file has nothing, so that it is read only once. */
static void module_read(const struct loaded_module *module)
{
	struct range code = module->image.range;
	struct file_tables found;

	for (size_t i = 0; i < extra_count; i++)
		if (!extras[i].registered && extras[i].code.start == code.start)
			return;
	if (!extras_reserve(2))
		return;
	file_tables_read(module, &found);
	extra_add(
		(struct extra){.code = code, .tables = found.debug_frame, .mapped = found.mapped});
	if (!module_tables(module).frames.start)
		extra_add((struct extra){.code = code, .tables = found.eh_frame});
}

static bool extra_covers(struct extra *extra, uintptr_t instruction)
{
	if (!range_has(extra->code, instruction))
		return false;
	if (!extra->is_sorted)
		cfi_index_make(&extra->tables, extra->code);
	extra->is_sorted = true;
	return cfi_covers(&extra->tables, instruction);
}

bool tables_find(const struct loaded_module *module, uintptr_t instruction,
		 struct cfi_tables *tables)
{
	if (module) {
		*tables = module_tables(module);
		if (cfi_covers(tables, instruction))
			return true;
	}
	if (module ? module->is_loader : !LOAD_RELAXED(extra_count))
		return false;

	bool is_found = false;

	lock_take(&tables_lock);
	if (module)
		module_read(module);
	for (size_t i = extra_count; i-- && !is_found;) {
		is_found = extra_covers(&extras[i], instruction);
		if (is_found)
			*tables = extras[i].tables;
	}
	lock_release(&tables_lock);
	if (is_found && !module)
		keeper_link_offer_perf_map();
	return is_found;
}

/* Returns the end of the entry at @at. 0 at the end of the list, or where it cannot be read. */
static uintptr_t entry_end(uintptr_t at, uintptr_t *readable_end)
{
	uintptr_t end = at + sizeof(uint32_t);

	for (bool has_length = false;; has_length = true) {
		for (; *readable_end < end; *readable_end += PAGE_BYTES)
			if (!address_is_readable(*readable_end))
				return 0;
		if (has_length)
			return end;

		uint32_t length;

		__builtin_memcpy(&length, (const void *)at, sizeof(length));
		if (length < sizeof(uint32_t) || length == UINT32_MAX)
			return 0;
		end += length;
	}
}

/* The memory of the entries at @start, and of the CIE that a lone FDE refers back to. */
static struct range registration_span(uintptr_t start)
{
	uintptr_t readable_end = start & -PAGE_BYTES;
	uintptr_t end = entry_end(start, &readable_end);
	uint32_t cie_distance;

	if (!end)
		return (struct range){0, 0};
	__builtin_memcpy(&cie_distance, (const char *)start + sizeof(uint32_t),
			 sizeof(cie_distance));
	if (cie_distance) {
		start += sizeof(uint32_t) - cie_distance;
		for (uintptr_t page = start & -PAGE_BYTES; page < end; page += PAGE_BYTES)
			if (!address_is_readable(page))
				return (struct range){0, 0};
		return (struct range){start, end};
	}
	for (uintptr_t next; (next = entry_end(end, &readable_end));)
		end = next;
	return (struct range){start, end};
}

void extra_tables_register(const void *frames)
{
	struct extra extra = {
		.tables = {.frames = registration_span((uintptr_t)frames),
			   .first = (uintptr_t)frames},
		.registered = frames,
	};

	extra.code = cfi_index_span(&extra.tables);
	lock_take(&tables_lock);
	if (extra.code.start && extras_reserve(1))
		extra_add(extra);
	lock_release(&tables_lock);
}

struct range extra_tables_deregister(const void *frames)
{
	struct range code = {0, 0};

	for (size_t i = extra_count; frames && i-- && !code.start;) {
		if (extras[i].registered != frames)
			continue;
		code = extras[i].code;
		extra_remove(&extras[i]);
	}
	return code;
}

void extra_tables_forget_module(struct range code)
{
	for (size_t i = extra_count; i--;)
		if (!extras[i].registered && extras[i].code.start == code.start)
			extra_remove(&extras[i]);
}
