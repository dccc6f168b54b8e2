#include "hooks/own_calls.h"

#include <string.h>

#include "hooks/hook.h"
#include "loader/allocator_libraries.h"
#include "loader/clearing.h"
#include "record/bypass.h"
#include "record/census.h"

/* None has more than five arguments, and all are words. */
#define ARGUMENTS 5
/* The index of an argument that a function lacks. */
#define NONE ARGUMENTS

enum call_shape {
	/** Returns a block of `size` times `count` bytes. */
	SHAPE_ALLOCATE,
	/** Likewise, but it may call a new-handler, or throw. */
	SHAPE_NEW,
	/** Returns a copy of a string. */
	SHAPE_DUPLICATE,
	/** Stores the block through its first argument, and returns an error number. */
	SHAPE_POSIX,
	/** The rest take a block as their first argument. */
	SHAPE_FREE,
	SHAPE_REALLOC,
	/** Resizes in place, and returns the size that the block has then. */
	SHAPE_RESIZE,
};

/** X(name, shape, index of `size`, index of `count`) */
/* clang-format off */
#define OWN_CALLS(X)                                                                             \
	X(mallocx, ALLOCATE, 0, NONE) X(rallocx, REALLOC, 1, NONE) X(xallocx, RESIZE, 1, NONE)   \
	X(dallocx, FREE, NONE, NONE) X(sdallocx, FREE, NONE, NONE)                               \
                                                                                                 \
	X(tc_malloc, ALLOCATE, 0, NONE) X(tc_malloc_skip_new_handler, ALLOCATE, 0, NONE)         \
	X(tc_calloc, ALLOCATE, 1, 0) X(tc_memalign, ALLOCATE, 1, NONE)                           \
	X(tc_valloc, ALLOCATE, 0, NONE) X(tc_pvalloc, ALLOCATE, 0, NONE)                         \
	X(tc_posix_memalign, POSIX, 2, NONE) X(tc_realloc, REALLOC, 1, NONE)                     \
	X(tc_free, FREE, NONE, NONE) X(tc_cfree, FREE, NONE, NONE)                               \
	X(tc_free_sized, FREE, NONE, NONE)                                                       \
	X(tc_new, NEW, 0, NONE) X(tc_new_nothrow, NEW, 0, NONE)                                  \
	X(tc_newarray, NEW, 0, NONE) X(tc_newarray_nothrow, NEW, 0, NONE)                        \
	X(tc_delete, FREE, NONE, NONE) X(tc_delete_sized, FREE, NONE, NONE)                      \
	X(tc_deletearray, FREE, NONE, NONE) X(tc_deletearray_sized, FREE, NONE, NONE)            \
                                                                                                 \
	X(mi_malloc, ALLOCATE, 0, NONE) X(mi_zalloc, ALLOCATE, 0, NONE)                          \
	X(mi_malloc_small, ALLOCATE, 0, NONE) X(mi_zalloc_small, ALLOCATE, 0, NONE)              \
	X(mi_calloc, ALLOCATE, 1, 0) X(mi_mallocn, ALLOCATE, 1, 0)                               \
	X(mi_malloc_aligned, ALLOCATE, 0, NONE) X(mi_zalloc_aligned, ALLOCATE, 0, NONE)          \
	X(mi_malloc_aligned_at, ALLOCATE, 0, NONE) X(mi_calloc_aligned, ALLOCATE, 1, 0)          \
	X(mi_memalign, ALLOCATE, 1, NONE) X(mi_aligned_alloc, ALLOCATE, 1, NONE)                 \
	X(mi_valloc, ALLOCATE, 0, NONE) X(mi_pvalloc, ALLOCATE, 0, NONE)                         \
	X(mi_posix_memalign, POSIX, 2, NONE)                                                     \
	X(mi_strdup, DUPLICATE, NONE, NONE) X(mi_strndup, DUPLICATE, NONE, NONE)                 \
	X(mi_realloc, REALLOC, 1, NONE) X(mi_rezalloc, REALLOC, 1, NONE)                         \
	X(mi_reallocn, REALLOC, 2, 1) X(mi_recalloc, REALLOC, 2, 1)                              \
	X(mi_reallocarray, REALLOC, 2, 1) X(mi_realloc_aligned, REALLOC, 1, NONE)                \
	X(mi_new, NEW, 0, NONE) X(mi_new_nothrow, NEW, 0, NONE) X(mi_new_n, NEW, 1, 0)           \
	X(mi_new_aligned, NEW, 0, NONE) X(mi_new_aligned_nothrow, NEW, 0, NONE)                  \
	X(mi_free, FREE, NONE, NONE) X(mi_free_size, FREE, NONE, NONE)                           \
	X(mi_free_aligned, FREE, NONE, NONE) X(mi_free_size_aligned, FREE, NONE, NONE)           \
                                                                                                 \
	X(scalable_malloc, ALLOCATE, 0, NONE) X(scalable_calloc, ALLOCATE, 1, 0)                 \
	X(scalable_aligned_malloc, ALLOCATE, 0, NONE) X(scalable_posix_memalign, POSIX, 2, NONE) \
	X(scalable_realloc, REALLOC, 1, NONE) X(scalable_aligned_realloc, REALLOC, 1, NONE)      \
	X(scalable_free, FREE, NONE, NONE) X(scalable_aligned_free, FREE, NONE, NONE)
