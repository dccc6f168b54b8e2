#include "analyzer/record/deadline.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/record/record_error.h"

/** Smaller than PIPE_BUF, so it arrives whole or not at all. */
struct reply {
	bool succeeded;
	int code;
	uint64_t result;
	char message[1024];
};

bool deadline_nap(int64_t deadline)
{
	if (g_get_monotonic_time() >= deadline)
		return false;
	g_usleep(1000);
	return true;
}

bool deadline_wait_readable(int64_t deadline, int fd)
{
	struct pollfd watch = {.fd = fd, .events = POLLIN};
	int64_t left_ms = (deadline - g_get_monotonic_time()) / 1000;

	return TEMP_FAILURE_RETRY(poll(&watch, 1, CLAMP(left_ms, 0, G_MAXINT))) > 0;
}

static G_GNUC_NORETURN void work_and_reply(deadline_work work, const void *input, int reply_fd)
{
	struct reply reply = {0};
	GError *error = NULL;

	/* This process shares its parent's locks, and must not keep them past its death. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* liblttng-ctl prints some of the errors that it also returns. */
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);

	reply.succeeded = work(input, &reply.result, &error);
	if (!reply.succeeded) {
		reply.code = error->code;
		g_strlcpy(reply.message, error->message, sizeof(reply.message));
	}
	_exit(write(reply_fd, &reply, sizeof(reply)) != sizeof(reply));
}

bool deadline_run(deadline_work work, const void *input, int timeout_ms, uint64_t *result,
		  GError **error)
{
	struct reply reply;
	int fds[2];

	if (pipe2(fds, O_CLOEXEC))
		return record_fail(error, RECORD_ERROR_FAILED, "cannot make a pipe: %s",
				   g_strerror(errno));

	pid_t child = fork();
	int fork_errno = errno;

	if (child == 0)
		work_and_reply(work, input, fds[1]);
	close(fds[1]);

	bool in_time = deadline_wait_readable(deadline_in(timeout_ms), fds[0]);
	bool replied = in_time && read(fds[0], &reply, sizeof(reply)) == sizeof(reply);

	close(fds[0]);
	if (child < 0)
		return record_fail(error, RECORD_ERROR_FAILED, "cannot fork: %s",
				   g_strerror(fork_errno));
	if (!in_time)
		kill(child, SIGKILL);
	waitpid(child, NULL, 0);

	if (!in_time)
		return record_fail(error, RECORD_ERROR_TIMEOUT, "LTTng did not answer within %g s",
				   timeout_ms / 1000.0);
	if (!replied)
		return record_fail(error, RECORD_ERROR_FAILED, "a call to liblttng-ctl crashed");
	if (!reply.succeeded)
		return record_fail(error, reply.code, "%s", reply.message);
	if (result)
		*result = reply.result;
	return true;
}
