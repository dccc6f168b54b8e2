#include "record/unseen_allocators.h"

#include <string.h>

#include "base/lock.h"
#include "base/notice.h"
#include "loader/allocator_libraries.h"
#include "loader/modules.h"
#include "loader/next.h"
#include "record/replaced_operators.h"

/* Leaves room for other notices. */
#define MAX_NOTICES 16
/* Leaves room for the rest of the message. */
#define MAX_PATH_BYTES 64

void unseen_allocator_tell(const char *path, const char *cause)
{
	const char *slash = strrchr(path, '/');

	if (notices_count() < MAX_NOTICES)
		notice_add("allocator-not-traced", true, "the allocations and frees of ",
			   !*path                                   ? "the executable"
			   : slash && strlen(path) > MAX_PATH_BYTES ? slash + 1
								    : path,
			   cause);
}

bool own_call_is_unseen(const char *name)
{
	struct elf_image image;

	if (!name_is_allocators_own(name))
		return false;
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		const ElfW(Sym) *symbol = library_is_allocator(map->l_name) &&
							  elf_image_at((uintptr_t)map->l_ld, &image)
						  ? elf_image_symbol(&image, name)
						  : NULL;

		if (symbol && !symbol_is_redirected(&image, symbol))
			return true;
	}
	return false;
}

static bool binding_is_unseen(const char *name, const uintptr_t *slot)
{
	(void)slot;
	return own_call_is_unseen(name);
}

static bool operators_are_unseen(const struct elf_image *image)
{
	for (int form = 0; form < OPERATOR_COUNT && operator_is_new(form); form++) {
		const ElfW(Sym) *symbol = elf_image_symbol(image, operator_name(form));

		if (symbol && !operator_reaches_allocator(image->bias + symbol->st_value))
			return true;
	}
	return false;
}

void unseen_allocators_survey(void)
{
	struct elf_image image;
	bool has_allocator = false, is_ahead = true;

	if (next_malloc_is_overridden()) {
		notice_add(
			"allocator-not-traced", true,
			"the program has a malloc of its own, or one is preloaded ahead of ustack",
			"", "; link the allocator as a shared library, and preload ustack first");
		return;
	}
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
		has_allocator |= library_is_allocator(map->l_name);
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		if (!map->l_ld || !elf_image_at((uintptr_t)map->l_ld, &image))
			continue;
		/* The operators behind ours are recorded by ours. */
		is_ahead &= next.is_attached ? image.is_executable : !elf_image_is_ustacks(&image);
		if (is_ahead && operators_are_unseen(&image))
			unseen_allocator_tell(map->l_name, UNSEEN_OPERATOR);
		if (has_allocator && !library_is_allocator(map->l_name) &&
		    elf_image_has_binding(&image, binding_is_unseen))
			unseen_allocator_tell(map->l_name, UNSEEN_OWN_CALL);
	}
}

#define EMBEDDED(name)              \
	" were not all seen: " name \
	" is linked into it; link that as a shared library, or use malloc"

/* A stripped module has no names, but these allocators start their messages with their own. */
static const char *embedded_allocator_find(const struct elf_image *image)
{
	static const char *const marks[][2] = {
		{"<jemalloc>: ", EMBEDDED("jemalloc")},
		{"mimalloc: ", EMBEDDED("mimalloc")},
	};

	for (unsigned i = 0; i < image->segment_count; i++) {
		const ElfW(Phdr) *segment = &image->segments[i];
		/* Linkers put constants beside the unwind data. */
		bool has_constants =
			segment->p_type == PT_LOAD &&
			range_has(elf_image_segment_at(image, image->bias + segment->p_vaddr),
				  elf_image_segment(image, PT_GNU_EH_FRAME).start);

		for (size_t mark = 0; has_constants && mark < LENGTH_OF(marks); mark++)
			if (memmem((const void *)(image->bias + segment->p_vaddr),
				   segment->p_filesz, marks[mark][0], strlen(marks[mark][0])))
				return marks[mark][1];
	}
	return NULL;
}

void unseen_allocators_note_reservation(uintptr_t caller)
{
	struct loaded_module *module = module_at(caller);

	if (!module || module->role != FRAME_PROGRAM || library_is_allocator(module->path) ||
	    __atomic_exchange_n(&module->has_reserved, true, __ATOMIC_RELAXED))
		return;

	const char *cause = embedded_allocator_find(&module->image);

	if (cause)
		unseen_allocator_tell(module->path, cause);
}
