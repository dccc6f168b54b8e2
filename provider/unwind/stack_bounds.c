/*
 * pthread_getattr_np() would know a thread's stack, but it allocates under the thread's own lock,
 * and so deadlocks when it is itself the caller of the allocator.
 */
#include "unwind/stack_bounds.h"

#include <pthread.h>

#include "base/system.h"

#define PAGE_BYTES ((uintptr_t)4096)
/* The kernel maps nothing else this close below the main stack, whatever its limit. */
#define MAIN_STACK_GAP_BYTES ((uintptr_t)120 << 20)
#define MAX_THREAD_STACK_BYTES ((uintptr_t)256 << 20)
#define MAX_FOREIGN_FRAME_BYTES ((uintptr_t)8 << 20)

extern void *__libc_stack_end;

static uintptr_t page_end(uintptr_t address)
{
	return (address + PAGE_BYTES - 1) & -PAGE_BYTES;
}

/* The start of the first page from @from on that cannot be read, or one at or past @to. */
static uintptr_t readable_until(uintptr_t from, uintptr_t to)
{
	from = page_end(from);
	while (from < to && address_is_readable(from))
		from += PAGE_BYTES;
	return from;
}

uintptr_t stack_bounds_learn(struct stack_bounds *bounds, uintptr_t sp)
{
	uintptr_t main_top = page_end((uintptr_t)__libc_stack_end);
	struct range main_stack = {main_top - MAIN_STACK_GAP_BYTES, main_top};

	if (range_has(main_stack, sp)) {
		bounds->own = main_stack;
		return main_top;
	}

	/* glibc keeps a thread's descriptor at the top of its stack. */
	uintptr_t top = (uintptr_t)pthread_self();

	if (bounds->own.end == main_top || sp < bounds->foreign_below ||
	    top - sp > MAX_THREAD_STACK_BYTES)
		return page_end(sp);

	uintptr_t known = bounds->own.end ? bounds->own.start : top;
	uintptr_t reached = readable_until(sp, known);

	if (reached < known) {
		bounds->foreign_below = reached;
		return reached;
	}
	bounds->own = (struct range){sp & -PAGE_BYTES, top};
	return top;
}

uintptr_t stack_limit_extend(uintptr_t limit, uintptr_t wanted)
{
	if (wanted - limit > MAX_FOREIGN_FRAME_BYTES)
		return 0;
	limit = readable_until(limit, wanted);
	return limit >= wanted ? limit : 0;
}
