#include "analyzer/record/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/proc_files.h"
#include "analyzer/record/kept_modules.h"
#include "analyzer/record/kept_perf_maps.h"
#include "provider/wire/keeper_protocol.h"

struct keeper {
	struct keeper_address address;
	/** -1 if there is none. */
	int socket;
	GThread *thread;
	void (*notify)(const char *message);
	/** The thread's, while it runs. */
	struct kept_modules *modules;
	struct kept_perf_maps *perf_maps;
};

static struct keeper_address address_make(void)
{
	struct keeper_address address = {
		.secret = (uint64_t)g_random_int() << 32 | g_random_int() | 1,
	};
	g_autofree char *status = NULL;
	struct stat mounts;

	if (g_file_get_contents("/proc/self/status", &status, NULL, NULL))
		address.seccomp_filters = keeper_seccomp_filters(status);
	if (!stat("/proc/self/ns/mnt", &mounts))
		address.mount_namespace = mounts.st_ino;
	return address;
}

struct keeper *keeper_create(const char *trace_dir, uint64_t limit_bytes,
			     void (*notify)(const char *message))
{
	struct keeper *keeper = g_new0(struct keeper, 1);
	struct sockaddr_un name;

	keeper->address = address_make();
	keeper->notify = notify;
	keeper->modules = kept_modules_create(trace_dir, limit_bytes);
	keeper->perf_maps = kept_perf_maps_create(trace_dir);
	keeper->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (keeper->socket < 0 ||
	    setsockopt(keeper->socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) ||
	    bind(keeper->socket, (struct sockaddr *)&name,
		 keeper_socket_name(keeper->address.secret, &name))) {
		g_autofree char *message = g_strdup_printf(
			"warning: no copies of binaries or perf maps will be kept: cannot open a "
			"socket: %s",
			g_strerror(errno));

		notify(message);
		keeper->address.secret = 0;
	}
	return keeper;
}

char **keeper_environment(const struct keeper *keeper, char **environment)
{
	g_autofree char *value =
		g_strdup_printf("%" PRIx64 ",%" PRIx64 ",%" PRIx64, keeper->address.secret,
				keeper->address.seccomp_filters, keeper->address.mount_namespace);

	return g_environ_setenv(environment, KEEPER_VARIABLE, value, TRUE);
}

struct delivery {
	struct keeper_offer offer;
	char name[PATH_MAX + 1];
	/** -1 if none came. */
	int fd;
	uid_t sender;
};

static void controls_read(struct msghdr *message, struct delivery *delivery)
{
	for (struct cmsghdr *control = CMSG_FIRSTHDR(message); control;
	     control = CMSG_NXTHDR(message, control)) {
		const unsigned char *end = (unsigned char *)control + control->cmsg_len;
		struct ucred sender;

		if (control->cmsg_type == SCM_CREDENTIALS) {
			memcpy(&sender, CMSG_DATA(control), sizeof(sender));
			delivery->sender = sender.uid;
		}
		for (const unsigned char *at = CMSG_DATA(control);
		     control->cmsg_type == SCM_RIGHTS && at + sizeof(int) <= end;
		     at += sizeof(int)) {
			if (delivery->fd >= 0)
				close(delivery->fd);
			memcpy(&delivery->fd, at, sizeof(int));
		}
	}
}

/* Returns false if nothing is there, or with no @flags, once the socket is shut and empty. */
static bool offer_take(struct keeper *keeper, int flags)
{
	struct delivery delivery = {.fd = -1};
	struct iovec parts[] = {{&delivery.offer, sizeof(delivery.offer)},
				{delivery.name, PATH_MAX}};
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
	} controls;
	struct msghdr message = {
		.msg_iov = parts,
		.msg_iovlen = G_N_ELEMENTS(parts),
		.msg_control = &controls,
		.msg_controllen = sizeof(controls),
	};
	ssize_t length =
		TEMP_FAILURE_RETRY(recvmsg(keeper->socket, &message, flags | MSG_CMSG_CLOEXEC));

	/* Even an empty datagram has its sender's credentials. */
	if (length < 0 || (!length && !message.msg_controllen))
		return false;
	controls_read(&message, &delivery);
	if (delivery.fd < 0)
		return true;
	if (delivery.offer.secret != keeper->address.secret)
		close(delivery.fd);
	else if (delivery.offer.kind == KEEPER_PERF_MAP_FOLDER)
		kept_perf_maps_expect(keeper->perf_maps, delivery.fd, delivery.offer.pid,
				      delivery.sender);
	else
		kept_modules_queue(keeper->modules, delivery.fd, delivery.name);
	return true;
}

