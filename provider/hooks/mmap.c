/* The program's own mappings. libc's and the loader's never pass through here. */
#include <stdarg.h>

#include "base/census_guide.h"
#include "base/system.h"
#include "hooks/hook.h"
#include "record/unseen_allocators.h"

/*
 * A garbage collector maps memory while it keeps other threads suspended, and a userfaultfd's
 * handler while they wait for it. Such a thread may hold our locks, so neither wait can be for
 * ever.
 */
#define MAX_ORDER_WAIT_NS (1000 * NS_PER_MS)
#define MAX_TABLES_WAIT_NS (4000 * NS_PER_MS)

/* Only calls that succeed are recorded, so the record follows the call under one lock. */
ALWAYS_INLINE bool mapping_begin(enum wire_op_type type, const void *caller)
{
	next_resolve();
	/* What an allocator maps is the heap, which is counted already. */
	if (recorder_is_dormant(type) || next_is_allocators(caller))
		return false;
	if (!tracer_enter_hook()) {
		reentry_check((uintptr_t)caller);
		return false;
	}
	if (phase_get() == PHASE_MUTED) {
		/* It only tells of the gap. The locks may be stuck. */
		recorder_add_slowly(&(struct wire_op){.type = type}, NULL);
		tracer_leave_hook();
		return false;
	}
	lock_take_within(&mapping_lock, MAX_ORDER_WAIT_NS);
	return true;
}

static void mapping_record(const struct wire_op *op, const void *frame)
{
	if (lock_take_within(&tables_lock, MAX_TABLES_WAIT_NS)) {
		lock_release(&tables_lock);
		recorder_add_slowly(op, frame);
	} else {
		outlet_note_gap(WIRE_GAP_SUSPENDED_THREAD);
	}
}

static void mapping_end(bool has_succeeded, struct wire_op op, const void *frame)
{
	if (has_succeeded)
		mapping_record(&op, frame);
	if (lock_is_held(&mapping_lock))
		lock_release(&mapping_lock);
	tracer_leave_hook();
}

USTACK_EXPORT void *mmap(void *hint, size_t size, int prot, int flags, int fd, off_t offset)
{
	bool is_recorded = mapping_begin(WIRE_OP_MMAP, __builtin_return_address(0));
	void *address = next.mmap(hint, size, prot, flags, fd, offset);

	/* With MAP_FIXED an allocator only commits or purges what it has already. */
	if (next_is_allocators(__builtin_return_address(0)) && address != MAP_FAILED &&
	    !(flags & MAP_FIXED))
		census_claim(address, size, CENSUS_OWNER_ALLOCATOR);
	if (self.guard & GUARD_TRACER)
		outlet_note_own_mapping((int64_t)size, flags, address == MAP_FAILED);
	if (is_recorded && (flags & MAP_NORESERVE) && (flags & MAP_ANONYMOUS))
		unseen_allocators_note_reservation((uintptr_t)__builtin_return_address(0));
	if (is_recorded)
		mapping_end(address != MAP_FAILED,
			    (struct wire_op){.type = WIRE_OP_MMAP,
					     .ptr = (uintptr_t)address,
					     .size = size,
					     .detail = (uint32_t)flags,
					     .other = (uint32_t)prot},
			    CALLER_FRAME());
	return address;
}

USTACK_EXPORT void *mmap64(void *hint, size_t size, int prot, int flags, int fd, off64_t offset)
	__attribute__((alias("mmap")));

USTACK_EXPORT int munmap(void *address, size_t size)
{
	bool is_recorded = mapping_begin(WIRE_OP_MUNMAP, __builtin_return_address(0));

	if (next_is_allocators(__builtin_return_address(0)))
		census_claim(address, size, CENSUS_OWNER_PROGRAM);

	int result = next.munmap(address, size);

	if ((self.guard & GUARD_TRACER) && !next_is_allocators(__builtin_return_address(0)))
		outlet_note_own_mapping(-(int64_t)size, 0, result != 0);
	if (is_recorded)
		mapping_end(result == 0,
			    (struct wire_op){.type = WIRE_OP_MUNMAP,
					     .ptr = (uintptr_t)address,
					     .size = size},
			    CALLER_FRAME());
	return result;
}

USTACK_EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);

	void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(arguments, void *) : NULL;

	va_end(arguments);

	bool is_recorded = mapping_begin(WIRE_OP_MREMAP, __builtin_return_address(0));

	if (next_is_allocators(__builtin_return_address(0)))
		census_claim(old, old_size, CENSUS_OWNER_PROGRAM);

	void *address = next.mremap(old, old_size, size, flags, wanted);

	if (is_recorded)
		mapping_end(address != MAP_FAILED,
			    (struct wire_op){.type = WIRE_OP_MREMAP,
					     .ptr = (uintptr_t)address,
					     .size = size,
					     .detail = flags & MREMAP_DONTUNMAP ? 0 : old_size,
					     .other = (uintptr_t)old},
			    CALLER_FRAME());
	return address;
}

/* The program's own arena lies among malloc's chunks, where a census would take it for free memory.
 */
USTACK_EXPORT void *sbrk(intptr_t increment)
{
	next_resolve();

	void *start = next.sbrk(increment);

	if (increment > 0 && start != MAP_FAILED &&
	    !next_is_allocators(__builtin_return_address(0)))
		census_claim(start, increment, CENSUS_OWNER_PROGRAM);
	return start;
}
