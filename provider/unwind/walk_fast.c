/*
 * The x86-64 walk: cached rules for rsp and rbp, until it meets the thread's last stack.
 *
 * Meeting a frame with the same return address and stack pointer proves little, since stale slots
 * survive alloca and longjmp. So each word that the last walk read beyond that frame is read
 * again. Those loads are independent of each other, which is what makes them faster than walking.
 */
#include "unwind/rule_cache.h"
#include "unwind/walk_full.h"
#include "unwind/walker.h"

#define WORD(address) (*(const uintptr_t *)(address))

/* The registers of one frame. */
struct cursor {
	uintptr_t return_address;
	uintptr_t sp;
	uintptr_t bp;
	/* Everything from sp up to here can be read. */
	uintptr_t limit;
};

ALWAYS_INLINE bool cursor_can_read(struct cursor *cursor, uintptr_t end)
{
	return LIKELY(end <= cursor->limit) ||
	       (cursor->limit = stack_limit_extend(cursor->limit, end));
}

/* Moves to the caller by a RULE_SP, RULE_BP or RULE_REALIGNED. Fails outside the stack. */
ALWAYS_INLINE bool cursor_step(struct cursor *cursor, rule_t rule)
{
	uintptr_t cfa = cursor->sp + rule_size(rule);
	uintptr_t bp_slot = cfa - rule_bp_offset(rule);
	bool restores_bp = rule_bp_offset(rule);

	if (rule_kind(rule) == RULE_BP) {
		cfa = cursor->bp + rule_size(rule);
		bp_slot = cfa - rule_bp_offset(rule);
		if (UNLIKELY(cfa < cursor->sp + 8 || bp_slot < cursor->sp))
			return false;
	} else if (UNLIKELY(rule_kind(rule) == RULE_REALIGNED)) {
		bp_slot = cursor->bp;
		restores_bp = true;
		if (bp_slot < cursor->sp + rule_size(rule) || bp_slot > UINTPTR_MAX - 8 ||
		    !cursor_can_read(cursor, bp_slot + 8))
			return false;
		cfa = WORD(bp_slot - rule_size(rule));
		if (cfa < bp_slot + 8)
			return false;
	}
	if (UNLIKELY(!cursor_can_read(cursor, cfa)))
		return false;
	cursor->return_address = WORD(cfa - 8);
	cursor->sp = cfa;
	/* A load from one place or the other, since a branch here is hard to predict. */
	uintptr_t saved_bp = WORD(restores_bp ? bp_slot : cfa - 8);

	cursor->bp = restores_bp ? saved_bp : cursor->bp;
	return true;
}

/*
 * Returns how many of @frame's checks are left at the first that fails, or 0 if none does.
 * Innermost first, so that only what a walk would read is read: a fiber's stack may be gone.
 */
ALWAYS_INLINE uint32_t checks_run(const struct walker *walker, const struct walked_frame *frame)
{
	const struct walk_check *check = walker->checks + frame->check_count;

	for (; check != walker->checks; check--)
		if (UNLIKELY(*check[-1].slot != check[-1].value))
			break;
	return check - walker->checks;
}

/* Puts the steps before @end on top of @caller, the last of them first. */
ALWAYS_INLINE void frames_append(struct walker *walker, struct walked_frame *caller,
				 const struct walk_step *end)
{
	struct walk_check *check = walker->checks + caller->check_count;

	for (const struct walk_step *step = end; step-- != walker->steps; caller++) {
		struct walked_frame *frame = caller + 1;
		rule_t rule = step->rule;
		bool bp_matters = caller->bp_matters;

		if (LIKELY(caller != walker->frames))
			*check++ =
				(struct walk_check){&WORD(caller->sp - 8), caller->return_address};
		if (UNLIKELY(rule_kind(rule) == RULE_REALIGNED)) {
			*check++ =
				(struct walk_check){&WORD(step->bp - rule_size(rule)), caller->sp};
			if (bp_matters)
				*check++ = (struct walk_check){&WORD(step->bp), caller->bp};
		} else if (bp_matters && rule_bp_offset(rule)) {
			*check++ = (struct walk_check){&WORD(caller->sp - rule_bp_offset(rule)),
						       caller->bp};
			bp_matters = false;
		}
		frame->return_address = step->return_address;
		frame->sp = step->sp;
		frame->bp = step->bp;
		frame->bp_matters = bp_matters | (rule_kind(rule) == RULE_BP) |
				    (rule_kind(rule) == RULE_REALIGNED);
		frame->hash = walker_hash(caller->hash, step->return_address);
		frame->stack_id = 0;
		frame->check_count = check - walker->checks;
	}
	walker->depth = caller - walker->frames;
}

