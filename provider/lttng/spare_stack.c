#include "lttng/spare_stack.h"

#include <signal.h>
#include <ucontext.h>

#include "base/self.h"
#include "base/system.h"

struct spare_stack {
	char stack[256 << 10];
	ucontext_t caller, callee;
	void (*work)(void *);
	void *data;
};

bool thread_is_on_signal_stack(void)
{
	stack_t stack = {0};

	return !SYSTEM_CALL(SYS_sigaltstack, NULL, &stack) && (stack.ss_flags & SS_ONSTACK);
}

static void spare_enter(void)
{
	/* makecontext() passes only ints. */
	self.lttng.spare_stack->work(self.lttng.spare_stack->data);
}

static void spare_run(struct spare_stack *spare)
{
	getcontext(&spare->callee);
	spare->callee.uc_stack = (stack_t){.ss_sp = spare->stack, .ss_size = sizeof(spare->stack)};
	spare->callee.uc_link = &spare->caller;
	makecontext(&spare->callee, spare_enter, 0);
	self.lttng.spare_stack = spare;
	swapcontext(&spare->caller, &spare->callee);
}

void spare_stack_call(void (*work)(void *), void *data)
{
	struct spare_stack *spare = thread_is_on_signal_stack() ? pages_map(sizeof(*spare)) : NULL;

	if (!spare) {
		work(data);
		return;
	}
	spare->work = work;
	spare->data = data;
	spare_run(spare);
	pages_unmap(spare, sizeof(*spare));
}
