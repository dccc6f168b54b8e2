/* For code that stops another process's threads with ptrace, on x86-64. */
#pragma once

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/user.h>

/** The kernel's own result of a call that starts again unless a signal handler runs. */
#define ERESTARTNOHAND 514

/**
 * signal(7) lists the calls that fail with EINTR after a mere stop, having done nothing. Where
 * @registers show one, changes them so that it starts again, and returns true.
 */
static inline bool interrupted_call_undo(struct user_regs_struct *registers)
{
	static const uint16_t numbers[] = {
		SYS_epoll_wait,     SYS_epoll_pwait, SYS_epoll_pwait2,    SYS_semop,
		SYS_semtimedop,     SYS_accept,      SYS_accept4,         SYS_connect,
		SYS_read,           SYS_readv,       SYS_recvfrom,        SYS_recvmsg,
		SYS_recvmmsg,       SYS_write,       SYS_writev,          SYS_sendto,
		SYS_sendmsg,        SYS_sendmmsg,    SYS_rt_sigtimedwait, SYS_io_getevents,
		SYS_io_uring_enter, SYS_sendfile,    SYS_splice,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		if (numbers[i] == registers->orig_rax && (int64_t)registers->rax == -EINTR) {
			registers->rax = -ERESTARTNOHAND;
			return true;
		}
	}
	return false;
}
