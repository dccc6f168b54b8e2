#include "calls/perf_descriptor.h"

#include <sys/ioctl.h>

#include "base/compiler.h"
#include "base/system.h"
#include "calls/calls.h"
#include "process/descriptors.h"

static bool is_owned[DESCRIPTORS_MAX_MARKED];

static void descriptor_own(int fd, bool owns)
{
	if (fd < DESCRIPTORS_MAX_MARKED)
		STORE_RELAXED(is_owned[fd], owns);
	descriptor_protect(fd, owns);
}

bool calls_own_descriptor(int fd)
{
	return (unsigned)fd < DESCRIPTORS_MAX_MARKED && LOAD_RELAXED(is_owned[fd]);
}

int perf_descriptor_open(struct perf_event_attr attributes)
{
	int fd = perf_event_open(attributes);

	if (fd >= 0) {
		fd = descriptor_move_up(fd);
		descriptor_own(fd, true);
	}
	return fd;
}

/* dup2() and raw system calls can put a file of the program's in its place. */
static bool is_perf_event(int fd)
{
	uint64_t id;

	return syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0;
}

void perf_descriptor_close(int *fd)
{
	if (*fd < 0)
		return;
	descriptor_own(*fd, false);
	if (is_perf_event(*fd))
		file_close(*fd);
	*fd = -1;
}

bool perf_descriptor_change(int fd, struct perf_event_attr attributes)
{
	return syscall(SYS_ioctl, fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attributes) == 0;
}

uint64_t perf_descriptor_count(int fd)
{
	uint64_t count = 0;

	if (is_perf_event(fd))
		syscall(SYS_read, fd, &count, sizeof(count));
	return count;
}
