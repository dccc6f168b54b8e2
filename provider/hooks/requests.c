/* Serves the public header. */
#include "hooks/guards.h"
#include "hooks/hook.h"
#include "record/announce.h"
#include "ustack/ustack.h"

_Static_assert(USTACK_DEPTH == WIRE_PER_CALL_DEPTH, "own tracepoints are read as ours are");
_Static_assert(USTACK_STOP_MISSING == WIRE_STOP_MISSING, "own tracepoints are read as ours are");

static void pool_record(struct wire_op op, const void *frame)
{
	if (recorder_is_dormant(op.type) || (op.type == WIRE_OP_POOL_ALLOC && !op.ptr) ||
	    !tracer_enter_hook())
		return;
	recorder_add(op, frame);
	tracer_leave_hook();
}

static void stack_capture(struct ustack_stack *stack, const void *frame)
{
	TRACER_SCOPE(entry);

	if (phase_get() == PHASE_MUTED || entry.outer_guard)
		return;
	/* So that the thread's state gets a ring, if the process is to have any. */
	outlet_is_open();

	struct thread_state *thread = thread_current();

	if (thread && walker_capture(&thread->walker, frame, USTACK_DEPTH)) {
		stack->depth = thread->walker.depth;
		stack->stop = thread->walker.stop;
		for (uint32_t i = 0; i < stack->depth; i++)
			stack->frames[i] = walker_address(&thread->walker, i);
	}
	/* Announces any module that the walk has met for the first time. */
	announce_event(NULL);
}

void ustack_request_v1(enum ustack_request request, const void *subject, const void *block,
		       size_t size)
{
	const void *volatile frame = CALLER_FRAME();

	next_resolve();
	switch (request) {
	case USTACK_REQUEST_WINDOW_BEGIN:
		announce_mark(WIRE_EVENT_WINDOW_BEGIN, subject, __builtin_return_address(0));
		break;
	case USTACK_REQUEST_WINDOW_END:
		announce_mark(WIRE_EVENT_WINDOW_END, subject, __builtin_return_address(0));
		break;
	case USTACK_REQUEST_TEST_BEGIN:
		guards_start_marking();
		announce_mark(WIRE_EVENT_TEST_BEGIN, subject, __builtin_return_address(0));
		break;
	case USTACK_REQUEST_TEST_END:
		announce_mark(WIRE_EVENT_TEST_END, subject, __builtin_return_address(0));
		break;
	case USTACK_REQUEST_POOL_ALLOC:
	case USTACK_REQUEST_POOL_FREE:
		pool_record((struct wire_op){.type = request == USTACK_REQUEST_POOL_ALLOC
							     ? WIRE_OP_POOL_ALLOC
							     : WIRE_OP_POOL_FREE,
					     .ptr = (uintptr_t)block,
					     .size = size,
					     .detail = (uintptr_t)subject},
			    frame);
		break;
	case USTACK_REQUEST_CAPTURE:
		stack_capture((struct ustack_stack *)subject, frame);
		break;
	}
	/* The frame record must outlast the calls above, so none may be a tail call. */
	(void)frame;
}
