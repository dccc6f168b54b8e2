#include "emit/recorder.h"

#include "emit/announce.h"
#include "emit/early.h"
#include "emit/gate.h"
#include "emit/per_call.h"
#include "process/process.h"

static bool op_is_release(const struct wire_op *op)
{
	return op->type == WIRE_OP_FREE || op->type == WIRE_OP_REALLOC_RELEASE ||
	       op->type == WIRE_OP_POOL_FREE || op->type == WIRE_OP_MUNMAP;
}

/* What is left of a realloc whose new block is not to be recorded: the old block's fate. */
static struct wire_op realloc_without_block(const struct wire_op *op)
{
	bool has_failed = !op->ptr && op->size;

	return (struct wire_op){
		.type = WIRE_OP_REALLOC,
		.other = op->other,
		.size = has_failed ? op->size : 0,
	};
}

/* Once for each thread: says who it is, and ends the time when one thread was alone. */
static void thread_introduce(struct thread *thread)
{
	struct thread *alone = LOAD_RELAXED(cycles_thread);

	if ((!thread->name[0] || (alone && alone != thread)) && gate_enter(thread)) {
		if (alone != thread)
			rings_stop_cycles(thread);
		announce_update(thread);
		gate_leave(thread);
	}
}

static void op_deliver(struct thread *thread, struct wire_op op, const struct walker *walker)
{
	bool is_packed = packed_is_enabled();

	thread_introduce(thread);
	if (per_call_is_enabled(op.type) && gate_enter(thread)) {
		per_call_emit(thread, &op, walker);
		gate_leave(thread);
	}
	if (!is_packed)
		return;
	op.stack = walker && op_has_packed_stack(op.type) ? stack_id_of(&thread->walker) : 0;
	ring_append(thread, op);
	if (gate_is_closed_by(thread)) {
		/* An exit handler that runs after ours: any operation may be the last. */
		if (gate_enter(thread)) {
			rings_flush(thread, UINT64_MAX);
			gate_leave(thread);
		}
	} else {
		self.is_plainly_packed = !options.sample_bytes;
	}
}

static bool caller_is_tracer(const void *frame)
{
	/* A frame record holds the caller's frame pointer, then the return address. */
	const struct module *module = module_at(((const uintptr_t *)frame)[1]);

	return module && module->role == FRAME_TRACER;
}

/* Returns false if the operation turns out to be LTTng's own allocation. */
static bool op_record(struct thread *thread, struct wire_op op, const void *frame)
{
	bool is_early = phase_get() == PHASE_EARLY;
	bool wants_stack =
		frame && op.type != WIRE_OP_REALLOC_RELEASE && op.type != WIRE_OP_UNSAMPLED &&
		(is_early || per_call_is_enabled(op.type) || op_has_packed_stack(op.type));
	uint32_t depth = is_early || packed_is_enabled() ? WIRE_MAX_DEPTH : WIRE_PER_CALL_DEPTH;
	bool has_stack = wants_stack && walker_capture(&thread->walker, frame, depth);
	bool is_tracers = wants_stack && !has_stack;

	/* A release is recorded even then, since the loader may free the program's blocks. */
	if (is_tracers && op.type == WIRE_OP_REALLOC && op.other)
		op = realloc_without_block(&op);
	else if (is_tracers && (!op_is_release(&op) || caller_is_tracer(frame)))
		return false;
	if (is_early && has_stack)
		op.stack = stack_id_of(&thread->walker);
	if (!is_early || !early_keep(thread, &op))
		op_deliver(thread, op, has_stack ? &thread->walker : NULL);
	return !is_tracers;
}

/* A block is temporary only if its free is the thread's very next call, recorded or not. */
static void sample_note_call(struct thread *thread, bool is_recorded, bool is_allocation)
{
	if (thread->follows_sample && !is_recorded)
		op_record(thread, (struct wire_op){.type = WIRE_OP_UNSAMPLED}, NULL);
	thread->follows_sample = is_recorded && is_allocation;
	self.frees_are_filtered = !thread->follows_sample;
}

static void sample_release(struct thread *thread, const struct wire_op *op, const void *frame)
{
	bool was_sampled = sampler_forget((const void *)op->ptr);

	if (was_sampled)
		op_record(thread, *op, frame);
	self.has_released = was_sampled && op->type == WIRE_OP_REALLOC_RELEASE;
	sample_note_call(thread, was_sampled, false);
}

static void sample_allocation(struct thread *thread, struct wire_op op, const void *frame)
{
	uint64_t size = op.type == WIRE_OP_CALLOC ? op.size * op.detail : op.size;
	bool has_released = op.type == WIRE_OP_REALLOC && op.other && self.has_released;
	bool is_taken = op.ptr && sampler_takes(thread, size);

	/* The count ran out in a call that made no block, which must not favour the next one. */
	if (!op.ptr)
		self.unsampled_bytes = 0;
	if (op.type == WIRE_OP_REALLOC && !has_released)
		op.other = 0;
	if (is_taken)
		is_taken = op_record(thread, op, frame);
	else if (has_released)
		op_record(thread, realloc_without_block(&op), frame);

	if (is_taken)
		sampler_remember((const void *)op.ptr);
	else if (has_released && !op.ptr && op.size)
		sampler_remember((const void *)op.other);
	if (op.ptr)
		sample_note_call(thread, is_taken, true);
}

/* Returns whether operations can be recorded now. */
static bool phase_admits(const struct wire_op *op)
{
	switch (phase_get()) {
	case PHASE_MUTED:
		process_note_muted();
		return false;
	case PHASE_EARLY:
		options_load();
		return true;
	case PHASE_IDLE:
		/*
		 * Activating starts a thread, and glibc frees under a lock that this needs. No
		 * block has been recorded yet, so no release is missed.
		 */
		if (op_is_release(op) || !events_are_enabled())
			return false;
		process_activate();
		return true;
	default:
		return true;
	}
}

void recorder_add_slowly(const struct wire_op *op, const void *frame)
{
	/* A vfork child must not take a state, or start threads, in its parent's name. */
	if (!self.thread && phase_get() != PHASE_MUTED && !process_is_self())
		return;

	struct thread *thread = phase_admits(op) ? thread_current() : NULL;

	if (!thread)
		return;
	if (!options.sample_bytes || op->type >= WIRE_OP_POOL_ALLOC)
		op_record(thread, *op, frame);
	else if (op_is_release(op))
		sample_release(thread, op, frame);
	else
		sample_allocation(thread, *op, frame);
}
