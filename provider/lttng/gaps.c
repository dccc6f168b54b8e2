#include "lttng/gaps.h"

#include "base/notice.h"
#include "base/self.h"
#include "base/system.h"
#include "record/outlet.h"

static uint32_t gaps;
static bool *has_lost_child;

/* It says so once, under its parent's ids, since it has no background thread to do that later. */
static void muted_child_tell(void)
{
	static long told_in;
	long pid = SYSTEM_CALL(SYS_getpid);
	struct wire_event notice = wire_gap_notice(WIRE_GAP_MUTED_CHILD);

	/* Only a thread that has emitted before is known to LTTng, whose locks may be stuck. */
	if (self.thread && told_in != pid) {
		told_in = pid;
		outlet_emit(&notice, NULL);
	}
}

void outlet_note_gap(enum wire_gap gap)
{
	if (gap == WIRE_GAP_MUTED_CHILD)
		muted_child_tell();
	else
		__atomic_fetch_or(&gaps, 1U << gap, __ATOMIC_RELAXED);
}

void gaps_account(void)
{
	uint32_t noted = __atomic_exchange_n(&gaps, 0, __ATOMIC_RELAXED);
	bool *flag = LOAD_ACQUIRE(has_lost_child);

	for (enum wire_gap gap = 0; gap < WIRE_GAP_COUNT; gap++)
		if (noted >> gap & 1)
			notice_add(wire_gap_notice(gap).name, true, wire_gap_notice(gap).text, "",
				   "");
	if (flag && __atomic_exchange_n(flag, false, __ATOMIC_RELAXED))
		notice_add("untraced-program", true,
			   "a forked child could not reach LTTng's session daemon", "",
			   ": it was in a chroot or a sandbox, had changed its user, or was out of "
			   "descriptors, threads or memory");
}

void gaps_expect_child(void)
{
	if (!has_lost_child)
		STORE_RELEASE(has_lost_child, pages_map_shared(sizeof(*has_lost_child)));
}

void gaps_note_lost_child(void)
{
	if (has_lost_child)
		STORE_RELAXED(*has_lost_child, true);
}
