#include "analyzer/attach/borrowed_thread.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "analyzer/attach/attach_error.h"
#include "analyzer/base/proc_files.h"

#define RED_ZONE_BYTES 128
/* What XRSTOR needs, and more than a call does. */
#define STACK_ALIGNMENT 64
#define MAX_EXTENDED_BYTES (16 << 10)
#define DIRECTION_FLAG 0x400
/* A garbage collector may have suspended the owner of a lock, and be waiting to suspend us too. */
#define SIGNALS_WAIT_US G_USEC_PER_SEC
#define CALL_TIMEOUT_US (20 * G_USEC_PER_SEC)

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
/* The kernel would reset the program's handler of such a signal if it came while blocked. */
#define FAULT_SIGNALS                                                                         \
	(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | \
	 SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS))
/* glibc's setuid() holds a lock that dlopen needs until each thread has handled this one. */
#define SIGSETXID 33

static struct remote_range module_find_room(const struct remote_process *process,
					    const struct remote_module *module, size_t bytes)
{
	GElf_Addr bias;
	Elf *elf = module->dwfl ? dwfl_module_getelf(module->dwfl, &bias) : NULL;
	GElf_Phdr segment;

	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
		uint64_t end = bias + segment.p_vaddr + segment.p_memsz;
		const struct remote_mapping *mapping = remote_mapping_at(process, end);

		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && mapping &&
		    mapping->is_executable && mapping->inode && end % PAGE_SIZE &&
		    end % PAGE_SIZE + bytes <= PAGE_SIZE)
			return (struct remote_range){end, end + bytes};
	}
	return (struct remote_range){0};
}

struct remote_range borrowed_thread_find_room(const struct remote_process *process)
{
	size_t bytes = trampoline_get().bytes;
	struct remote_range room = module_find_room(process, process->loader, bytes);

	if (!room.start)
		room = module_find_room(process, process->libc, bytes);
	for (guint i = 0; i < process->modules->len && !room.start; i++)
		room = module_find_room(process, process->modules->pdata[i], bytes);
	return room;
}

/* One that does nothing by default, and if possible one that the program has no use for. */
static int halt_signal_choose(const char *status, uint64_t blocked)
{
	uint64_t caught = proc_status_number(status, "SigCgt", 16);
	uint64_t pending =
		proc_status_number(status, "SigPnd", 16) | proc_status_number(status, "ShdPnd", 16);

	return (caught | pending | blocked) & SIGNAL_BIT(SIGWINCH) &&
			       !((caught | pending) & SIGNAL_BIT(SIGURG))
		       ? SIGURG
		       : SIGWINCH;
}

static void mask_set(const struct borrowed_thread *thread, uint64_t mask)
{
	ptrace(PTRACE_SETSIGMASK, thread->held->tid, sizeof(mask), &mask);
}

static uint64_t stack_take(struct borrowed_thread *thread, size_t bytes)
{
	return thread->stack = (thread->stack - bytes) & -(uint64_t)STACK_ALIGNMENT;
}

uint64_t borrowed_thread_push(struct borrowed_thread *thread, const void *data, size_t bytes)
{
	remote_write(thread->process, stack_take(thread, bytes), data, bytes);
	return thread->stack;
}

/* One system call takes the thread from its own code, or from a halt, to @offset. */
static bool registers_aim(const struct borrowed_thread *thread, size_t offset, uint64_t function,
			  const uint64_t *arguments)
{
	struct user_regs_struct registers = thread->held->registers;

	registers.rip = thread->code + offset;
	registers.rsp = thread->stack;
	registers.rbx = thread->frame;
	registers.eflags &= ~DIRECTION_FLAG;
	/* Or else the kernel would restart the call that the thread was in. */
	registers.orig_rax = -1;
	registers.r12 = function;
	if (arguments) {
		registers.rdi = arguments[0];
		registers.rsi = arguments[1];
		registers.rdx = arguments[2];
		registers.rcx = arguments[3];
	}
	return !ptrace(PTRACE_SETREGS, thread->held->tid, NULL, &registers);
}

/* Waits for the next stop. A call that takes long gets the program's signals back. */
static bool stop_await(const struct borrowed_thread *thread, int64_t begin, int *status)
{
	if (held_thread_await(thread->held, begin + SIGNALS_WAIT_US, status))
		return true;
	if (g_get_monotonic_time() < begin + 2 * SIGNALS_WAIT_US) {
		ptrace(PTRACE_INTERRUPT, thread->held->tid, NULL, NULL);
		if (!held_thread_await(thread->held, begin + CALL_TIMEOUT_US, status))
			return false;
		mask_set(thread, thread->signal_mask & ~SIGNAL_BIT(thread->halt_signal));
		return true;
	}
	return held_thread_await(thread->held, begin + CALL_TIMEOUT_US, status);
}

