#include "record/reentry.h"

#include "base/phase.h"
#include "base/self.h"
#include "base/system.h"
#include "loader/next.h"
#include "record/outlet.h"
#include "unwind/walker.h"

/* The process that has told of such a gap. Once is enough. */
static int32_t told_in;

static bool code_is_runtimes(uintptr_t address)
{
	struct elf_image image;

	return range_has(next.loader, address) ||
	       (elf_image_at(address, &image) &&
		(link_map_is_libc(image.link_map) || image_role(&image) != FRAME_PROGRAM));
}

/* The thread's own walker may be in the middle of a walk. */
static bool stack_has_outer_hook(void)
{
	static struct walker *spare;
	struct walker *walker = __atomic_exchange_n(&spare, NULL, __ATOMIC_ACQUIRE);
	struct walker *none = NULL;

	if (!walker && !(walker = pages_map(sizeof(*walker))))
		return false;
	walker->bounds = (struct stack_bounds){0};

	bool has_outer_hook = walker_may_be_below_hook(walker);

	if (!__atomic_compare_exchange_n(&spare, &none, walker, false, __ATOMIC_RELEASE,
					 __ATOMIC_RELAXED))
		pages_unmap(walker, sizeof(*walker));
	return has_outer_hook;
}

void reentry_check(uintptr_t caller)
{
	if ((self.guard & (GUARD_BUSY | GUARD_TRACER)) != GUARD_BUSY ||
	    phase_get() != PHASE_ACTIVE || next_is_allocators((const void *)caller) ||
	    LOAD_RELAXED(told_in) == own_pid)
		return;

	TRACER_SCOPE(entry);

	/* Under a lock the tables may be half changed, so there can be no walk. */
	if (self.critical ? outlet.allocates && code_is_runtimes(caller) : stack_has_outer_hook())
		return;
	STORE_RELAXED(told_in, own_pid);
	outlet_note_gap(WIRE_GAP_REENTRY);
}
