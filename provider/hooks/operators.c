/*
 * C++'s operator new and operator delete. Each calls the next definition, so new-handlers,
 * exceptions and replaced operators work as they would untraced. An exception may pass through at
 * any time, so no state is kept that would need cleaning up after it.
 */
#include "hooks/hook.h"
#include "loader/clearing.h"
#include "record/census.h"

ALWAYS_INLINE operator_function operator_next(enum operator_form form)
{
	return LIKELY(next.operators[form]) ? next.operators[form]
					    : (operator_function)next_find_cxx(operator_name(form));
}

/*
 * GUARD_IN_NEW hides the first allocator call only. If that one fails, the new-handler, the
 * retries and the exception are traced as usual, and last_block shows a retry that succeeded.
 */
ALWAYS_INLINE void *new_hook(uintptr_t size, uintptr_t second, uintptr_t third,
			     enum operator_form form, enum wire_op_type type)
{
	next_resolve();
	if (self.guard)
		reentry_check((uintptr_t)__builtin_return_address(0));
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
	tracer_enter_hook();
	if (UNLIKELY(census_is_wanted) && next.allocator.end)
		clearing_clear(block, size);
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

static NOINLINE void delete_traced(uintptr_t block, uintptr_t second, uintptr_t third,
				   enum operator_form form)
{
	const void *outer = self.deleting;

	hook_record_free((const void *)block, CALLER_FRAME());
	self.deleting = (const void *)block;
	operator_next(form)(block, second, third);
	self.deleting = outer;
}

/*
 * Does what libstdc++'s operator would, and spares the way round through it and back into our
 * malloc. A failure is still left to it.
 */
static NOINLINE void *plain_new_traced(uintptr_t size, uintptr_t second, enum operator_form form,
				       const void *caller)
{
	bool is_recorded = hook_enter_allocation();
	void *block = next.malloc(size ? size : 1);

	if (is_recorded)
		hook_finish_allocation_from((struct wire_op){.type = WIRE_OP_MALLOC,
							     .ptr = (uintptr_t)block,
							     .size = size},
					    CALLER_FRAME(), caller);
	if (LIKELY(block))
		return block;
	block = next.operators[form](size, second, 0);
	/* Not a jump: the library's new[] jumps to our new, which would take it for the program. */
	SIGNAL_FENCE();
	return block;
}

ALWAYS_INLINE void *new_enter(uintptr_t size, uintptr_t second, uintptr_t third,
			      enum operator_form form, bool is_aligned)
{
	if (!is_aligned && LIKELY(next.operators_are_plain)) {
		if (!hook_skips_allocation(WIRE_OP_MALLOC, size))
			return plain_new_traced(size, second, form, __builtin_return_address(0));

		void *block = next.malloc(size ? size : 1);

		return LIKELY(block) ? block : next.operators[form](size, second, 0);
	}
	if (recorder_is_dormant(is_aligned ? WIRE_OP_ALIGNED_ALLOC : WIRE_OP_MALLOC))
		return operator_next(form)(size, second, third);
	return (is_aligned ? aligned_new_traced : new_traced)(size, second, third, form);
}

ALWAYS_INLINE void delete_enter(void *block, uintptr_t second, uintptr_t third,
				enum operator_form form)
{
	bool is_skipped = hook_skips_free(block);

	if (LIKELY(next.operators_are_plain))
		(is_skipped ? next.free : hook_free_traced)(block);
	else if (is_skipped)
		operator_next(form)((uintptr_t)block, second, third);
	else
		delete_traced((uintptr_t)block, second, third, form);
}

#define NEW_DEFINE(name, aligned)                                               \
	USTACK_EXPORT void *name(uintptr_t, uintptr_t, uintptr_t);              \
	void *name(uintptr_t size, uintptr_t second, uintptr_t third)           \
	{                                                                       \
		return new_enter(size, second, third, OPERATOR##name, aligned); \
	}

#define DELETE_DEFINE(name, aligned)                                \
	USTACK_EXPORT void name(void *, uintptr_t, uintptr_t);      \
	void name(void *block, uintptr_t second, uintptr_t third)   \
	{                                                           \
		delete_enter(block, second, third, OPERATOR##name); \
	}

OPERATORS_NEW(NEW_DEFINE)
OPERATORS_DELETE(DELETE_DEFINE)
