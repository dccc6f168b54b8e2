/*
 * Reasons for missing operations that come up where no lock can be taken, such as in a signal
 * handler. There they only set a bit, which becomes a lossy notice later.
 */
#pragma once

#include "wire/event.h"

enum wire_gap {
	WIRE_GAP_REENTRY,
	WIRE_GAP_MUTED_CHILD,
	WIRE_GAP_SUSPENDED_THREAD,
	WIRE_GAP_NO_RING,
	WIRE_GAP_NO_ROOM,
	WIRE_GAP_COUNT,
};

static inline struct wire_event wire_gap_notice(enum wire_gap gap)
{
	static const char *const messages[WIRE_GAP_COUNT] = {
		[WIRE_GAP_REENTRY] =
			"a signal handler interrupted the allocator or the tracer, and "
			"then allocated, freed, mapped or jumped out; those calls were not seen",
		[WIRE_GAP_MUTED_CHILD] =
			"a child was not traced: it came from a raw clone or _Fork(), or from a "
			"fork "
			"in a signal handler or while libraries were being loaded or unloaded",
		[WIRE_GAP_SUSPENDED_THREAD] =
			"a call of mmap, munmap or mremap was left out, because "
			"a thread was suspended inside the tracer",
		[WIRE_GAP_NO_RING] =
			"a thread or a forked child could not map a ring, and was not "
			"traced; raise `ulimit -v` or `ulimit -l`, or run fewer threads",
		[WIRE_GAP_NO_ROOM] = "a ring stayed full, so a mark or a notice was dropped; leave "
				     "out --no-block, or check the disk that the trace goes to",
	};

	return (struct wire_event){
		.type = WIRE_EVENT_NOTICE,
		.name = gap == WIRE_GAP_MUTED_CHILD ? "untraced-program" : "events-lost",
		.text = messages[gap],
		.is_lossy = true,
	};
}
