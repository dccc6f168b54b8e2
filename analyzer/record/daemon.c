#include "analyzer/record/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/record/deadline.h"
#include "analyzer/record/preload.h"
#include "analyzer/record/process_table.h"
#include "analyzer/record/record_error.h"

#define NOTE_NAME "daemon"
#define LOG_NAME "daemon.log"
#define SHORTCUTS_FILE_NAME "libustack-daemons.so"
#define START_TIMEOUT_MS 10000
#define STOP_TIMEOUT_MS 1000
/* A killed process needs only its turn, which on a busy machine may be long in coming. */
#define KILL_TIMEOUT_MS 5000
/* What the daemons ask for themselves, as root. */
#define MAX_DESCRIPTORS 65535

/** The daemon leads a session of its own, which holds its consumer daemons and their workers. */
struct daemon_note {
	pid_t pid;
	uint64_t start_ticks;
};

static bool note_write(const char *state_folder, pid_t pid, GError **error)
{
	struct process_entry entry = {0};

	process_table_find(pid, &entry);

	g_autofree char *path = g_build_filename(state_folder, NOTE_NAME, NULL);
	g_autofree char *text = g_strdup_printf("%d %" PRIu64 "\n", pid, entry.start_ticks);

	return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static bool note_read(const char *state_folder, struct daemon_note *note)
{
	g_autofree char *path = g_build_filename(state_folder, NOTE_NAME, NULL);
	g_autofree char *text = NULL;
	char *rest;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return false;
	note->pid = g_ascii_strtoll(text, &rest, 10);
	note->start_ticks = g_ascii_strtoull(rest, NULL, 10);
	return note->pid > 1;
}

static bool leader_runs(const struct daemon_note *note)
{
	struct process_entry entry;

	return process_table_find(note->pid, &entry) && entry.start_ticks == note->start_ticks;
}

/** Kills the daemon's processes whose names start with @prefix. Returns whether there were any. */
static bool members_kill(const struct daemon_note *note, const char *prefix)
{
	g_autoptr(GArray) table = process_table_session(note->pid);
	struct process_entry leader;
	bool found = false;

	if (process_table_find(note->pid, &leader) && leader.start_ticks != note->start_ticks)
		return false;
	for (guint i = 0; i < table->len; i++) {
		const struct process_entry *entry = process_table_at(table, i);

		if (entry->start_ticks >= note->start_ticks &&
		    g_str_has_prefix(entry->name, prefix))
			found |= !kill(entry->pid, SIGKILL);
	}
	return found;
}

static void daemon_detach(G_GNUC_UNUSED void *data)
{
	struct rlimit files;
	sigset_t none;

	/* Out of reach of Ctrl-C and of the terminal's hang-up. */
	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	/* The daemons hold several descriptors for each CPU and each traced process. But as they
	 * start they close each one that the limit allows, which may be a billion. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = MIN(files.rlim_max, MAX_DESCRIPTORS);
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static char **daemon_environment(void)
{
	/* Without it the daemons are only slower. provider/lttng/daemon_shortcuts.c says why. */
	g_autofree char *shortcuts = preload_find_library(SHORTCUTS_FILE_NAME, NULL);
	char **environment = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");

	if (shortcuts)
		environment = g_environ_setenv(environment, "LD_PRELOAD", shortcuts, TRUE);
	/* From LTTng 2.14 this moves the socket for programs, which follow another variable. */
	if (!g_getenv("LTTNG_UST_APP_PATH"))
		environment = g_environ_unsetenv(environment, "LTTNG_UST_CTL_PATH");
	return g_environ_setenv(environment, "LTTNG_SESSIOND_DEFAULT_TRACE_FORMAT", "ctf-1.8",
				TRUE);
}

static bool daemon_spawn(const char *state_folder, pid_t *pid, GError **error)
{
	g_autofree char *log_path = g_build_filename(state_folder, LOG_NAME, NULL);
	g_auto(GStrv) environment = daemon_environment();
	/* Loading from a folder without saved sessions keeps the user's from starting. */
	char *argv[] = {"lttng-sessiond", "--no-kernel",        "--sig-parent",
			"--load",         (char *)state_folder, NULL};
	g_autoptr(GError) cause = NULL;
	int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);

	if (log < 0)
		return record_fail(error, RECORD_ERROR_BROKEN_DAEMON, "cannot write %s: %s",
				   log_path, g_strerror(errno));

	bool spawned = g_spawn_async_with_fds("/", argv, environment,
					      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
					      daemon_detach, NULL, pid, -1, log, log, &cause);

	close(log);
	if (g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
		return record_fail(
			error, RECORD_ERROR_FAILED,
			"lttng-sessiond is not in PATH: install the package lttng-tools");
	return spawned || record_fail(error, RECORD_ERROR_FAILED, "%s", cause->message);
}

static bool daemon_await_ready(pid_t pid)
{
	int64_t deadline = deadline_in(START_TIMEOUT_MS);
	sigset_t news;

	sigemptyset(&news);
	sigaddset(&news, SIGUSR1);
	sigaddset(&news, SIGCHLD);
	while (g_get_monotonic_time() < deadline && !waitpid(pid, NULL, WNOHANG)) {
		siginfo_t sender;

		if (sigtimedwait(&news, &sender, &(struct timespec){.tv_sec = 1}) == SIGUSR1 &&
		    sender.si_pid == pid)
			return true;
	}
	return false;
}

bool daemon_start(const char *state_folder, GError **error)
{
	g_autoptr(GError) cause = NULL;
	pid_t pid;

	if (!daemon_spawn(state_folder, &pid, error))
		return false;
	if (!note_write(state_folder, pid, &cause)) {
		kill(-pid, SIGKILL);
		waitpid(pid, NULL, 0);
		return record_fail(error, RECORD_ERROR_BROKEN_DAEMON, "%s", cause->message);
	}
	if (daemon_await_ready(pid))
		return true;

	g_autofree char *complaint = daemon_first_error(state_folder);

	daemon_stop(state_folder);
	return record_fail(error, RECORD_ERROR_BROKEN_DAEMON, "lttng-sessiond did not start: %s",
			   complaint ? complaint : "it gave no reason");
}

bool daemon_is_ours(const char *state_folder)
{
	struct daemon_note note;

	return note_read(state_folder, &note) && leader_runs(&note);
}

void daemon_stop(const char *state_folder)
{
	struct daemon_note note;

	if (!note_read(state_folder, &note))
		return;
	if (leader_runs(&note)) {
		int64_t deadline = deadline_in(STOP_TIMEOUT_MS);

		/* The consumer daemon has written everything. While it lives, the session daemon
		 * waits on a half-second timer for each session that it destroys. */
		members_kill(&note, "lttng-consumerd");
		kill(note.pid, SIGTERM);
		while (leader_runs(&note) && deadline_nap(deadline))
			continue;
	}

	int64_t deadline = deadline_in(KILL_TIMEOUT_MS);

	while (members_kill(&note, "lttng-") && deadline_nap(deadline))
		continue;
	while (waitpid(-note.pid, NULL, WNOHANG) > 0)
		continue;
	daemon_hand_over(state_folder);
}

void daemon_hand_over(const char *state_folder)
{
	g_autofree char *path = g_build_filename(state_folder, NOTE_NAME, NULL);

	unlink(path);
}

char *daemon_first_error(const char *state_folder)
{
	g_autofree char *path = g_build_filename(state_folder, LOG_NAME, NULL);
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;

	g_auto(GStrv) lines = g_strsplit(text, "\n", 100);

	/* In a container the daemons always fail to raise a limit, to no harm. */
	for (char **line = lines; *line; line++)
		if ((g_str_has_prefix(*line, "Error") || g_str_has_prefix(*line, "PERROR")) &&
		    !strstr(*line, "set_ulimit"))
			return g_strdup(*line);
	return NULL;
}
