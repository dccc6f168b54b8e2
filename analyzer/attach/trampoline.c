#include "analyzer/attach/trampoline.h"

#include <signal.h>
#include <sys/syscall.h>

#define FRAME(member) [member] "i"(offsetof(struct trampoline_frame, member))

#define HALT                                   \
	"	mov $%c[getpid], %%eax\n"            \
	"	syscall\n"                           \
	"	mov %%eax, %%edi\n"                  \
	"	mov $%c[gettid], %%eax\n"            \
	"	syscall\n"                           \
	"	mov %%eax, %%esi\n"                  \
	"	mov %c[halt_signal](%%rbx), %%edx\n" \
	"	mov $%c[tgkill], %%eax\n"            \
	"	syscall\n"

_Static_assert(offsetof(struct user_regs_struct, rip) == 16 * sizeof(uint64_t),
	       "orig_rax is the one word between the general registers and those of iretq");

/* The code is data here: it runs only in another process. */
__attribute__((noinline)) struct trampoline trampoline_get(void)
{
	const uint8_t *begin, *call, *finish, *last_halt, *end;

	/* clang-format off */
	__asm__("	jmp 14f\n"
		"10:	call *%c[errno_location](%%rbx)\n"
		"	mov %%rax, %c[errno_address](%%rbx)\n"
		"	mov (%%rax), %%eax\n"
		"	mov %%eax, %c[errno_value](%%rbx)\n"
		"	xor %%ebp, %%ebp\n"
		"1:	mov %c[locks](%%rbx, %%rbp, 8), %%rdi\n"
		"	call *%c[mutex_trylock](%%rbx)\n"
		"	test %%eax, %%eax\n"
		"	jnz 2f\n"
		"	inc %%ebp\n"
		"	cmp $%c[lock_count], %%ebp\n"
		"	jne 1b\n"
		"	jmp 2f\n"

		"11:	call *%%r12\n"
		"2:	mov %%rax, %%r13\n"
		HALT

		/* To unlock a recursive mutex that the thread has not got does nothing. */
		"12:	mov $%c[lock_count], %%ebp\n"
		"3:	mov %c[locks] - 8(%%rbx, %%rbp, 8), %%rdi\n"
		"	call *%c[mutex_unlock](%%rbx)\n"
		"	dec %%ebp\n"
		"	jnz 3b\n"
		"	.irp at, %c[sockets], %c[sockets] + 4, %c[received], %c[received] + 4\n"
		"	mov \\at(%%rbx), %%edi\n"
		"	mov $%c[close], %%eax\n"
		"	syscall\n"
		"	.endr\n"
		"	mov %c[errno_address](%%rbx), %%rax\n"
		"	mov %c[errno_value](%%rbx), %%ecx\n"
		"	mov %%ecx, (%%rax)\n"
		HALT

		"13:	mov %c[extended_state](%%rbx), %%rcx\n"
		"	mov $-1, %%eax\n"
		"	mov $-1, %%edx\n"
		"	xrstor64 (%%rcx)\n"
		"	mov $%c[set_mask], %%edi\n"
		"	lea %c[signal_mask](%%rbx), %%rsi\n"
		"	xor %%edx, %%edx\n"
		"	mov $8, %%r10d\n"
		"	mov $%c[sigprocmask], %%eax\n"
		"	syscall\n"
		"	mov %%rbx, %%rsp\n"
		"	.irp name, r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi\n"
		"	pop %%\\name\n"
		"	.endr\n"
		"	add $8, %%rsp\n"
		"	iretq\n"

		"14:	lea 10b(%%rip), %0\n"
		"	lea 11b(%%rip), %1\n"
		"	lea 12b(%%rip), %2\n"
		"	lea 13b(%%rip), %3\n"
		"	lea 14b(%%rip), %4\n"
		: "=r"(begin), "=r"(call), "=r"(finish), "=r"(last_halt), "=r"(end)
		: FRAME(errno_location), FRAME(errno_address), FRAME(errno_value), FRAME(locks),
		  FRAME(mutex_trylock), FRAME(mutex_unlock), FRAME(halt_signal), FRAME(sockets),
		  FRAME(received), FRAME(extended_state), FRAME(signal_mask),
		  [lock_count] "i"(LOADER_LOCK_COUNT), [set_mask] "i"(SIG_SETMASK),
		  [getpid] "i"(SYS_getpid), [gettid] "i"(SYS_gettid), [tgkill] "i"(SYS_tgkill),
		  [close] "i"(SYS_close), [sigprocmask] "i"(SYS_rt_sigprocmask));
	/* clang-format on */
	return (struct trampoline){begin, call - begin, finish - begin, last_halt - begin,
				   end - begin};
}
