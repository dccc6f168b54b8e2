#include "lttng/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "base/system.h"
#include "compiler.h"

/* A higher top would make every fork copy a larger table. */
#define TOP 1024

/* All that are protected, and those of them that are the provider's and not LTTng's. */
static uint64_t marks[DESCRIPTORS_MAX_MARKED / 64], own_marks[DESCRIPTORS_MAX_MARKED / 64];

static int usable_top(void)
{
	struct rlimit limit = {0};

	return !SYSTEM_CALL(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit) && limit.rlim_cur < TOP
		       ? (int)limit.rlim_cur
		       : TOP;
}

void descriptors_make_room(void)
{
	/* The kernel grows the table before it finds that -1 is not open. */
	SYSTEM_CALL(SYS_dup3, -1, usable_top() - 1, 0);
}

int descriptor_move_up(int fd)
{
	int top = usable_top();
	int moved = -1;

	/* LTTng takes two for each CPU and channel, which can outgrow the top quarter. */
	for (int quarter = 3; quarter > 0 && moved < 0 && fd < top / 4 * quarter; quarter--)
		moved = (int)SYSTEM_CALL(SYS_fcntl, fd, F_DUPFD_CLOEXEC, top / 4 * quarter);
	if (moved >= 0)
		file_close(fd);
	return moved >= 0 ? moved : fd;
}

static void mark_set(uint64_t *set, int fd, bool is_marked)
{
	if ((unsigned)fd >= DESCRIPTORS_MAX_MARKED)
		return;
	if (is_marked)
		__atomic_fetch_or(&set[fd / 64], 1ULL << fd % 64, __ATOMIC_RELEASE);
	else
		__atomic_fetch_and(&set[fd / 64], ~(1ULL << fd % 64), __ATOMIC_RELEASE);
}

static bool mark_is_set(const uint64_t *set, int fd)
{
	return (unsigned)fd < DESCRIPTORS_MAX_MARKED && (LOAD_ACQUIRE(set[fd / 64]) >> fd % 64 & 1);
}

void descriptor_protect(int fd, bool is_protected)
{
	mark_set(marks, fd, is_protected);
}

bool descriptor_is_protected(int fd)
{
	return mark_is_set(marks, fd);
}

int descriptor_adopt(int fd)
{
	if (fd < 0)
		return fd;
	fd = descriptor_move_up(fd);
	mark_set(own_marks, fd, true);
	mark_set(marks, fd, true);
	return fd;
}

void descriptor_disown(int fd)
{
	mark_set(marks, fd, false);
	mark_set(own_marks, fd, false);
}

bool descriptor_is_own(int fd)
{
	return mark_is_set(own_marks, fd);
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
