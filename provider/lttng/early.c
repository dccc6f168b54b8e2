#include "lttng/early.h"

#include "base/notice.h"
#include "base/phase.h"
#include "base/pointer_set.h"
#include "base/settings.h"
#include "base/system.h"
#include "base/trace_clock.h"
#include "lttng/events.h"
#include "lttng/per_call.h"
#include "lttng/private_ring.h"
#include "record/announce.h"

#define FIRST_CAPACITY 256
#define MAX_OPS (1U << 22)
/* Not an operation: those that follow are of the thread in `ptr`. */
#define THREAD_MARK WIRE_OP_COUNT

static struct wire_op *ops;
static uint32_t count, capacity;
static pid_t pid;
static const struct thread_state *last_thread;
/* The blocks that the kept operations leave live. */
static struct pointer_set blocks;

static bool ops_reserve(uint32_t more)
{
	if (count + more <= capacity)
		return true;

	uint32_t grown = capacity ? 2 * capacity : FIRST_CAPACITY;
	struct wire_op *moved =
		grown <= MAX_OPS ? pages_grow(ops, capacity * sizeof(*ops), grown * sizeof(*ops))
				 : NULL;

	if (!moved)
		return false;
	ops = moved;
	capacity = grown;
	return true;
}

static void op_keep(struct thread_state *thread, const struct wire_op *op)
{
	/* Every block of the program's has been seen, so any other is LTTng's. */
	if (op->type == WIRE_OP_FREE && !pointer_set_remove(&blocks, op->ptr))
		return;
	if (!ops_reserve(2) ||
	    (op->type != WIRE_OP_FREE && op->ptr && !pointer_set_add(&blocks, op->ptr))) {
		notice_add("events-lost", true,
			   "libraries' constructors made more allocator calls than the provider "
			   "can keep before tracing is ready",
			   "", "; record with --sample");
		return;
	}
	if (!count)
		pid = (pid_t)SYSTEM_CALL(SYS_getpid);
	if (thread != last_thread)
		ops[count++] = (struct wire_op){.type = THREAD_MARK, .ptr = (uintptr_t)thread};
	last_thread = thread;
	ops[count] = *op;
	ops[count++].time = trace_clock_now();
}

bool early_keep(struct thread_state *thread, const struct wire_op *op)
{
	lock_take(&tables_lock);

	bool is_early = phase_get() == PHASE_EARLY;

	if (is_early)
		op_keep(thread, op);
	lock_release(&tables_lock);
	return is_early;
}

static void run_replay(struct thread_state *emitter, struct thread_state *owner,
		       struct wire_op *run, uint32_t length)
{
	if (owner != emitter)
		emit_replay(owner->tid);
	for (struct wire_op *op = run; op < run + length; op++) {
		if (per_call_is_enabled(op->type))
			per_call_emit_numbered(emitter, op);
		if (op->type == WIRE_OP_FREE && !settings.free_stacks)
			op->stack = WIRE_NO_STACK;
	}
	if (owner != emitter)
		emit_replay(0);
	if (packed_is_enabled())
		ring_emit_array(emitter, owner, run, length);
}

void early_replay(struct thread_state *emitter)
{
	announce_update(emitter);
	for (uint32_t mark = 0, end; mark < count; mark = end) {
		for (end = mark + 1; end < count && ops[end].type != THREAD_MARK;)
			end++;
		run_replay(emitter, (struct thread_state *)ops[mark].ptr, &ops[mark + 1],
			   end - mark - 1);
	}
}

bool early_is_inherited(void)
{
	return pid && pid != (pid_t)SYSTEM_CALL(SYS_getpid);
}

void early_discard(void)
{
	pages_unmap(ops, capacity * sizeof(*ops));
	pointer_set_clear(&blocks);
	ops = NULL;
	count = capacity = 0;
}
