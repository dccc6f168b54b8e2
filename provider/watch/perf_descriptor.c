#include "watch/perf_descriptor.h"

#include <sys/ioctl.h>

#include "base/system.h"
#include "compiler.h"
#include "lttng/descriptors.h"

int perf_descriptor_open(struct perf_event_attr attributes)
{
	return descriptor_adopt((int)SYSTEM_CALL(SYS_perf_event_open, &attributes, 0, -1, -1,
						 PERF_FLAG_FD_CLOEXEC));
}

/* dup2() and raw system calls can put a file of the program's in its place. */
static bool is_perf_event(int fd)
{
	uint64_t id;

	return SYSTEM_CALL(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0;
}

void perf_descriptor_close(int *fd)
{
	if (*fd < 0)
		return;
	descriptor_disown(*fd);
	if (is_perf_event(*fd))
		file_close(*fd);
	*fd = -1;
}

int perf_descriptor_change(int fd, struct perf_event_attr attributes)
{
	return (int)SYSTEM_CALL(SYS_ioctl, fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attributes);
}

uint64_t perf_descriptor_count(int fd)
{
	uint64_t count = 0;

	if (is_perf_event(fd))
		SYSTEM_CALL(SYS_read, fd, &count, sizeof(count));
	return count;
}