/* Ends a walk that did not meet the last one. */
static NOINLINE bool walk_end(struct walker *walker, const struct walk_step *end,
			      enum wire_stop stop, uint32_t reusable_in)
{
	walker_reset(walker, stop);
	frames_append(walker, walker->frames, end);
	walker->reusable_in = reusable_in;
	return true;
}

ALWAYS_INLINE bool walk(struct walker *walker, struct cursor cursor, const ucontext_t *context,
			uint32_t max_depth)
{
	uint32_t generation = LOAD_ACQUIRE(modules_generation) + 1;
	struct walk_step *step = walker->steps;

	if (UNLIKELY(walker->reusable_in != generation))
		walker_reset(walker, WIRE_STOP_WHOLE);

	/* The innermost frame of the last stack that this walk may yet meet. */
	struct walked_frame *known = walker->frames + walker->depth;

	cursor.limit = stack_bounds_limit(&walker->bounds, cursor.sp);
	for (;;) {
		while (known->sp < cursor.sp)
			known--;
		if (known->sp == cursor.sp && known->return_address == cursor.return_address &&
		    (!known->bp_matters || known->bp == cursor.bp) &&
		    (step - walker->steps) + (known - walker->frames) <= max_depth) {
			uint32_t failed = checks_run(walker, known);

			if (LIKELY(!failed)) {
				frames_append(walker, known, step);
				return true;
			}
			while (known->check_count >= failed)
				known--;
		}
		if (UNLIKELY(!rule_tag(cursor.return_address)))
			return walk_end(
				walker, step,
				cursor.return_address ? WIRE_STOP_BAD_STACK : WIRE_STOP_WHOLE, 0);

		rule_t rule = rule_find(cursor.return_address);
		bool is_kept = true;

		if (UNLIKELY((rule & RULE_KIND_AND_ROLE) > RULE_REALIGNED)) {
			enum frame_role role = rule_role(rule);
			bool is_first = step == walker->steps;

			if (role == FRAME_TRACER)
				return false;
			/* The frame below a fiber, which is no caller. */
			if (role == FRAME_PROVIDER && rule_kind(rule) == RULE_OUTERMOST)
				return walk_end(walker, step, WIRE_STOP_WHOLE, generation);
			if (rule_kind(rule) == RULE_COMPLEX || (role != FRAME_PROGRAM && !is_first))
				return walk_full(walker, context, max_depth);
			is_kept = role == FRAME_PROGRAM;
		}
		if (UNLIKELY(step == walker->steps + max_depth))
			return walk_end(walker, step, WIRE_STOP_DEPTH, 0);
		*step = (struct walk_step){cursor.return_address, cursor.sp, cursor.bp, rule};
		step += is_kept;
		if (UNLIKELY(rule_kind(rule) == RULE_OUTERMOST))
			return walk_end(walker, step, WIRE_STOP_WHOLE, generation);
		if (UNLIKELY(rule_kind(rule) == RULE_NO_DATA))
			return walk_end(walker, step, WIRE_STOP_NO_UNWIND_INFO, 0);
		if (UNLIKELY(!cursor_step(&cursor, rule)))
			return walk_end(walker, step, WIRE_STOP_BAD_STACK, 0);
	}
}

bool walker_capture(struct walker *walker, const void *frame, uint32_t max_depth)
{
	/* A frame record is the caller's rbp, then the return address. */
	const uintptr_t *record = frame;
	struct cursor cursor = {record[1], (uintptr_t)(record + 2), record[0], 0};

	return walk(walker, cursor, NULL, max_depth);
}

bool walker_capture_context(struct walker *walker, const ucontext_t *context, uint32_t max_depth)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	struct cursor cursor = {registers[REG_RIP] + 1, registers[REG_RSP], registers[REG_RBP], 0};

	return walk(walker, cursor, context, max_depth);
}
