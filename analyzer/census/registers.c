#include "analyzer/census/registers.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#define MAX_VECTOR_WORDS 512

/* Returns the size of the set, or 0. */
static size_t set_read(pid_t tid, uintptr_t set, void *buffer, size_t bytes)
{
	struct iovec part = {buffer, bytes};

	return ptrace(PTRACE_GETREGSET, tid, set, &part) ? 0 : part.iov_len;
}

#if defined(__x86_64__)

#include "analyzer/base/interrupted_call.h"

bool registers_read(pid_t tid, struct thread_registers *registers)
{
	struct user_regs_struct in;

	if (set_read(tid, NT_PRSTATUS, &in, sizeof(in)) != sizeof(in))
		return false;
	*registers = (struct thread_registers){
		.general = {in.rax, in.rdx, in.rcx, in.rbx, in.rsi, in.rdi, in.rbp, in.rsp, in.r8,
			    in.r9, in.r10, in.r11, in.r12, in.r13, in.r14, in.r15},
		.pc = in.rip,
		.thread_pointer = in.fs_base,
		.is_in_system_call = (int64_t)in.orig_rax >= 0,
	};
	return true;
}

void registers_undo_interruption(pid_t tid)
{
	struct user_regs_struct state;

	if (set_read(tid, NT_PRSTATUS, &state, sizeof(state)) == sizeof(state) &&
	    interrupted_call_undo(&state))
		ptrace(PTRACE_SETREGS, tid, NULL, &state);
}

#else

bool registers_read(pid_t tid, struct thread_registers *registers)
{
#if defined(__aarch64__)
	struct user_regs_struct in;

	*registers = (struct thread_registers){0};
	if (set_read(tid, NT_PRSTATUS, &in, sizeof(in)) != sizeof(in))
		return false;
	memcpy(registers->general, in.regs, sizeof(in.regs));
	registers->general[REGISTER_SP] = in.sp;
	registers->pc = in.pc;
	return set_read(tid, NT_ARM_TLS, &registers->thread_pointer, sizeof(uint64_t));
#else
	(void)tid, (void)registers;
	errno = ENOTSUP;
	return false;
#endif
}

/* The call's first argument has been overwritten by then. */
void registers_undo_interruption(pid_t tid)
{
	(void)tid;
}

#endif

void registers_read_vectors(pid_t tid, GArray *values)
{
	uint64_t words[MAX_VECTOR_WORDS];
	size_t bytes = set_read(tid, NT_X86_XSTATE, words, sizeof(words))
			       ?: set_read(tid, NT_PRFPREG, words, sizeof(words));

	g_array_append_vals(values, words, bytes / sizeof(*words));
}
