/*
 * The fast walk: cached rules for the stack and frame pointers, until it meets the thread's last
 * stack.
 *
 * Meeting a frame with the same return address and stack pointer proves little, since stale slots
 * survive alloca and longjmp. So each word that the last walk read beyond that frame is read
 * again. Those loads are independent of each other, which is what makes them faster than walking.
 */
#include <string.h>

#include "unwind/frame_pointer.h"
#include "unwind/registers.h"
#include "unwind/rule_cache.h"
#include "unwind/shortcuts.h"
#include "unwind/walk_full.h"
#include "unwind/walker.h"

/* In a walked frame's rule, above the rule itself. */
#define BP_MATTERS (1U << RULE_BITS)

#define WORD(address) (*(const uintptr_t *)(address))

/* The registers of one frame. */
struct walk_cursor {
	uintptr_t return_address;
	uintptr_t sp;
	uintptr_t bp;
	/* Everything from sp up to here can be read. */
	uintptr_t limit;
};

ALWAYS_INLINE bool cursor_can_read(struct walk_cursor *cursor, uintptr_t end)
{
	return LIKELY(end <= cursor->limit) ||
	       (cursor->limit = stack_limit_extend(cursor->limit, end));
}

/* Moves to the caller by a RULE_SP, RULE_BP or RULE_REALIGNED. Fails outside the stack. */
ALWAYS_INLINE bool cursor_step(struct walk_cursor *cursor, rule_t rule, uintptr_t size)
{
	uintptr_t cfa = cursor->sp + size;

	if (rule_kind(rule) == RULE_BP) {
		cfa = cursor->bp + size;
		if (UNLIKELY(cfa < cursor->sp + rule_return_offset(rule) ||
			     cfa - rule_bp_offset(rule) < cursor->sp))
			return false;
	} else if (UNLIKELY(rule_kind(rule) == RULE_REALIGNED)) {
		if (cursor->bp < cursor->sp + size || cursor->bp > UINTPTR_MAX - 8 ||
		    !cursor_can_read(cursor, cursor->bp + 8))
			return false;
		cfa = WORD(cursor->bp - size);
		if (cfa < cursor->bp + 8)
			return false;
		cursor->bp = WORD(cursor->bp);
	}
	if (UNLIKELY(!cursor_can_read(cursor, cfa)))
		return false;
	cursor->return_address = return_address_strip(WORD(cfa - rule_return_offset(rule)));
	cursor->sp = cfa;

	/* Always a load, and no branch: whether a function saves bp cannot be predicted. */
	uintptr_t keeps_bp = -(uintptr_t)!rule_bp_offset(rule);
	uintptr_t saved_bp = WORD(cfa - rule_bp_offset(rule) - (keeps_bp & 8));

	cursor->bp = saved_bp ^ ((saved_bp ^ cursor->bp) & keeps_bp);
	return true;
}

/* Whether what the last walk read at @frame to do with bp is still there. */
static bool bp_is_unchanged(const struct walker *walker, const struct walked_frame *frame)
{
	const struct walked_frame *caller = frame - 1;
	const uintptr_t *bp = &walker->bps[frame - walker->frames];
	rule_t rule = frame->rule;

	if (rule_kind(rule) == RULE_REALIGNED)
		return WORD(*bp - rule_size(rule)) == caller->sp &&
		       (!(caller->rule & BP_MATTERS) || WORD(*bp) == bp[-1]);
	return !(caller->rule & BP_MATTERS) || !rule_bp_offset(rule) ||
	       WORD(caller->sp - rule_bp_offset(rule)) == bp[-1];
}

/*
 * Returns the first of @frame's callers that is no longer there, or frames[0] if all are.
 * Innermost first, so that only what a walk would read is read: a fiber's stack may be gone.
 */
ALWAYS_INLINE struct walked_frame *callers_check(struct walker *walker, struct walked_frame *frame)
{
	struct walked_frame *caller = frame - 1;

	for (; caller != walker->frames; frame = caller--)
		if (UNLIKELY(((frame->rule | caller->rule) & BP_MATTERS) &&
			     !bp_is_unchanged(walker, frame)) ||
		    UNLIKELY(return_address_strip(
				     WORD(caller->sp - rule_return_offset(frame->rule))) !=
			     caller->return_address))
			break;
	return caller;
}

/* Puts the steps before @end on top of @frame, the last of them first. */
ALWAYS_INLINE void frames_append(struct walker *walker, struct walked_frame *frame,
				 const struct walk_step *end)
{
	uint64_t hash = frame->hash;
	uint32_t bp_matters = frame->rule & BP_MATTERS;

	for (const struct walk_step *step = end; step-- != walker->steps;) {
		rule_t rule = step->rule;

		frame++;
		if (UNLIKELY(bp_matters | rule_kind(rule))) {
			bool uses_bp =
				rule_kind(rule) == RULE_BP || rule_kind(rule) == RULE_REALIGNED;

			bp_matters = uses_bp ? BP_MATTERS : rule_bp_offset(rule) ? 0 : bp_matters;
			walker->bps[frame - walker->frames] = step->bp;
		}
		hash = walker_hash(hash, step->return_address);
		*frame = (struct walked_frame){step->return_address, step->sp, hash, 0,
					       rule | bp_matters};
	}
	walker->depth = frame - walker->frames;
}

