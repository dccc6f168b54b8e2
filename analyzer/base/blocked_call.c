#include "analyzer/base/blocked_call.h"

#include <glib.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "analyzer/base/proc_files.h"

bool blocked_call_read(pid_t tid, struct blocked_call *call)
{
	g_autofree char *text = proc_read(tid, "syscall", NULL);
	char *rest;

	/* It reads "running", -1, or the number of a call and its arguments. */
	if (!text || !g_ascii_isdigit(*text))
		return false;
	call->number = g_ascii_strtoll(text, &rest, 10);
	for (size_t i = 0; i < G_N_ELEMENTS(call->arguments); i++)
		call->arguments[i] = g_ascii_strtoull(rest, &rest, 16);
	return true;
}

bool blocked_call_would_be_cut(const struct blocked_call *call)
{
	switch (call->number) {
	case SYS_write:
	case SYS_sendto:
		return call->arguments[2] > PIPE_BUF;
	case SYS_recvfrom:
		return call->arguments[3] & MSG_WAITALL;
	case SYS_recvmsg:
		return call->arguments[2] & MSG_WAITALL;
	case SYS_writev:
	case SYS_sendmsg:
	case SYS_sendmmsg:
	case SYS_sendfile:
		return true;
	default:
		return false;
	}
}
