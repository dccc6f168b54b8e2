#include "record/replaced_operators.h"

#include <string.h>

#include "base/lock.h"
#include "loader/allocator_libraries.h"
#include "unwind/cfi_entry.h"
#include "unwind/extra_tables.h"

#define MAX_FUNCTIONS 64
#define MAX_DEPTH 4

/* Under tables_lock. The functions that have been found, in the order in which they are read. */
static struct callee {
	uintptr_t address;
	unsigned depth;
} callees[MAX_FUNCTIONS];
static unsigned callee_count;

/* The slot whose symbol is sought, and then that symbol's name. */
static uintptr_t sought_slot;
static const char *found_name;

static bool name_is_traced(const char *name)
{
	return name_is_malloc_family(name) || name_is_allocators_own(name);
}

static bool slot_is_sought(const char *name, const uintptr_t *slot)
{
	found_name = name;
	return sought_slot ? (uintptr_t)slot == sought_slot : name_is_traced(name);
}

static void callee_add(uintptr_t address, unsigned depth)
{
	for (unsigned i = 0; i < callee_count; i++)
		if (callees[i].address == address)
			return;
	if (callee_count < MAX_FUNCTIONS && depth <= MAX_DEPTH)
		callees[callee_count++] = (struct callee){address, depth};
}

#ifdef __x86_64__
#define OPCODE_CALL 0xe8
#define OPCODE_JUMP 0xe9
#define OPCODE_SHORT_JUMP 0xeb
#define INDIRECT_CALL "\xff\x15"
#define INDIRECT_JUMP "\xff\x25"
/* An entry of a PLT may start with endbr64 and bnd. */
#define MAX_STUB_PREFIX_BYTES 5

/*
 * Returns true for a runtime's own operator new. Their other functions allocate for their own ends,
 * such as an exception, and so are not followed.
 */
static bool import_follow(const char *name, unsigned depth)
{
	struct elf_image image;

	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		const ElfW(Sym) *symbol = map->l_ld && elf_image_at((uintptr_t)map->l_ld, &image) &&
							  !elf_image_is_ustacks(&image)
						  ? elf_image_symbol(&image, name)
						  : NULL;

		if (!symbol)
			continue;
		if (link_map_is_libc(map) || library_is_cxx_runtime(map->l_name) ||
		    library_is_allocator(map->l_name))
			return name_is_operator_new(name);
		callee_add(image.bias + symbol->st_value, depth);
		break;
	}
	return false;
}

/* Where the 32-bit distance at @at leads. */
static uintptr_t distance_target(uintptr_t at)
{
	int32_t distance;

	memcpy(&distance, (const void *)at, sizeof(distance));
	return at + sizeof(distance) + distance;
}

/* The name of what the instruction at @at calls or jumps to through a slot, or NULL. */
static const char *import_at(const struct elf_image *image, struct range code, uintptr_t at)
{
	if (!at || at + 6 > code.end ||
	    (memcmp((const void *)at, INDIRECT_CALL, 2) != 0 &&
	     memcmp((const void *)at, INDIRECT_JUMP, 2) != 0))
		return NULL;
	sought_slot = distance_target(at + 2);
	return range_has(image->range, sought_slot) && elf_image_has_binding(image, slot_is_sought)
		       ? found_name
		       : NULL;
}

/*
 * This does not decode instructions, but tries each byte as the start of a call. One that is none
 * would have to lead exactly to a function's start, or to a slot of the loader's.
 */
static bool function_reads_as_caller(struct callee callee)
{
	const struct loaded_module *module = module_at(callee.address);
	struct cfi_tables tables = module ? module_tables(module) : (struct cfi_tables){0};
	struct cfi_entry entry;

	if (!module || !cfi_entry_find(&tables, callee.address, &entry))
		return false;

	struct range code = elf_image_segment_at(&module->image, callee.address);

	for (uintptr_t at = callee.address; at + 1 < entry.code.end && at + 1 < code.end; at++) {
		const uint8_t *bytes = (const uint8_t *)at;
		const char *name = import_at(&module->image, code, at);
		uintptr_t target = 0;

		if ((*bytes == OPCODE_CALL || *bytes == OPCODE_JUMP) && at + 5 <= code.end)
			target = distance_target(at + 1);
		else if (*bytes == OPCODE_SHORT_JUMP)
			target = at + 2 + (int8_t)bytes[1];
		for (int i = 0; i <= MAX_STUB_PREFIX_BYTES && !name && range_has(code, target); i++)
			name = import_at(&module->image, code, target + i);
		if (name && (name_is_traced(name) || import_follow(name, callee.depth + 1)))
			return true;
		if (!name && range_has(code, target) && cfi_starts_function(&tables, target))
			callee_add(target, callee.depth + 1);
	}
	return false;
}
#else
/* Elsewhere it is enough that its module calls such an allocator anywhere. */
static bool function_reads_as_caller(struct callee callee)
{
	struct elf_image image;

	return elf_image_at(callee.address, &image) &&
	       elf_image_has_binding(&image, slot_is_sought);
}
#endif

bool operator_reaches_allocator(uintptr_t address)
{
	bool reaches = false;

	lock_take(&tables_lock);
	callee_count = 0;
	callee_add(address, 0);
	for (unsigned i = 0; i < callee_count && !reaches; i++)
		reaches = function_reads_as_caller(callees[i]);
	lock_release(&tables_lock);
	return reaches;
}
