#include "base/spare_stack.h"

#include <signal.h>
#include <ucontext.h>

#include "base/system.h"

struct spare {
	char stack[256 << 10];
	ucontext_t caller, callee;
	void (*work)(void *);
	void *data;
};

/* makecontext() passes only ints. */
static __thread const struct spare *entered __attribute__((tls_model("initial-exec")));

bool thread_is_on_signal_stack(void)
{
	stack_t stack;

	return sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK);
}

static void spare_enter(void)
{
	entered->work(entered->data);
}

static void spare_run(struct spare *spare)
{
	getcontext(&spare->callee);
	spare->callee.uc_stack = (stack_t){.ss_sp = spare->stack, .ss_size = sizeof(spare->stack)};
	spare->callee.uc_link = &spare->caller;
	makecontext(&spare->callee, spare_enter, 0);
	entered = spare;
	swapcontext(&spare->caller, &spare->callee);
}

void spare_stack_call(void (*work)(void *), void *data)
{
	struct spare *spare = thread_is_on_signal_stack() ? pages_map(sizeof(*spare)) : NULL;

	if (!spare) {
		work(data);
		return;
	}
	spare->work = work;
	spare->data = data;
	spare_run(spare);
	pages_unmap(spare, sizeof(*spare));
}
