#include "analyzer/record/trial_process.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/record/deadline.h"
#include "analyzer/record/executable.h"
#include "analyzer/record/preload.h"
#include "analyzer/record/record_error.h"
#include "analyzer/record/session.h"

#define SHELL_PATH "/bin/sh"
/* Longer than a process waits to register. */
#define START_TIMEOUT_MS 30000
#define END_TIMEOUT_MS 1000

/** Returns -1 if there is no such file. */
static off_t stream_file_bytes(const char *folder, const char *name)
{
	g_autofree char *path = g_strdup_printf("%s/ust/uid/%u/%zu-bit/%s", folder, getuid(),
						sizeof(void *) * 8, name);
	struct stat status;

	return stat(path, &status) ? -1 : status.st_size;
}

static void metadata_await(const char *folder)
{
	int64_t deadline = deadline_in(TRIAL_METADATA_PERIOD_MS + 5);
	off_t bytes = stream_file_bytes(folder, "metadata");

	while (stream_file_bytes(folder, "metadata") == bytes && deadline_nap(deadline))
		continue;
}

/** Closes @fd. Returns the first line that it held, for the caller to free. */
static char *first_line_take(int fd)
{
	char text[1024] = {0};
	bool has_text = deadline_wait_readable(0, fd) && read(fd, text, sizeof(text) - 1) > 0;

	close(fd);
	return g_strndup(text, has_text ? strcspn(text, "\n") : 0);
}

bool trial_process_run(const char *provider, const char *folder, bool awaits_metadata,
		       GError **error)
{
	char *argv[] = {SHELL_PATH, "-c", "echo; read line", NULL};
	g_auto(GStrv) environment = preload_environment(provider, &(struct preload_settings){0});
	g_autofree char *obstacle = executable_obstacle(SHELL_PATH, NULL);
	/* If the user's preloads have brought LTTng in, closing its descriptors would abort. */
	GSpawnFlags flags =
		G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES;
	int input, output, errors;
	char byte;
	pid_t pid;

	/* The user's own preloads are for the program alone. */
	environment = g_environ_setenv(environment, "LD_PRELOAD", provider, TRUE);
	environment = g_environ_unsetenv(environment, "LTTNG_UST_DEBUG");
	/* Without a shell, recording works all the same. */
	if (obstacle || !g_spawn_async_with_pipes(NULL, argv, environment, flags, NULL, NULL, &pid,
						  &input, &output, &errors, NULL))
		return true;

	bool started = deadline_wait_readable(deadline_in(START_TIMEOUT_MS), output) &&
		       read(output, &byte, 1) == 1;
	bool has_buffers = stream_file_bytes(folder, SESSION_CHANNEL "_0") >= 0;

	if (has_buffers && awaits_metadata)
		metadata_await(folder);
	close(input);
	deadline_wait_readable(deadline_in(END_TIMEOUT_MS), output);
	close(output);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);

	g_autofree char *complaint = first_line_take(errors);

	if (!started || (!has_buffers && *complaint))
		return record_fail(error, RECORD_ERROR_FAILED, "the provider does not load: %s",
				   *complaint ? complaint : "a trial process hung or crashed");
	return has_buffers || record_fail(error, RECORD_ERROR_FAILED, SESSION_NO_BUFFERS);
}
