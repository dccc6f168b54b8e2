/* Stacks that are hard to walk, or that look like the last one and are not. */
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "scenario.h"

LEAKER(leaf, 16)

static unsigned seed = 7;
static jmp_buf escape;

static void step(int depth);

FRAME static void plain_frame(int depth)
{
	step(depth);
}

FRAME static void twin_frame(int depth)
{
	step(depth);
}

/* Leaves the slots of earlier calls as they were, between its frame and its callee's. */
FRAME static void alloca_frame(int depth)
{
	char *volatile gap = alloca(16 * (rand_r(&seed) % 12 + 1));

	step(depth);
	(void)gap;
}

FRAME static void realigned_frame(int depth)
{
	volatile char aligned[64] __attribute__((aligned(64)));
	char *volatile gap = alloca(16 * (rand_r(&seed) % 4 + 1));

	aligned[0] = (char)depth;
	step(aligned[0]);
	(void)gap;
}

FRAME static void large_frame(int depth)
{
	volatile char space[70000];

	space[0] = (char)depth;
	step(space[0]);
}

FRAME static void step(int depth)
{
	static void (*const frames[])(int) = {plain_frame,  twin_frame,      alloca_frame,
					      alloca_frame, realigned_frame, large_frame};

	for (int calls = rand_r(&seed) % 2 + 1; depth > 0 && calls > 0; calls--)
		frames[rand_r(&seed) % 6](depth - 1);
	leaf();
	if (rand_r(&seed) % 16 == 0)
		longjmp(escape, 1);
}

static int tangled(void)
{
	static volatile int rounds;

	setjmp(escape);
	while (rounds++ < 8000)
		step(rand_r(&seed) % 7);
	return 0;
}

FRAME static void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		leaf();
}

FRAME static void at_300(void)
{
	recurse(300);
}

static int deep(void)
{
	at_300();
	recurse(2000);
	return 0;
}

#define STACK_BYTES 65536
#define GUARD_BYTES 4096

static char *stack_map(void)
{
	char *area = mmap(NULL, STACK_BYTES + 2 * GUARD_BYTES, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(area + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE);
	return area + GUARD_BYTES;
}

FRAME static void fiber_body(void)
{
	recurse(20);
	leaf();
}

FRAME static int fibers(void)
{
	for (int i = 0; i < 5; i++) {
		ucontext_t here, fiber;

		getcontext(&fiber);
		fiber.uc_stack = (stack_t){.ss_sp = stack_map(), .ss_size = STACK_BYTES};
		fiber.uc_link = &here;
		makecontext(&fiber, fiber_body, 0);
		swapcontext(&here, &fiber);
		munmap(fiber.uc_stack.ss_sp, STACK_BYTES);
		leaf();
	}
	return 0;
}

FRAME static void on_signal(int number)
{
	(void)number;
	leaf();
}

FRAME static int signals(void)
{
	struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};

	sigaltstack(&(stack_t){.ss_sp = stack_map(), .ss_size = STACK_BYTES}, NULL);
	sigaction(SIGUSR1, &action, NULL);
	for (int i = 0; i < 3; i++)
		raise(SIGUSR1);
	return 0;
}

#ifdef __x86_64__
void call_undescribed(void (*target)(void));
void call_misdescribed(void (*target)(void));
void call_through_rbx(void (*target)(void));

__asm__(".text\n"
	".type call_undescribed, @function\n"
	"call_undescribed: push %rbp; mov $8, %rbp; call *%rdi; pop %rbp; ret\n"
	".size call_undescribed, . - call_undescribed\n"
	/* Says that rbp leads to its caller, and then points rbp at nothing. */
	"call_misdescribed: .cfi_startproc; push %rbp; .cfi_def_cfa %rbp, 16\n"
	"lea 0x7000000(%rsp), %rbp; call *%rdi; pop %rbp; ret; .cfi_endproc\n"
	"call_through_rbx: .cfi_startproc; push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, "
	"-16\n"
	"mov %rsp, %rbx; .cfi_def_cfa_register %rbx; sub $64, %rsp; call *%rdi\n"
	"mov %rbx, %rsp; pop %rbx; ret; .cfi_endproc\n");

LEAKER(beyond_no_data, 1)
LEAKER(beyond_wrong_data, 2)
LEAKER(beyond_rbx, 3)

FRAME static int assembly(void)
{
	call_undescribed(beyond_no_data);
	call_misdescribed(beyond_wrong_data);
	call_through_rbx(beyond_rbx);
	return 0;
}
#else
static int assembly(void)
{
	return 99;
}
#endif

SCENARIOS(SCENARIO(tangled), SCENARIO(deep), SCENARIO(fibers), SCENARIO(signals),
	  SCENARIO(assembly))