/* clang-format on */

typedef uintptr_t (*own_function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

struct own_call {
	enum call_shape shape;
	uint8_t size_index, count_index;
	/** The allocator's. */
	own_function original;
};

static uintptr_t original_call(const struct own_call *call, const uintptr_t *words)
{
	return call->original(words[0], words[1], words[2], words[3], words[4]);
}

/* @words has a 1 after the arguments. A product that overflows is a size that cannot be had. */
static uint64_t size_of(const struct own_call *call, const uintptr_t *words)
{
	uint64_t size;

	return __builtin_mul_overflow(words[call->size_index], words[call->count_index], &size)
		       ? UINT64_MAX
		       : size;
}

static uintptr_t free_trace(const struct own_call *call, const uintptr_t *words, const void *frame)
{
	const void *block = (const void *)words[0], *outer = self.deleting;

	if (!hook_skips_free(block))
		hook_record_free(block, frame);
	self.deleting = block;
	original_call(call, words);
	self.deleting = outer;
	return 0;
}

/* An exception may pass through, so the guard is down until the block is there. */
static uintptr_t new_trace(const struct own_call *call, const uintptr_t *words, const void *frame)
{
	self.last_block = NULL;

	uintptr_t block = original_call(call, words);
	uint64_t size = size_of(call, words);

	if ((block && block == (uintptr_t)self.last_block) ||
	    hook_skips_allocation(WIRE_OP_MALLOC, size) || !hook_enter_allocation())
		return block;
	if (UNLIKELY(census_is_wanted) && block)
		clearing_clear((void *)block, size);
	return (uintptr_t)hook_finish_allocation(
		(struct wire_op){.type = WIRE_OP_MALLOC, .ptr = block, .size = size}, frame);
}

static uintptr_t allocation_trace(const struct own_call *call, const uintptr_t *words,
				  const void *frame)
{
	bool resizes = call->shape >= SHAPE_REALLOC;
	struct wire_op op = {
		.type = resizes ? WIRE_OP_REALLOC : WIRE_OP_MALLOC,
		.size = size_of(call, words),
		.other = resizes ? words[0] : 0,
	};

	if (recorder_is_dormant(op.type) || !hook_enter_allocation())
		return original_call(call, words);
	self.is_in_realloc = resizes;
	if (op.other)
		recorder_add((struct wire_op){.type = WIRE_OP_REALLOC_RELEASE, .ptr = op.other},
			     frame);

	uintptr_t result = op.ptr = original_call(call, words);

	if (call->shape == SHAPE_POSIX)
		op.ptr = (int)result ? 0 : *(const uintptr_t *)words[0];
	if (call->shape == SHAPE_DUPLICATE && result)
		op.size = strlen((const char *)result) + 1;
	/* Where it could not grow, it stays at a size of which only the usable one is known. */
	if (call->shape == SHAPE_RESIZE) {
		op.ptr = op.other;
		op.size = result < op.size ? result : op.size;
	}
	if (UNLIKELY(census_is_wanted) && op.ptr && !resizes && call->shape != SHAPE_DUPLICATE)
		clearing_clear((void *)op.ptr, op.size);
	hook_finish_allocation(op, frame);
	census_leave_realloc();
	return result;
}

static NOINLINE uintptr_t call_trace(const struct own_call *call, const uintptr_t *words)
{
	const void *volatile frame = CALLER_FRAME();
	uintptr_t result = call->shape == SHAPE_FREE  ? free_trace(call, words, frame)
			   : call->shape == SHAPE_NEW ? new_trace(call, words, frame)
						      : allocation_trace(call, words, frame);

	/* The frame record must outlast the calls above, so none may be a tail call. */
	(void)frame;
	return result;
}

#define HOOK_DEFINE(name, shape, size_index, count_index)                                        \
	static struct own_call name##_call = {SHAPE_##shape, size_index, count_index, NULL};     \
	static uintptr_t name##_hook(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,         \
				     uintptr_t e)                                                \
	{                                                                                        \
		return call_trace(&name##_call, (const uintptr_t[]){a, b, c, d, e, [NONE] = 1}); \
	}

OWN_CALLS(HOOK_DEFINE)

#define HOOK_ENTRY(name, ...) {#name, name##_hook, &name##_call},

static const struct own_hook {
	const char *name;
	own_function hook;
	struct own_call *call;
} hooks[] = {OWN_CALLS(HOOK_ENTRY)};

/* What follows runs before there is a second thread, or under the lock of dl_iterate_phdr(). */

/* Whether some loaded library's symbol leads to the hook. A second copy of it is left alone. */
static bool is_taken[LENGTH_OF(hooks)];
/* The module whose slots are being changed. */
static const struct elf_image *rebound;

static void hooks_note_taken(const struct elf_image *image)
{
	for (size_t i = 0; i < LENGTH_OF(hooks); i++) {
		const ElfW(Sym) *symbol = elf_image_symbol(image, hooks[i].name);

		is_taken[i] |= symbol && symbol_is_redirected(image, symbol);
	}
}

static void hooks_take(const struct elf_image *image)
{
	for (size_t i = 0; i < LENGTH_OF(hooks); i++) {
		const ElfW(Sym) *symbol =
			is_taken[i] ? NULL : elf_image_symbol(image, hooks[i].name);
		uintptr_t address = symbol ? image->bias + symbol->st_value : 0;

		/* It is elsewhere if ustack's other library has come first. */
		if (!range_has(image->range, address))
			continue;
		hooks[i].call->original = (own_function)address;
		is_taken[i] = symbol_redirect(image, symbol, (uintptr_t)hooks[i].hook);
	}
}

/* The allocator's calls of its own functions go straight there, even where they are lazy. */
static bool slot_rebind(const char *name, const uintptr_t *slot)
{
	for (size_t i = 0; i < LENGTH_OF(hooks) && name_is_allocators_own(name); i++) {
		uintptr_t original = (uintptr_t)hooks[i].call->original;

		if (!is_taken[i] || strcmp(name, hooks[i].name) != 0)
			continue;
		if (range_has(rebound->range, original) && range_has(rebound->range, *slot))
			elf_image_patch(rebound, slot, original);
		else if (*slot == original)
			elf_image_patch(rebound, slot, (uintptr_t)hooks[i].hook);
		break;
	}
	return false;
}

void next_on_resolved(void)
{
	struct elf_image image;
	bool has_allocator = false;

	/* dlopen allocates, and so comes here, before it loads anything. */
	bypass_note_start();
	/* A guest that is loaded later must be able to leave no trace of itself. */
	if (!provider_precedes_libc())
		return;
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		if (library_is_allocator(map->l_name) &&
		    elf_image_at((uintptr_t)map->l_ld, &image)) {
			hooks_take(&image);
			has_allocator = true;
		}
	}
	rebound = &image;
	for (const struct link_map *map = _r_debug.r_map; map && has_allocator; map = map->l_next)
		if (map->l_ld && elf_image_at((uintptr_t)map->l_ld, &image))
			elf_image_has_binding(&image, slot_rebind);
	rebound = NULL;
}

static int allocator_visit(struct dl_phdr_info *info, size_t size, void *visit)
{
	struct elf_image image;

	(void)size;
	if (library_is_allocator(info->dlpi_name) && elf_image_of_listed(info, &image))
		((__typeof__(hooks_take) *)visit)(&image);
	return 0;
}

/* For dl_iterate_phdr(), which is called only for its lock. */
static int load_follow(struct dl_phdr_info *info, size_t size, void *unused)
{
	static uint64_t known_loads;

	(void)size, (void)unused;
	if (info->dlpi_adds == known_loads)
		return 1;
	known_loads = info->dlpi_adds;
	if (outlet_is_wanted())
		libc_redirect();
	memset(is_taken, 0, sizeof(is_taken));
	dl_iterate_phdr(allocator_visit, hooks_note_taken);
	dl_iterate_phdr(allocator_visit, hooks_take);
	bypass_note_load();
	return 1;
}

void own_calls_follow_load(void)
{
	if (self.guard || phase_get() == PHASE_MUTED || loader_debug()->base.r_state != RT_ADD ||
	    !provider_precedes_libc())
		return;

	TRACER_SCOPE(entry);

	dl_iterate_phdr(load_follow, NULL);
}
