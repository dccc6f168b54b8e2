/*
 * Rows of x86-64 unwind data, reduced to what a walk of rsp and rbp needs and cached by return
 * address. An entry is one word, so threads share the cache without a lock. It has a fixed size;
 * entries go when their bucket overflows or their module is unloaded.
 */
#pragma once

#include "compiler.h"
#include "loader/elf_image.h"
#include "loader/modules.h"

/*
 * The stack grows down. The CFA is the caller's rsp, and the return address lies just below it.
 *
 *   RULE_SP                RULE_BP                  RULE_REALIGNED
 *   CFA = rsp + size       CFA = rbp + size         CFA = *(rbp - size)
 *
 *   CFA -> |  caller   |   CFA -> |  caller   |     CFA -> |  caller   |
 *          | return    |          | return    |            | return    |
 *          | saved rbp?|   rbp -> | saved rbp |            | padding   |
 *          | locals    |          | locals    |     rbp -> | saved rbp |
 *   rsp -> |           |   rsp -> | alloca    |            | saved CFA |
 */
enum rule_kind {
	RULE_SP,
	RULE_BP,
	RULE_REALIGNED,
	RULE_OUTERMOST,
	RULE_NO_DATA,
	/** It takes all the registers: a signal frame, a PLT stub, hand-written assembly. */
	RULE_COMPLEX,
};

/** Bits 0 to 2: the kind. 3 and 4: the role. 5 to 10: the rbp slot. 11 to 30: size / 8. */
typedef uint32_t rule_t;

#define RULE_BITS 31
#define RULE_KIND_AND_ROLE 0x1fU
#define RULE_BUCKET_BITS 14
#define RULE_WAYS 4

ALWAYS_INLINE enum rule_kind rule_kind(rule_t rule)
{
	return rule & 7;
}

ALWAYS_INLINE enum frame_role rule_role(rule_t rule)
{
	return rule >> 3 & 3;
}

/** How far below the CFA rbp was saved, or 0 if it was left alone. */
ALWAYS_INLINE uintptr_t rule_bp_offset(rule_t rule)
{
	return rule >> 2 & 0x1f8;
}

ALWAYS_INLINE uintptr_t rule_size(rule_t rule)
{
	return rule >> 8 & 0x7ffff8;
}

extern uint64_t rule_cache[1 << RULE_BUCKET_BITS][RULE_WAYS] HIDDEN;

/** The bucket and the tag together give the whole of a 47-bit address. */
ALWAYS_INLINE uint64_t rule_tag(uintptr_t return_address)
{
	return return_address >> RULE_BUCKET_BITS;
}

ALWAYS_INLINE uint64_t *rule_bucket(uintptr_t return_address)
{
	return rule_cache[return_address & ((1 << RULE_BUCKET_BITS) - 1)];
}

rule_t rule_find_slowly(uintptr_t return_address);

/** @return_address must be past the first 16 KiB, whose tag an empty entry has. */
ALWAYS_INLINE rule_t rule_find(uintptr_t return_address)
{
	uint64_t entry = LOAD_RELAXED(*rule_bucket(return_address));

	if (LIKELY(entry >> RULE_BITS == rule_tag(return_address)))
		return entry & ((1U << RULE_BITS) - 1);
	return rule_find_slowly(return_address);
}
