/* The C allocator's entry points. */
#include <errno.h>
#include <sys/auxv.h>

#include "hooks/hook.h"
#include "hooks/own_calls.h"
#include "loader/keeper_link.h"
#include "process/unload.h"
#include "record/census.h"

#define ALLOCATION(kind, block, bytes, extra) \
	((struct wire_op){                    \
		.type = (kind), .ptr = (uintptr_t)(block), .size = (bytes), .detail = (extra)})

static NOINLINE void *malloc_traced(size_t size, const void *caller)
{
	/* Is this the program's call, and not the allocator's or the tracer's own? */
	if (!hook_enter_allocation())
		return hook_pass_allocation(ALLOCATION(WIRE_OP_MALLOC, next.malloc(size), size, 0),
					    CALLER_FRAME());

	void *block = next.malloc(size);

	/* Numbers the stack and writes to the thread's ring: recorder_add() has both steps. */
	return hook_finish_allocation_from(ALLOCATION(WIRE_OP_MALLOC, block, size, 0),
					   CALLER_FRAME(), caller);
}

USTACK_EXPORT void *malloc(size_t size)
{
	/* Is nobody recording, or does sampling leave this one out? */
	if (hook_skips_allocation(WIRE_OP_MALLOC, size))
		return next.malloc(size);
	return malloc_traced(size, __builtin_return_address(0));
}

static NOINLINE void *calloc_traced(size_t count, size_t size)
{
	if (!hook_enter_allocation())
		return next.calloc(count, size);
	return hook_finish_allocation(
		ALLOCATION(WIRE_OP_CALLOC, next.calloc(count, size), size, count), CALLER_FRAME());
}

static NOINLINE void *calloc_for_loader(size_t count, size_t size)
{
	keeper_link_offer_loading();
	own_calls_follow_load();
	if (hook_skips_allocation(WIRE_OP_CALLOC, count * size))
		return next.calloc(count, size);
	return calloc_traced(count, size);
}

USTACK_EXPORT void *calloc(size_t count, size_t size)
{
	if (UNLIKELY(range_has(next.loader, (uintptr_t)__builtin_return_address(0))))
		return calloc_for_loader(count, size);
	if (hook_skips_allocation(WIRE_OP_CALLOC, count * size))
		return next.calloc(count, size);
	return calloc_traced(count, size);
}

static NOINLINE void *realloc_traced(void *old, size_t size)
{
	struct wire_op release = {.type = WIRE_OP_REALLOC_RELEASE, .ptr = (uintptr_t)old};

	if (!hook_enter_allocation())
		return next.realloc(old, size);
	self.is_in_realloc = true;
	if (old)
		recorder_add(release, CALLER_FRAME());

	struct wire_op op = ALLOCATION(WIRE_OP_REALLOC, next.realloc(old, size), size, 0);

	op.other = release.ptr;
	hook_finish_allocation(op, CALLER_FRAME());
	census_leave_realloc();
	return (void *)op.ptr;
}

ALWAYS_INLINE void *realloc_hook(void *old, size_t size)
{
	if (recorder_is_dormant(WIRE_OP_REALLOC) ||
	    (sampler_skips_free(old) && sampler_skips_allocation(size)))
		return next.realloc(old, size);
	return realloc_traced(old, size);
}

USTACK_EXPORT void *realloc(void *old, size_t size)
{
	return realloc_hook(old, size);
}

/* libc's would call realloc, and be counted again or be the caller. */
USTACK_EXPORT void *reallocarray(void *old, size_t count, size_t size)
{
	if (__builtin_mul_overflow(count, size, &size)) {
		errno = ENOMEM;
		return NULL;
	}
	return realloc_hook(old, size);
}

NOINLINE void hook_free_traced(void *block)
{
	hook_record_free(block, CALLER_FRAME());
	next.free(block);
}

static NOINLINE void free_for_loader(void *block)
{
	unload_notice(block);
	if (!hook_skips_free(block))
		hook_record_free(block, CALLER_FRAME());
	next.free(block);
}

USTACK_EXPORT void free(void *block)
{
	if (UNLIKELY(range_has(next.loader, (uintptr_t)__builtin_return_address(0))))
		free_for_loader(block);
	else if (hook_skips_free(block))
		next.free(block);
	else
		hook_free_traced(block);
}

/* Records the free, and marks the block in case the allocator's sized free calls free. */
ALWAYS_INLINE const void *sized_free_begin(void *block, const void *frame)
{
	const void *outer = self.deleting;

	next_resolve();
	if (!hook_skips_free(block))
		hook_record_free(block, frame);
	self.deleting = block;
	return outer;
}

USTACK_EXPORT void free_sized(void *block, size_t size)
{
	const void *outer = sized_free_begin(block, CALLER_FRAME());

	/* libc's would hand another allocator's block to its own free. */
	if (next.free_sized && next_is_allocators(next.free_sized))
		next.free_sized(block, size);
	else
		next.free(block);
	self.deleting = outer;
}

USTACK_EXPORT void free_aligned_sized(void *block, size_t alignment, size_t size)
{
	const void *outer = sized_free_begin(block, CALLER_FRAME());

	if (next.free_aligned_sized && next_is_allocators(next.free_aligned_sized))
		next.free_aligned_sized(block, alignment, size);
	else
		next.free(block);
	self.deleting = outer;
}

USTACK_EXPORT int posix_memalign(void **out, size_t alignment, size_t size)
{
	if (hook_skips_allocation(WIRE_OP_POSIX_MEMALIGN, size))
		return next.posix_memalign(out, alignment, size);

	bool is_recorded = hook_enter_allocation();
	int result = next.posix_memalign(out, alignment, size);
	struct wire_op op =
		ALLOCATION(WIRE_OP_POSIX_MEMALIGN, result ? NULL : *out, size, alignment);

	op.other = result;
	if (is_recorded)
		hook_finish_allocation_from(op, CALLER_FRAME(), __builtin_return_address(0));
	else
		hook_pass_allocation(op, CALLER_FRAME());
	return result;
}

USTACK_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	if (hook_skips_allocation(WIRE_OP_ALIGNED_ALLOC, size))
		return next.aligned_alloc(alignment, size);

	bool is_recorded = hook_enter_allocation();
	struct wire_op op = ALLOCATION(WIRE_OP_ALIGNED_ALLOC, next.aligned_alloc(alignment, size),
				       size, alignment);

	return is_recorded ? hook_finish_allocation_from(op, CALLER_FRAME(),
							 __builtin_return_address(0))
			   : hook_pass_allocation(op, CALLER_FRAME());
}

/* @call is made only after hook_enter_allocation() has looked the next functions up. */
#define MEMALIGN_HOOK(call, alignment, size)                                                   \
	(hook_skips_allocation(WIRE_OP_MEMALIGN, size) || !hook_enter_allocation()             \
		 ? (call)                                                                      \
		 : hook_finish_allocation(ALLOCATION(WIRE_OP_MEMALIGN, call, size, alignment), \
					  CALLER_FRAME()))

USTACK_EXPORT void *memalign(size_t alignment, size_t size)
{
	return MEMALIGN_HOOK(next.memalign(alignment, size), alignment, size);
}

USTACK_EXPORT void *valloc(size_t size)
{
	return MEMALIGN_HOOK(next.valloc(size), getauxval(AT_PAGESZ), size);
}

USTACK_EXPORT void *pvalloc(size_t size)
{
	return MEMALIGN_HOOK(next.pvalloc(size), getauxval(AT_PAGESZ), size);
}