static NOINLINE void near_rule_fill(struct near_rule *near, uintptr_t return_address)
{
	rule_t rule = rule_find(return_address);

	/* Nothing tells us when generated code gives way to a library. */
	near->return_address = rule_kind(rule) == RULE_UNCHECKED ? 0 : return_address;
	near->size = rule_size(rule);
	near->rule = rule;
}

static NOINLINE void walker_refresh(struct walker *walker, uint32_t generation)
{
	walker_reset(walker, WIRE_STOP_WHOLE);
	if (walker->near_rules_generation && walker->near_rules_generation != generation)
		memset(walker->near_rules, 0, sizeof(walker->near_rules));
	walker->near_rules_generation = generation;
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

ALWAYS_INLINE bool walk(struct walker *walker, struct walk_cursor cursor, const ucontext_t *context,
			uint32_t max_depth)
{
	uint32_t generation = LOAD_ACQUIRE(modules_generation) + 1;
	struct walk_step *step = walker->steps;

	if (UNLIKELY(walker->reusable_in != generation))
		walker_refresh(walker, generation);

	/* The innermost frame of the last stack that this walk may yet meet. */
	struct walked_frame *known = walker->frames + walker->depth;

	cursor.limit = stack_bounds_limit(&walker->bounds, cursor.sp);
	for (;;) {
		while (known->sp < cursor.sp)
			known--;
		if (known->sp == cursor.sp && known->return_address == cursor.return_address &&
		    (!(known->rule & BP_MATTERS) ||
		     walker->bps[known - walker->frames] == cursor.bp) &&
		    (step - walker->steps) + (known - walker->frames) <= max_depth) {
			struct walked_frame *changed = callers_check(walker, known);

			if (LIKELY(changed == walker->frames)) {
				frames_append(walker, known, step);
				return true;
			}
			known = changed;
		}
		if (UNLIKELY(!rule_tag(cursor.return_address)))
			return walk_end(
				walker, step,
				cursor.return_address ? WIRE_STOP_BAD_STACK : WIRE_STOP_WHOLE, 0);

		struct near_rule *near =
			&walker->near_rules[rule_key(cursor.return_address) % NEAR_RULES];

		if (UNLIKELY(near->return_address != cursor.return_address))
			near_rule_fill(near, cursor.return_address);

		rule_t rule = near->rule;
		uintptr_t size = near->size;
		bool is_kept = true;

		if (UNLIKELY((rule & RULE_KIND_AND_ROLE) > RULE_REALIGNED)) {
			enum frame_role role = rule_role(rule);
			bool is_first = step == walker->steps;

			if (role == FRAME_TRACER)
				return false;
			if (rule_kind(rule) == RULE_UNCHECKED) {
				rule = frame_pointer_rule(&walker->bounds, cursor.return_address,
							  cursor.sp, cursor.bp);
				size = rule_size(rule);
			}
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
		if (UNLIKELY(!cursor_step(&cursor, rule, size)))
			return walk_end(walker, step, WIRE_STOP_BAD_STACK, 0);
	}
}

static bool shortcut_add_word(struct shortcut *shortcut, uintptr_t slot, uintptr_t value)
{
	uintptr_t index = (slot - shortcut->sp) / 8;

	if (shortcut->word_count == SHORTCUT_WORDS || value >> SHORTCUT_VALUE_BITS ||
	    index >> (64 - SHORTCUT_VALUE_BITS))
		return false;
	shortcut->words[shortcut->word_count++] = index << SHORTCUT_VALUE_BITS | value;
	return true;
}

void shortcut_learn(const struct walker *walker, struct shortcut *shortcut, uint32_t stack_id)
{
	const struct walked_frame *frame = &walker->frames[walker->depth];
	bool fits = true;

	if (!walker->reusable_in || !walker->depth || walker->depth > SHORTCUT_WORDS)
		return;
	shortcut->return_address = frame->return_address;
	shortcut->sp = frame->sp;
	shortcut->bp = walker->bps[walker->depth];
	shortcut->bp_mask = frame->rule & BP_MATTERS ? UINTPTR_MAX : 0;
	shortcut->generation = walker->reusable_in - 1 + walker->shortcut_epoch;
	shortcut->word_count = 0;
	for (const struct walked_frame *caller = frame - 1; fits && caller != walker->frames;
	     frame = caller--) {
		fits = rule_kind(frame->rule) != RULE_REALIGNED &&
		       shortcut_add_word(shortcut, caller->sp - rule_return_offset(frame->rule),
					 caller->return_address);
		if (fits && (caller->rule & BP_MATTERS) && rule_bp_offset(frame->rule))
			fits = shortcut_add_word(shortcut, caller->sp - rule_bp_offset(frame->rule),
						 walker->bps[caller - walker->frames]);
	}
	shortcut->stack_id = fits ? stack_id : 0;
}

bool walker_capture(struct walker *walker, const void *frame, uint32_t max_depth)
{
	struct walk_cursor cursor = {caller_frame_return_address(frame), caller_frame_sp(frame),
				     caller_frame_bp(frame), 0};

	return walk(walker, cursor, NULL, max_depth);
}

bool walker_capture_context(struct walker *walker, const ucontext_t *context, uint32_t max_depth)
{
	struct registers registers;

	registers_from_context(&registers, context);

	struct walk_cursor cursor = {registers.address, registers.values[CFI_SP],
				     registers.values[CFI_BP], 0};

	return walk(walker, cursor, context, max_depth);
}
