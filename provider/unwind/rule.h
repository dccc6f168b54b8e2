/* A row of unwind data, reduced to one word: what a walk of the stack and frame pointers needs. */
#pragma once

#include "loader/modules.h"
#include "unwind/machine.h"

/*
 * The stack grows down. The CFA is the caller's stack pointer. On x86-64 the return address lies
 * just below it, and bp is rbp. On aarch64 it is anywhere in the frame, with x29 just below it.
 *
 *   RULE_SP                RULE_BP                  RULE_REALIGNED, on x86-64
 *   CFA = sp + size        CFA = bp + size          CFA = *(bp - size)
 *
 *   CFA -> |  caller   |   CFA -> |  caller   |     CFA -> |  caller   |
 *          | return    |          | return    |            | return    |
 *          | saved bp? |    bp -> | saved bp  |            | padding   |
 *          | locals    |          | locals    |      bp -> | saved bp  |
 *    sp -> |           |    sp -> | alloca    |            | saved CFA |
 */
enum rule_kind {
	RULE_SP,
	RULE_BP,
	RULE_REALIGNED,
	RULE_OUTERMOST,
	RULE_NO_DATA,
	/** It takes all the registers: a signal frame, a PLT stub, hand-written assembly. */
	RULE_COMPLEX,
	/** No table covers it, but it may keep a frame pointer: see frame_pointer_rule(). */
	RULE_UNCHECKED,
};

/** Bits 0 to 2: the kind. 3 and 4: the role. The rest depends on the processor. */
typedef uint32_t rule_t;

#define RULE_BITS 31
#define RULE_KIND_AND_ROLE 0x1fU

ALWAYS_INLINE enum rule_kind rule_kind(rule_t rule)
{
	return rule & 7;
}

ALWAYS_INLINE enum frame_role rule_role(rule_t rule)
{
	return rule >> 3 & 3;
}

/* Offsets count down from the CFA. That of bp is 0 if the function leaves it alone. */

#if defined(__aarch64__)

/* Bit 5: x29 is saved. 6 to 17: the return address's offset / 8. 18 to 30: size / 16. */
ALWAYS_INLINE rule_t rule_fields(uint64_t size, uint64_t return_offset, uint64_t bp_offset)
{
	return (bp_offset ? 1U << 5 : 0) | return_offset << 3 | size << 14;
}

ALWAYS_INLINE uintptr_t rule_return_offset(rule_t rule)
{
	return rule >> 3 & 0x7ff8;
}

ALWAYS_INLINE uintptr_t rule_bp_offset(rule_t rule)
{
	return rule & 1U << 5 ? rule_return_offset(rule) + 8 : 0;
}

ALWAYS_INLINE uintptr_t rule_size(rule_t rule)
{
	return rule >> 14 & 0x1fff0;
}

#else

/* Bits 5 to 10: rbp's offset / 8. 11 to 30: size / 8. */
ALWAYS_INLINE rule_t rule_fields(uint64_t size, uint64_t return_offset, uint64_t bp_offset)
{
	(void)return_offset;
	return bp_offset << 2 | size << 8;
}

ALWAYS_INLINE uintptr_t rule_return_offset(rule_t rule)
{
	(void)rule;
	return 8;
}

ALWAYS_INLINE uintptr_t rule_bp_offset(rule_t rule)
{
	return rule >> 2 & 0x1f8;
}

ALWAYS_INLINE uintptr_t rule_size(rule_t rule)
{
	return rule >> 8 & 0x7ffff8;
}

#endif

/** Returns RULE_COMPLEX where the numbers do not fit. */
static inline rule_t rule_pack(enum rule_kind kind, int64_t size, int64_t return_offset,
			       int64_t bp_offset)
{
	rule_t rule = kind | rule_fields(size, return_offset, bp_offset);

	if (rule_kind(rule) != kind || rule_role(rule) || rule >> RULE_BITS ||
	    (int64_t)rule_size(rule) != size || (int64_t)rule_bp_offset(rule) != bp_offset ||
	    (int64_t)rule_return_offset(rule) != return_offset)
		return RULE_COMPLEX;
	return rule;
}
