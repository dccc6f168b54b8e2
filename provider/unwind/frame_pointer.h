/*
 * Leaves a frame that has no unwind data by its frame pointer, if all evidence says that it is one.
 * A wrong frame is worse than a cut stack. Code that keeps no frame pointer may have anything in
 * the register: a number, the address of a buffer full of old frames, or a caller's frame pointer.
 */
#pragma once

#include "unwind/rule.h"
#include "unwind/stack_bounds.h"

/** For a frame whose rule is RULE_UNCHECKED: returns the rule that leaves it, or RULE_NO_DATA. */
rule_t frame_pointer_rule(struct stack_bounds *bounds, uintptr_t return_address, uintptr_t sp,
			  uintptr_t bp);