static bool halt_await(struct borrowed_thread *thread, size_t offset, uint64_t *result,
		       GError **error)
{
	pid_t tid = thread->held->tid;
	int64_t begin = g_get_monotonic_time();

	thread->is_halted = false;
	for (long signal = 0; !ptrace(PTRACE_CONT, tid, NULL, signal);) {
		struct user_regs_struct registers;
		siginfo_t info;
		int status;

		if (!stop_await(thread, begin, &status))
			return attach_fail(error, ATTACH_ERROR_FAILED,
					   "its thread %d is taking too long, and is left to "
					   "finish by itself",
					   tid);
		if (!WIFSTOPPED(status) || ptrace(PTRACE_GETREGS, tid, NULL, &registers))
			break;
		signal = status >> 16 ? 0 : WSTOPSIG(status);
		if (!signal || ptrace(PTRACE_GETSIGINFO, tid, NULL, &info))
			continue;
		if (signal == thread->halt_signal && info.si_code == SI_TKILL) {
			thread->is_halted = registers.rip == thread->code + offset;
			*result = registers.r13;
			/* Otherwise a handler has come first, and the thread finishes by itself. */
			return thread->is_halted || attach_fail(error, ATTACH_ERROR_NOT_NOW,
								"signals keep interrupting it");
		}
		if (SIGNAL_BIT(signal) & FAULT_SIGNALS && info.si_code > 0) {
			thread->is_halted = true;
			return attach_fail(error, ATTACH_ERROR_FAILED,
					   "a call made in it raised SIG%s, and was abandoned",
					   sigabbrev_np((int)signal));
		}
	}
	return attach_fail(error, ATTACH_ERROR_NOT_NOW, "its threads keep ending");
}

static bool frame_write(struct borrowed_thread *thread, const struct safe_points *points)
{
	const struct remote_process *process = thread->process;
	struct trampoline_frame frame = {
		.registers = held_thread_rewound(thread->held),
		.signal_mask = thread->signal_mask,
		.extended_state = stack_take(thread, thread->extended_bytes),
		.halt_signal = thread->halt_signal,
		.errno_location = remote_address(process->libc, "__errno_location"),
		.mutex_trylock = remote_address(process->libc, "pthread_mutex_trylock"),
		.mutex_unlock = remote_address(process->libc, "pthread_mutex_unlock"),
		.sockets = {-1, -1},
		.received = {-1, -1},
	};

	memcpy(frame.locks, points->loader_locks, sizeof(frame.locks));
	thread->frame = stack_take(thread, sizeof(frame));
	return remote_write(process, frame.extended_state, thread->extended_state,
			    thread->extended_bytes) &&
	       remote_write(process, thread->frame, &frame, sizeof(frame));
}

bool borrowed_thread_begin(struct borrowed_thread *thread, const struct safe_points *points,
			   const struct held_thread *held, GError **error)
{
	const struct trampoline trampoline = trampoline_get();
	g_autofree char *status = proc_read(held->tid, "status", NULL);
	struct iovec state = {g_malloc(MAX_EXTENDED_BYTES), MAX_EXTENDED_BYTES};
	uint64_t is_refused;

	*thread = (struct borrowed_thread){
		.process = points->process,
		.held = held,
		.code = borrowed_thread_find_room(points->process).start,
		.stack = held->registers.rsp - RED_ZONE_BYTES,
		.extended_state = state.iov_base,
	};
	if (ptrace(PTRACE_GETREGSET, held->tid, NT_X86_XSTATE, &state) ||
	    ptrace(PTRACE_GETSIGMASK, held->tid, sizeof(uint64_t), &thread->signal_mask))
		return attach_fail(error, ATTACH_ERROR_NOT_NOW, "cannot read its registers: %s",
				   g_strerror(errno));
	thread->extended_bytes = state.iov_len;
	thread->halt_signal = halt_signal_choose(status, thread->signal_mask);
	if (!remote_write(thread->process, thread->code, trampoline.code, trampoline.bytes) ||
	    !frame_write(thread, points) || !registers_aim(thread, 0, 0, NULL))
		return attach_fail(error, ATTACH_ERROR_NOT_NOW, "cannot write to its memory: %s",
				   g_strerror(errno));
	mask_set(thread, (thread->signal_mask | ~(FAULT_SIGNALS | SIGNAL_BIT(SIGSETXID))) &
				 ~SIGNAL_BIT(thread->halt_signal));
	return halt_await(thread, trampoline.finish, &is_refused, error) &&
	       (!(int)is_refused ||
		attach_fail(error, ATTACH_ERROR_NOT_NOW, "its dynamic loader is always busy"));
}

bool borrowed_thread_call(struct borrowed_thread *thread, uint64_t function,
			  const uint64_t arguments[BORROWED_ARGUMENTS], uint64_t *result,
			  GError **error)
{
	const struct trampoline trampoline = trampoline_get();

	registers_aim(thread, trampoline.call, function, arguments);
	return halt_await(thread, trampoline.finish, result, error);
}

int borrowed_thread_errno(const struct borrowed_thread *thread)
{
	struct trampoline_frame frame;
	int number = 0;

	if (remote_read(thread->process, thread->frame, &frame, sizeof(frame)))
		remote_read(thread->process, frame.errno_address, &number, sizeof(number));
	return number;
}

/*
 * The trampoline could go back by itself. But then a signal that has waited would come before the
 * restarted call and not interrupt it, and pause() would sleep on.
 */
void borrowed_thread_end(struct borrowed_thread *thread)
{
	const struct trampoline trampoline = trampoline_get();
	pid_t tid = thread->held->tid;
	uint64_t unused;

	if (thread->is_halted && registers_aim(thread, trampoline.finish, 0, NULL))
		halt_await(thread, trampoline.last_halt, &unused, NULL);
	if (thread->is_halted) {
		mask_set(thread, thread->signal_mask);
		ptrace(PTRACE_SETREGSET, tid, NT_X86_XSTATE,
		       &(struct iovec){thread->extended_state, thread->extended_bytes});
		ptrace(PTRACE_SETREGS, tid, NULL, &thread->held->registers);
	}
	g_free(thread->extended_state);
}
