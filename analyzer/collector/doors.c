#include "analyzer/collector/doors.h"

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A guest gives the token as soon as it has connected. */
#define PATIENCE_S 2

static int listener_open(enum shared_door door, const char *name)
{
	struct sockaddr_un address;
	socklen_t length = shared_door_address(door, name, &address);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, length) || listen(fd, SOMAXCONN))) {
		close(fd);
		return -1;
	}
	return fd;
}

void doors_open(struct doors *doors, uint64_t token, int memory_fd)
{
	g_autofree char *unique = g_uuid_string_random();
	mode_t mask = umask(0);

	*doors = (struct doors){.token = token, .memory_fd = memory_fd};
	g_snprintf(doors->name, sizeof(doors->name), "ustack-%s", unique);
	for (enum shared_door door = 0; door < DOOR_COUNT; door++)
		doors->listeners[door] = listener_open(door, doors->name);
	umask(mask);
}

void doors_close(struct doors *doors)
{
	struct sockaddr_un address;

	shared_door_address(DOOR_FILE, doors->name, &address);
	unlink(address.sun_path);
	for (enum shared_door door = 0; door < DOOR_COUNT; door++)
		if (doors->listeners[door] >= 0)
			close(doors->listeners[door]);
}

static void descriptor_send(int peer, int fd)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(fd))];
	} control = {.room = {0}};
	struct msghdr message = {
		.msg_iov = &(struct iovec){"", 1},
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};

	control.header.cmsg_len = CMSG_LEN(sizeof(fd));
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	sendmsg(peer, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void doors_serve(const struct doors *doors, int listener)
{
	struct timeval patience = {.tv_sec = PATIENCE_S};
	int peer = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	uint64_t token = 0;

	if (peer < 0)
		return;
	setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (recv(peer, &token, sizeof(token), 0) == sizeof(token) && token == doors->token)
		descriptor_send(peer, doors->memory_fd);
	close(peer);
}
