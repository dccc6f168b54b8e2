#include "analyzer/census/stopped_threads.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "analyzer/base/blocked_call.h"
#include "analyzer/base/proc_files.h"
#include "analyzer/base/text_file.h"

#define PATIENCE_S 10
#define POLL_US 50
#define TRANSFER_PATIENCE_S 2
#define TRANSFER_POLL_US 2000

static bool newcomers_seize(pid_t pid, GArray *threads, bool *has_newcomers, GError **error)
{
	g_autoptr(GArray) tids = proc_threads(pid);
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);

	*has_newcomers = false;
	for (guint i = 0; i < threads->len; i++)
		g_hash_table_add(known, GINT_TO_POINTER(stopped_thread_at(threads, i)->tid));
	for (guint i = 0; i < tids->len; i++) {
		struct seized_thread thread = {.tid = g_array_index(tids, pid_t, i)};

		if (!g_hash_table_add(known, GINT_TO_POINTER(thread.tid)))
			continue;

		int cause = ptrace(PTRACE_SEIZE, thread.tid, NULL, NULL) ? errno : 0;

		if (cause && proc_thread_lives(thread.tid))
			return text_refuse(error,
					   "cannot stop it with ptrace: %s\nA debugger may be "
					   "attached to it, or a sandbox may forbid ptrace.",
					   g_strerror(cause));
		if (!cause)
			g_array_append_val(threads, thread);
		*has_newcomers |= !cause;
	}
	return true;
}

/* Returns false if @thread has ended. The end of the process is left for its parent to reap. */
static bool thread_poll(pid_t pid, struct seized_thread *thread)
{
	int events = WSTOPPED | (thread->tid == pid ? 0 : WEXITED);
	siginfo_t info = {0};

	if (waitid(P_PID, thread->tid, &info, events | WNOHANG | __WALL))
		return false;
	if (!info.si_pid)
		return thread->tid != pid || proc_thread_lives(pid);
	if (info.si_code != CLD_TRAPPED)
		return false;
	thread->is_stopped = true;
	/* Any other stop is on the way to a signal's delivery. */
	thread->signal = info.si_status >> 8 == PTRACE_EVENT_STOP ? 0 : info.si_status;
	if (info.si_status == (SIGTRAP | PTRACE_EVENT_STOP << 8))
		registers_undo_interruption(thread->tid);
	return true;
}

static bool stops_await(pid_t pid, GArray *threads, GError **error)
{
	int64_t deadline = g_get_monotonic_time() + (int64_t)PATIENCE_S * G_USEC_PER_SEC;

	for (guint i = 0; i < threads->len; i++)
		if (!stopped_thread_at(threads, i)->is_stopped)
			ptrace(PTRACE_INTERRUPT, stopped_thread_at(threads, i)->tid, NULL, NULL);
	for (guint i = 0; i < threads->len;) {
		struct seized_thread *thread = stopped_thread_at(threads, i);

		if (!thread->is_stopped && !thread_poll(pid, thread))
			g_array_remove_index(threads, i);
		else if (thread->is_stopped)
			i++;
		else if (g_get_monotonic_time() < deadline)
			g_usleep(POLL_US);
		else
			return text_refuse(error, "its thread %d did not stop within %d s",
					   thread->tid, PATIENCE_S);
	}
	return true;
}

bool stopped_threads_settle(pid_t pid, GArray *threads, GError **error)
{
	for (bool has_newcomers = true; has_newcomers;)
		if (!stops_await(pid, threads, error) ||
		    !newcomers_seize(pid, threads, &has_newcomers, error))
			return false;
	for (guint i = 0; i < threads->len; i++) {
		struct seized_thread *thread = stopped_thread_at(threads, i);

		if (!registers_read(thread->tid, &thread->registers))
			return text_refuse(error, "cannot read its registers: %s",
					   g_strerror(errno));
	}
	return threads->len || text_refuse(error, "it has ended");
}

/* Returns 0 if there is none. */
static pid_t transferring_thread_find(pid_t pid)
{
	g_autoptr(GArray) tids = proc_threads(pid);
	struct blocked_call call;

	for (guint i = 0; i < tids->len; i++) {
		pid_t tid = g_array_index(tids, pid_t, i);

		if (blocked_call_read(tid, &call) && blocked_call_would_be_cut(&call))
			return tid;
	}
	return 0;
}

bool stopped_threads_await_chance(pid_t pid, GError **error)
{
	int64_t deadline = g_get_monotonic_time() + (int64_t)TRANSFER_PATIENCE_S * G_USEC_PER_SEC;

	for (pid_t tid; (tid = transferring_thread_find(pid)); g_usleep(TRANSFER_POLL_US))
		if (g_get_monotonic_time() >= deadline)
			return text_refuse(
				error,
				"its thread %d waits in the middle of a write or a read, "
				"which a stop would cut short\nRecord again, or let it exit.",
				tid);
	return true;
}

GArray *stopped_threads_seize(pid_t pid, GError **error)
{
	GArray *threads = g_array_new(FALSE, FALSE, sizeof(struct seized_thread));

	if (!stopped_threads_settle(pid, threads, error))
		g_clear_pointer(&threads, stopped_threads_release);
	return threads;
}

void stopped_thread_resume(struct seized_thread *thread)
{
	ptrace(PTRACE_CONT, thread->tid, NULL, (intptr_t)thread->signal);
	thread->is_stopped = false;
}

void stopped_threads_release(GArray *threads)
{
	for (guint i = 0; i < threads->len; i++) {
		const struct seized_thread *thread = stopped_thread_at(threads, i);

		if (thread->is_stopped)
			ptrace(PTRACE_DETACH, thread->tid, NULL, (intptr_t)thread->signal);
	}
	g_array_unref(threads);
}
