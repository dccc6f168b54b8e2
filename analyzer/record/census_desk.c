#include "analyzer/record/census_desk.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "analyzer/census/scanner.h"
#include "analyzer/record/deadline.h"
#include "analyzer/record/process_table.h"
#include "analyzer/record/record_error.h"
#include "provider/wire/census.h"
#include "provider/wire/socket_address.h"

#define REQUEST_TIMEOUT_MS 5000
#define MAX_COMPLAINTS 5

struct census_desk {
	struct scanner *scanner;
	uint64_t token;
	struct manifest *manifest;
	void (*notify)(const char *message);
	char *name;
	int listener;
	unsigned complaints;
};

struct census_desk *census_desk_create(const char *folder, uint64_t token,
				       struct manifest *manifest,
				       void (*notify)(const char *message), GError **error)
{
	struct scanner *scanner = scanner_create(folder, error);

	if (!scanner)
		return NULL;

	struct census_desk *desk = g_new(struct census_desk, 1);
	struct sockaddr_un address;

	*desk = (struct census_desk){
		.scanner = scanner,
		.token = token,
		.manifest = manifest,
		.notify = notify,
		/* Everyone can list the names of sockets, so the token is no part of it. */
		.name = g_strdup_printf("ustack-census-%08x%08x", g_random_int(), g_random_int()),
		.listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0),
	};

	socklen_t address_bytes = socket_address_make(desk->name, &address);

	if (!bind(desk->listener, (struct sockaddr *)&address, address_bytes) &&
	    !listen(desk->listener, SOMAXCONN) && !fcntl(desk->listener, F_SETOWN, getpid()) &&
	    !fcntl(desk->listener, F_SETFL, O_ASYNC | O_NONBLOCK))
		return desk;
	g_set_error(error, RECORD_ERROR, RECORD_ERROR_FAILED,
		    "cannot listen for processes that exit: %s", g_strerror(errno));
	census_desk_destroy(desk);
	return NULL;
}

void census_desk_destroy(struct census_desk *desk)
{
	if (desk->listener >= 0)
		close(desk->listener);
	scanner_destroy(desk->scanner);
	g_free(desk->name);
	g_free(desk);
}

const char *census_desk_name(const struct census_desk *desk)
{
	return desk->name;
}

static void process_count(struct census_desk *desk, pid_t pid, uint64_t exiting_thread)
{
	g_autoptr(GError) error = NULL;
	struct process_entry entry;

	/* The report tells of a process that has been killed meanwhile. */
	if (census_take(desk->scanner, pid, exiting_thread, &error) ||
	    !process_table_find(pid, &entry) || ++desk->complaints > MAX_COMPLAINTS)
		return;

	g_autofree char *name = g_strescape(entry.name, NULL);
	g_autofree char *message =
		g_strdup_printf("the census of %s (pid %d) failed: %s", name, pid, error->message);
	g_autofree char *warning = g_strconcat("warning: ", message, NULL);

	manifest_add_problem(desk->manifest, "census-failed", false, "%s", message);
	desk->notify(warning);
}

static void request_answer(struct census_desk *desk, int fd)
{
	struct census_request request;
	struct ucred peer;
	socklen_t size = sizeof(peer);

	/* Anyone can connect, but only the recording's processes know the token. */
	if (deadline_wait_readable(deadline_in(REQUEST_TIMEOUT_MS), fd) &&
	    recv(fd, &request, sizeof(request), MSG_DONTWAIT) == sizeof(request) &&
	    request.token == desk->token && !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		process_count(desk, peer.pid, request.thread_pointer);
}

void census_desk_serve(struct census_desk *desk)
{
	for (int fd; (fd = accept4(desk->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(fd))
		request_answer(desk, fd);
}

static void process_visit(struct census_desk *desk, pid_t pid)
{
	if (scanner_recognizes(pid, desk->token))
		process_count(desk, pid, 0);
}

void census_desk_visit_family(struct census_desk *desk, pid_t pid)
{
	g_autoptr(GArray) descendants = process_table_descendants(pid);

	process_visit(desk, pid);
	for (guint i = 0; i < descendants->len; i++)
		process_visit(desk, process_table_at(descendants, i)->pid);
}
