#include "process/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/system.h"

/* A higher top would make every fork copy a larger table. */
#define TOP 1024

static uint64_t marks[DESCRIPTORS_MAX_MARKED / 64];

static int usable_top(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < TOP ? (int)limit.rlim_cur
									     : TOP;
}

void descriptors_make_room(void)
{
	int saved_errno = errno;

	/* The kernel grows the table before it finds that -1 is not open. */
	syscall(SYS_dup3, -1, usable_top() - 1, 0);
	errno = saved_errno;
}

int descriptor_move_up(int fd)
{
	int saved_errno = errno;
	int top = usable_top();
	int moved = -1;

	/* LTTng takes two for each CPU and channel, which can outgrow the top quarter. */
	for (int quarter = 3; quarter > 0 && moved < 0 && fd < top / 4 * quarter; quarter--)
		moved = syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, top / 4 * quarter);
	if (moved >= 0)
		file_close(fd);
	errno = saved_errno;
	return moved >= 0 ? moved : fd;
}

void descriptor_protect(int fd, bool is_protected)
{
	if ((unsigned)fd >= DESCRIPTORS_MAX_MARKED)
		return;
	if (is_protected)
		__atomic_fetch_or(&marks[fd / 64], 1ULL << fd % 64, __ATOMIC_RELEASE);
	else
		__atomic_fetch_and(&marks[fd / 64], ~(1ULL << fd % 64), __ATOMIC_RELEASE);
}

bool descriptor_is_protected(int fd)
{
	return (unsigned)fd < DESCRIPTORS_MAX_MARKED &&
	       (LOAD_ACQUIRE(marks[fd / 64]) >> fd % 64 & 1);
}

int descriptor_next_protected(unsigned fd)
{
	for (; fd < DESCRIPTORS_MAX_MARKED; fd = (fd | 63) + 1) {
		uint64_t rest = LOAD_ACQUIRE(marks[fd / 64]) >> fd % 64;

		if (rest)
			return fd + __builtin_ctzll(rest);
	}
	return -1;
}