/* Held while the thread works. ustack forks to call LTTng, and that child must find no lock taken.
 */
static GMutex working;
static sem_t has_started;

static void work_begin(void)
{
	g_mutex_lock(&working);
}

static void work_end(void)
{
	g_mutex_unlock(&working);
}

/* Empties the socket before each copy, so that no process waits for a large file's. */
static void *offers_serve(void *data)
{
	struct keeper *keeper = data;

	sem_post(&has_started);
	for (bool is_open = true; is_open;) {
		TEMP_FAILURE_RETRY(poll(&(struct pollfd){keeper->socket, POLLIN, 0}, 1, -1));
		work_begin();
		is_open = offer_take(keeper, 0);
		do {
			while (!kept_modules_are_backed_up(keeper->modules) &&
			       offer_take(keeper, MSG_DONTWAIT))
				continue;
		} while (is_open && kept_modules_copy_next(keeper->modules));
		work_end();
	}
	return NULL;
}

void keeper_start(struct keeper *keeper)
{
	sem_init(&has_started, 0, 0);
	if (keeper->address.secret)
		keeper->thread = g_thread_try_new("keeper", offers_serve, keeper, NULL);
	if (!keeper->thread) {
		shutdown(keeper->socket, SHUT_RD);
		return;
	}
	TEMP_FAILURE_RETRY(sem_wait(&has_started));
	pthread_atfork(work_begin, work_end, work_end);
}

void keeper_expect_perf_map(struct keeper *keeper, pid_t pid, pid_t inner_pid)
{
	g_autofree char *process = g_strdup_printf("/proc/%d", pid);
	g_autofree char *path = g_build_filename(process, "root/tmp", NULL);
	struct stat owner;
	int folder = stat(process, &owner) ? -1 : open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (folder >= 0)
		kept_perf_maps_expect_running(keeper->perf_maps, folder, inner_pid, owner.st_uid);
}

/* Only root may open a mapping, which also leads to a library that has been deleted. */
static int mapped_file_open(pid_t pid, const char *line, const char *path)
{
	g_autofree char *executable_link = g_strdup_printf("/proc/%d/exe", pid);
	g_autofree char *executable = g_file_read_link(executable_link, NULL);
	g_autofree char *rooted = g_strdup_printf("/proc/%d/root%s", pid, path);
	char *end;
	uint64_t start = g_ascii_strtoull(line, &end, 16);
	g_autofree char *mapping = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
						   start, g_ascii_strtoull(end + 1, NULL, 16));
	const char *ways[] = {mapping, g_strcmp0(path, executable) ? rooted : executable_link};
	struct stat status;

	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
		if (!stat(ways[i], &status) && S_ISREG(status.st_mode))
			return open(ways[i], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return -1;
}

void keeper_take_mapped(struct keeper *keeper, pid_t pid)
{
	g_autofree char *maps = proc_read(pid, "maps", NULL);

	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		const char *path = strchr(line, '/');
		int fd = path && strstr(line, " r-xp ") && !strstr(path, "libustack")
				 ? mapped_file_open(pid, line, path)
				 : -1;

		if (fd >= 0)
			kept_modules_queue(keeper->modules, fd, path);
		if (kept_modules_are_backed_up(keeper->modules))
			kept_modules_copy_next(keeper->modules);
	}
}

static void thread_end(struct keeper *keeper)
{
	shutdown(keeper->socket, SHUT_RD);
	if (keeper->thread)
		g_thread_join(g_steal_pointer(&keeper->thread));
}

void keeper_finish(struct keeper *keeper)
{
	thread_end(keeper);
	while (kept_modules_copy_next(keeper->modules))
		continue;
	kept_modules_finish(keeper->modules, keeper->notify);
	kept_perf_maps_save(keeper->perf_maps, keeper->notify);
}

void keeper_destroy(struct keeper *keeper)
{
	if (!keeper)
		return;
	thread_end(keeper);
	if (keeper->socket >= 0)
		close(keeper->socket);
	kept_modules_destroy(keeper->modules);
	kept_perf_maps_destroy(keeper->perf_maps);
	g_free(keeper);
}
