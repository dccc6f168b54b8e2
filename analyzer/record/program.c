#include "analyzer/record/program.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/record/executable.h"
#include "analyzer/record/process_table.h"
#include "analyzer/record/record_error.h"
#include "analyzer/trace/manifest.h"

#define MAX_NAMED_SURVIVORS 3
#define MAX_ORPHAN_ENDS 100

bool program_launch(struct program *program, const char *path, char *const *argv,
		    char *const *environment, const struct signals *signals, GError **error)
{
	int fds[2], cause;

	program->strangers = process_table_children();
	program->ends = g_array_new(FALSE, FALSE, sizeof(struct manifest_end));
	/* Orphans come to ustack, which is how it knows of a daemon that the program leaves. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (pipe2(fds, O_CLOEXEC))
		return record_fail(error, RECORD_ERROR_FAILED, "cannot make a pipe: %s",
				   g_strerror(errno));

	program->pid = fork();
	cause = errno;
	if (program->pid == 0) {
		signals_restore(signals);
		/* Unlike execve(), this gives a script without a first line to the shell. */
		execvpe(path, argv, environment);
		cause = errno;
		_exit(write(fds[1], &cause, sizeof(cause)) < 0);
	}
	close(fds[1]);

	bool exec_failed = read(fds[0], &cause, sizeof(cause)) > 0;

	close(fds[0]);
	if (program->pid < 0)
		return record_fail(error, RECORD_ERROR_FAILED, "cannot fork: %s",
				   g_strerror(cause));
	if (exec_failed) {
		waitpid(program->pid, NULL, 0);
		return executable_fail(path, cause, error);
	}
	return true;
}

void program_deinit(struct program *program)
{
	g_clear_pointer(&program->strangers, g_array_unref);
	g_clear_pointer(&program->ends, g_array_unref);
}

static void children_reap(struct program *program)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		const struct manifest_end end = {pid, WIFSIGNALED(status),
						 WIFSIGNALED(status) ? WTERMSIG(status)
								     : WEXITSTATUS(status)};

		if (!program->on_reaped(pid, status, program->data))
			continue;
		program->saw_kill |= end.is_signal;
		if (pid == program->pid || (end.is_signal && program->ends->len < MAX_ORPHAN_ENDS))
			g_array_append_val(program->ends, end);
		if (pid == program->pid && !program->ended) {
			program->ended = true;
			program->fatal_signal = end.is_signal ? end.status : 0;
			program->status = end.is_signal ? 128 + end.status : end.status;
		}
	}
}

static bool program_misses(const struct program *program, const siginfo_t *info)
{
	/* The terminal signals the whole foreground group, but a hang-up only the session's leader.
	 * An alarm that was set before ustack started was meant for the program. */
	if (info->si_code == SI_KERNEL)
		return info->si_signo == SIGALRM ||
		       (info->si_signo == SIGHUP && getsid(0) == getpid());
	return info->si_pid != program->pid;
}

void program_handle_signal(struct program *program, const siginfo_t *info)
{
	if (info->si_signo == SIGCHLD)
		children_reap(program);
	else if (!program->ended && program_misses(program, info))
		kill(program->pid, info->si_signo);
}

static bool is_stranger(const struct program *program, const struct process_entry *child)
{
	for (guint i = 0; i < program->strangers->len; i++) {
		const struct process_entry *stranger = process_table_at(program->strangers, i);

		/* The second case is the consumer daemon of a session daemon that died. */
		if (child->pid == stranger->pid || child->leader == stranger->pid)
			return true;
	}
	return false;
}

char *program_survivors(const struct program *program)
{
	g_autoptr(GArray) children = process_table_children();
	GString *names = g_string_new(NULL);
	unsigned count = 0;

	for (guint i = 0; i < children->len; i++) {
		const struct process_entry *child = process_table_at(children, i);

		if (is_stranger(program, child) || ++count > MAX_NAMED_SURVIVORS)
			continue;

		g_autofree char *name = g_strescape(child->name, NULL);

		g_string_append_printf(names, "%s%s (pid %d)", count > 1 ? ", " : "", name,
				       child->pid);
	}
	if (count > MAX_NAMED_SURVIVORS)
		g_string_append_printf(names, " and %u more", count - MAX_NAMED_SURVIVORS);
	return g_string_free(names, count == 0);
}
