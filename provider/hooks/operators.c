/*
 * C++'s operator new and operator delete. Each calls the next definition, so new-handlers,
 * exceptions and replaced operators work as they would untraced. An exception may pass through at
 * any time, so no state is kept that would need cleaning up after it.
 */
#include "hooks/hook.h"

ALWAYS_INLINE operator_function operator_next(enum operator_form form)
{
	return LIKELY(next.operators[form]) ? next.operators[form] : next_find_operator(form);
}

/*
 * GUARD_IN_NEW hides the first allocator call only. If that one fails, the new-handler, the
 * retries and the exception are traced as usual, and last_block shows a retry that succeeded.
 */
ALWAYS_INLINE void *new_hook(uintptr_t size, uintptr_t second, uintptr_t third,
			     enum operator_form form, enum wire_op_type type)
{
	next_resolve();
	if (self.guard || !next.records_new[form])
		return operator_next(form)(size, second, third);

	bool is_skipped = sampler_skips_allocation(size);
	uint64_t unsampled_bytes = self.unsampled_bytes;

	self.guard = GUARD_IN_NEW;
	self.last_block = NULL;

	void *block = next.operators[form](size, second, third);

	self.guard = 0;
	if (UNLIKELY(self.last_block) && self.last_block == block)
		return block;
	/* The inner call was this same allocation, and must not be counted off twice. */
	self.unsampled_bytes = unsampled_bytes;
	if (is_skipped || !block)
		return block;
	self_enter();
	return hook_finish_allocation(
		(struct wire_op){.type = type,
				 .ptr = (uintptr_t)block,
				 .size = size,
				 .detail = type == WIRE_OP_MALLOC ? 0 : second},
		CALLER_FRAME());
}

static NOINLINE void *new_traced(uintptr_t size, uintptr_t second, uintptr_t third,
				 enum operator_form form)
{
	return new_hook(size, second, third, form, WIRE_OP_MALLOC);
}

static NOINLINE void *aligned_new_traced(uintptr_t size, uintptr_t alignment, uintptr_t third,
					 enum operator_form form)
{
	return new_hook(size, alignment, third, form, WIRE_OP_ALIGNED_ALLOC);
}

static NOINLINE void *delete_traced(uintptr_t block, uintptr_t second, uintptr_t third,
				    enum operator_form form)
{
	const void *outer = self.deleting;

	hook_record_free((const void *)block, CALLER_FRAME());
	self.deleting = (const void *)block;
	operator_next(form)(block, second, third);
	self.deleting = outer;
	return NULL;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator, not an expression
#define OPERATOR_SIGNATURE(name) \
	USTACK_EXPORT void *name(uintptr_t first, uintptr_t second, uintptr_t third)

#define NEW_DEFINE(name, aligned)                                                            \
	OPERATOR_SIGNATURE(name);                                                            \
	OPERATOR_SIGNATURE(name)                                                             \
	{                                                                                    \
		if (recorder_is_dormant((aligned) ? WIRE_OP_ALIGNED_ALLOC : WIRE_OP_MALLOC)) \
			return operator_next(OPERATOR##name)(first, second, third);          \
		return ((aligned) ? aligned_new_traced : new_traced)(first, second, third,   \
								     OPERATOR##name);        \
	}

#define DELETE_DEFINE(name, aligned)                                                \
	OPERATOR_SIGNATURE(name);                                                   \
	OPERATOR_SIGNATURE(name)                                                    \
	{                                                                           \
		if (hook_skips_free((const void *)first))                           \
			return operator_next(OPERATOR##name)(first, second, third); \
		return delete_traced(first, second, third, OPERATOR##name);         \
	}

OPERATORS_NEW(NEW_DEFINE)
OPERATORS_DELETE(DELETE_DEFINE)
