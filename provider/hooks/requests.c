/* Serves the public header. */
#include "hooks/hook.h"
#include "process/process.h"
#include "ustack/ustack.h"

_Static_assert(USTACK_DEPTH == WIRE_PER_CALL_DEPTH, "own tracepoints are read as ours are");
_Static_assert(USTACK_STOP_MISSING == WIRE_STOP_MISSING, "own tracepoints are read as ours are");

static void window_mark(const char *name, bool begins, void *caller)
{
	struct emission emission;

	if (!process_emit_begin(&emission))
		return;
	/* From here on, operations are compared with events. */
	rings_stop_cycles(emission.thread);
	emit_window(name ? name : "", begins, caller);
	process_emit_end(&emission);
}

static void pool_record(struct wire_op op, const void *frame)
{
	if (recorder_is_dormant(op.type) || (op.type == WIRE_OP_POOL_ALLOC && !op.ptr) ||
	    !hook_enter())
		return;
	recorder_add(op, frame);
	hook_leave();
}

static void stack_capture(struct ustack_stack *stack, const void *frame)
{
	struct emission emission;

	if (phase_get() == PHASE_MUTED || !hook_enter())
		return;

	struct thread *thread = thread_current();

	if (thread && walker_capture(&thread->walker, frame, USTACK_DEPTH)) {
		stack->depth = thread->walker.depth;
		stack->stop = thread->walker.stop;
		for (uint32_t i = 0; i < stack->depth; i++)
			stack->frames[i] = walker_address(&thread->walker, i);
	}
	/* Announces any module that the walk has met for the first time. */
	if (process_emit_begin(&emission))
		process_emit_end(&emission);
	hook_leave();
}

void ustack_request_v1(enum ustack_request request, const void *subject, const void *block,
		       size_t size)
{
	const void *volatile frame = CALLER_FRAME();

	switch (request) {
	case USTACK_REQUEST_WINDOW_BEGIN:
	case USTACK_REQUEST_WINDOW_END:
		window_mark(subject, request == USTACK_REQUEST_WINDOW_BEGIN,
			    __builtin_return_address(0));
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
