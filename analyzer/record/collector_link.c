#include "analyzer/record/collector_link.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/record/deadline.h"
#include "analyzer/record/record_error.h"
#include "analyzer/record/session.h"
#include "provider/wire/shared_memory.h"

/* Each thread of the program takes a slot of the rings' file, most of which stays a hole. */
#define MIN_SLOTS 1024
/* Longer than it waits to register. */
#define START_TIMEOUT_MS 30000
#define FINISH_TIMEOUT_MS 10000
#define END_TIMEOUT_MS 1000
/* LTTng clears a bit for each descriptor that the limit allows, which may be a billion. */
#define MAX_DESCRIPTORS 65536

bool collector_link_is_possible(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur >= shared_slot_offset(MIN_SLOTS);
}

static void collector_prepare(G_GNUC_UNUSED void *data)
{
	struct rlimit files;

	/* Out of reach of Ctrl-C and Ctrl-Z. It ends when its socket closes. */
	setsid();
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max = MIN(files.rlim_max, MAX_DESCRIPTORS);
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

bool collector_link_spawn(struct collector_link *link, const char *path, GError **error)
{
	static const char *const settings[][2] = {
		{"LTTNG_UST_ALLOW_BLOCKING", "1"},
		{"LTTNG_UST_WITHOUT_BADDR_STATEDUMP", "1"},
		{"LTTNG_UST_REGISTER_TIMEOUT", "20000"},
	};
	g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
	const char *argv[] = {path, NULL};
	g_autoptr(GError) cause = NULL;
	int ends[2];

	environment = g_environ_unsetenv(environment, "LTTNG_UST_DEBUG");
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		environment = g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return record_fail(error, RECORD_ERROR_FAILED, "cannot make a socket: %s",
				   g_strerror(errno));

	bool is_spawned = g_spawn_async_with_pipes_and_fds(
		"/", argv, (const char *const *)environment,
		G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
		collector_prepare, NULL, ends[1], -1, -1, NULL, NULL, 0, &link->pid, NULL, NULL,
		&link->errors, &cause);

	close(ends[1]);
	if (!is_spawned) {
		close(ends[0]);
		return record_fail(error, RECORD_ERROR_FAILED, "%s", cause->message);
	}
	link->socket = ends[0];
	return true;
}

/* Leaves @message as the answer. */
static bool collector_ask(const struct collector_link *link, struct control_message *message,
			  int timeout_ms, GError **error)
{
	char complaint[256] = "";

	send(link->socket, message, sizeof(*message), MSG_NOSIGNAL | MSG_DONTWAIT);
	if (!deadline_wait_readable(deadline_in(timeout_ms), link->socket))
		return record_fail(
			error, RECORD_ERROR_TIMEOUT,
			"the collector did not answer in %d s: it is stopped, or LTTng's "
			"daemons are",
			timeout_ms / 1000);
	if (recv(link->socket, message, sizeof(*message), 0) == sizeof(*message))
		return message->type != CONTROL_FAILED ||
		       record_fail(error, RECORD_ERROR_FAILED, "%s",
				   *message->failure ? message->failure : SESSION_NO_BUFFERS);
	if (deadline_wait_readable(0, link->errors) &&
	    read(link->errors, complaint, sizeof(complaint) - 1) > 0)
		*strchrnul(complaint, '\n') = '\0';
	return record_fail(error, RECORD_ERROR_FAILED, "the collector has died%s%s",
			   *complaint ? ": " : "", complaint);
}

bool collector_link_start(struct collector_link *link, uint64_t token, uint64_t subbuffer_bytes,
			  bool is_blocking, bool is_attached, GError **error)
{
	struct control_message message = {
		CONTROL_START, .start = {token, subbuffer_bytes, is_blocking, is_attached}};

	if (!collector_ask(link, &message, START_TIMEOUT_MS, error))
		return false;
	g_strlcpy(link->rings_path, message.ready.path, sizeof(link->rings_path));
	g_strlcpy(link->door, message.ready.door, sizeof(link->door));
	return true;
}

void collector_link_tell_end(const struct collector_link *link, pid_t pid, int status)
{
	struct control_message message = {CONTROL_CHILD_END,
					  .child = {pid, status, g_get_monotonic_time() * 1000}};

	send(link->socket, &message, sizeof(message), MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool collector_link_finish(struct collector_link *link, pid_t command,
			   struct control_verdict *verdict, GError **error)
{
	struct control_message message = {CONTROL_FINISH, .command_pid = command};

	if (!collector_ask(link, &message, FINISH_TIMEOUT_MS, error))
		return false;
	*verdict = message.verdict;
	return true;
}

void collector_link_close(struct collector_link *link)
{
	/* No descriptor of ours is ever 0: the standard ones are kept open. */
	if (!link->socket)
		return;
	shutdown(link->socket, SHUT_WR);
	if (link->pid) {
		deadline_wait_readable(deadline_in(END_TIMEOUT_MS), link->socket);
		kill(link->pid, SIGKILL);
		waitpid(link->pid, NULL, 0);
	}
	close(link->socket);
	close(link->errors);
	*link = (struct collector_link){0};
}
