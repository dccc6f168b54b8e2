#include "record/recorder.h"

#include "loader/next.h"
#include "record/announce.h"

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

void recorder_append(struct thread_state *thread, struct wire_op op, const struct walker *walker)
{
	announce_thread(thread);
	op.stack = walker && op_has_packed_stack(op.type) ? stack_id_of(&thread->walker) : 0;
	ring_append(thread, op);
}

static bool caller_is_tracer(const void *frame)
{
	/* A frame record holds the caller's frame pointer, then the return address. */
	const struct loaded_module *module = module_at(((const uintptr_t *)frame)[1]);

	return module && module->role == FRAME_TRACER;
}

/* Returns false if the operation turns out to be LTTng's own allocation. */
static bool op_record(struct thread_state *thread, const struct wire_op *op, const void *frame)
{
	bool is_early = phase_get() == PHASE_EARLY;
	bool wants_stack =
		frame && op->type != WIRE_OP_REALLOC_RELEASE && op->type != WIRE_OP_UNSAMPLED &&
		(is_early || per_call_is_enabled(op->type) || op_has_packed_stack(op->type));
	uint32_t depth = is_early || packed_is_enabled() ? WIRE_MAX_DEPTH : WIRE_PER_CALL_DEPTH;
	bool has_stack = wants_stack && walker_capture(&thread->walker, frame, depth);
	bool is_tracers = wants_stack && !has_stack;
	struct wire_op remainder;

	/* A release is recorded even then, since the loader may free the program's blocks. */
	if (is_tracers && op->type == WIRE_OP_REALLOC && op->other) {
		remainder = realloc_without_block(op);
		op = &remainder;
	} else if (is_tracers && (!op_is_release(op) || caller_is_tracer(frame))) {
		return false;
	}

	const struct walker *walker = has_stack ? &thread->walker : NULL;

	if (outlet_preview(thread, op, walker)) {
		recorder_append(thread, *op, walker);
		self.is_plainly_packed = !settings.sample_bytes;
	}
	return !is_tracers;
}

/* A block is temporary only if its free is the thread's very next call, recorded or not. */
static void sample_note_call(struct thread_state *thread, bool is_recorded, bool is_allocation)
{
	if (thread->follows_sample && !is_recorded)
		op_record(thread, &(struct wire_op){.type = WIRE_OP_UNSAMPLED}, NULL);
	thread->follows_sample = is_recorded && is_allocation;
	self.frees_are_filtered = !thread->follows_sample;
}

static void sample_release(struct thread_state *thread, const struct wire_op *op, const void *frame)
{
	bool was_sampled = sampler_forget((const void *)op->ptr);

	if (was_sampled)
		op_record(thread, op, frame);
	self.has_released = was_sampled && op->type == WIRE_OP_REALLOC_RELEASE;
	sample_note_call(thread, was_sampled, false);
}

static void sample_allocation(struct thread_state *thread, struct wire_op op, const void *frame)
{
	uint64_t size = op.type == WIRE_OP_CALLOC ? op.size * op.detail : op.size;
	bool has_released = op.type == WIRE_OP_REALLOC && op.other && self.has_released;
	bool is_taken = op.ptr && sampler_takes(thread, size);

	/* The count ran out in a call that made no block, which must not favour the next one. */
	if (!op.ptr)
		self.unsampled_bytes = 0;
	if (op.type == WIRE_OP_REALLOC && !has_released)
		op.other = 0;
	if (is_taken) {
		is_taken = op_record(thread, &op, frame);
	} else if (has_released) {
		struct wire_op remainder = realloc_without_block(&op);

		op_record(thread, &remainder, frame);
	} else if (!op.ptr && op.size) {
		op_record(thread, &op, frame);
	}

	if (is_taken)
		sampler_remember((const void *)op.ptr);
	else if (has_released && !op.ptr && op.size)
		sampler_remember((const void *)op.other);
	if (op.ptr)
		sample_note_call(thread, is_taken, true);
}

void recorder_add_slowly(const struct wire_op *op, const void *frame)
{
	TRACER_SCOPE(entry);

	if (phase_get() == PHASE_MUTED) {
		outlet_note_gap(WIRE_GAP_MUTED_CHILD);
		return;
	}

	struct thread_state *thread = outlet_admit(op_is_release(op)) ? thread_current() : NULL;

	if (!thread)
		return;
	if (!settings.sample_bytes || op->type >= WIRE_OP_POOL_ALLOC)
		op_record(thread, op, frame);
	else if (op_is_release(op))
		sample_release(thread, op, frame);
	else
		sample_allocation(thread, *op, frame);
}

void recorder_add_failure(const struct wire_op *op, const void *frame, const void *caller)
{
	TRACER_SCOPE(entry);
	const struct loaded_module *module = caller ? module_at((uintptr_t)caller) : NULL;
	enum frame_role role = module ? module_role_at(module, (uintptr_t)caller) : FRAME_PROGRAM;

	if ((role == FRAME_OPERATOR || role == FRAME_PROVIDER) && next.records_new[OPERATOR_Znwm])
		self.unsampled_bytes = 0;
	else
		recorder_add_slowly(op, frame);
}
