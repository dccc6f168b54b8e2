#include "guest/connection.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/settings.h"
#include "base/system.h"

/* A collector that is stopped must not stop the program for ever. */
#define PATIENCE_S 5

static int descriptor_receive(int door)
{
	char byte;
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(int))];
	} control = {0};
	struct msghdr message = {
		.msg_iov = &(struct iovec){&byte, 1},
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	int fd = -1;

	while (SYSTEM_CALL(SYS_recvmsg, door, &message, MSG_CMSG_CLOEXEC) == -EINTR)
		continue;
	if (control.header.cmsg_type == SCM_RIGHTS)
		memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

/* For a process that /proc does not let in: another user's, or one in another namespace. */
static int door_knock(enum shared_door which, const char *name)
{
	struct timeval patience = {.tv_sec = PATIENCE_S};
	struct sockaddr_un address;
	socklen_t address_bytes = shared_door_address(which, name, &address);
	int door = (int)SYSTEM_CALL(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	int fd = -1;

	if (door < 0)
		return door;
	SYSTEM_CALL(SYS_setsockopt, door, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	SYSTEM_CALL(SYS_setsockopt, door, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (!SYSTEM_CALL(SYS_connect, door, &address, address_bytes) &&
	    SYSTEM_CALL(SYS_sendto, door, &settings.token, sizeof(settings.token), MSG_NOSIGNAL) >
		    0)
		fd = descriptor_receive(door);
	file_close(door);
	return fd;
}

struct shared_header *connection_map(int fd, uint32_t *slot_count)
{
	struct stat status = {0};

	SYSTEM_CALL(SYS_fstat, fd, &status);

	bool is_whole = (size_t)status.st_size > SHARED_HEADER_BYTES &&
			(size_t)status.st_size <= shared_slot_offset(SHARED_MAX_SLOTS);
	struct shared_header *header = is_whole ? file_map(fd, sizeof(*header)) : NULL;

	/* A later recording's collector may have got the pid of ours. */
	if (header && header->token != settings.token) {
		pages_unmap(header, sizeof(*header));
		return NULL;
	}
	*slot_count = (status.st_size - SHARED_HEADER_BYTES) / SHARED_SLOT_BYTES / 64 * 64;
	return header;
}

static struct shared_header *header_map(int fd, uint32_t *slot_count)
{
	if (fd < 0)
		return NULL;

	struct shared_header *header = connection_map(fd, slot_count);

	file_close(fd);
	return header;
}

struct shared_header *connection_open(uint32_t *slot_count)
{
	const char *path = setting_find(SHARED_PATH_VARIABLE);
	const char *door = setting_find(SHARED_DOOR_VARIABLE);
	struct shared_header *header =
		path ? header_map(memfd_open(path, MEMFD_LINK(SHARED_FILE_NAME)), slot_count)
		     : NULL;

	for (enum shared_door which = 0; door && !header && which < DOOR_COUNT; which++)
		header = header_map(door_knock(which, door), slot_count);
	return header;
}
