#include "process/loader_blocks.h"

#include <string.h>

#include "emit/recorder.h"
#include "process/next.h"

/* Linked through the blocks' first words. Every allocator's smallest block holds one. */
static void *deferred;

bool loader_has_interrupted(void)
{
	return self.guard == GUARD_BUSY && phase_get() == PHASE_ACTIVE;
}

void loader_block_defer_free(void *block)
{
	void *first = LOAD_RELAXED(deferred);

	do
		*(void **)block = first;
	while (!__atomic_compare_exchange_n(&deferred, &first, block, true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED));
}

void *loader_block_realloc(void *block, size_t size)
{
	size_t old_size = malloc_usable_size(block);
	void *moved = next.malloc(size);

	if (moved) {
		memcpy(moved, block, old_size < size ? old_size : size);
		loader_block_defer_free(block);
	}
	return moved;
}

void loader_blocks_release(bool frees_them)
{
	void *block = __atomic_exchange_n(&deferred, NULL, __ATOMIC_ACQUIRE);

	for (void *following; block; block = following) {
		following = *(void **)block;
		recorder_add_slowly(
			&(struct wire_op){.type = WIRE_OP_FREE, .ptr = (uintptr_t)block}, NULL);
		if (frees_them)
			next.free(block);
	}
}
