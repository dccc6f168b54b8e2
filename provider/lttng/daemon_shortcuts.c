/*
 * libustack-daemons.so, which `ustack record` preloads into the LTTng daemons that it starts, and
 * never into a recorded program. It shortens two waits that no option of lttng-tools 2.13 to 2.15
 * changes, and that would be most of the time of a short recording. The daemons work without it.
 */
#include <dirent.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "compiler.h"

#define MAX_NAP_US 1000

/* glibc's other name for sysconf(). */
long __sysconf(int name); /* NOLINT(readability-redundant-declaration) */

static pid_t daemon_pid;

__attribute__((constructor)) static void daemon_note(void)
{
	daemon_pid = getpid();
}

/*
 * The daemons call this only between two tests of a condition, in loops with no limit on their
 * rounds. lttng-consumerd sleeps 100 ms for a thread to start, and in 2.13.9 200 ms for metadata to
 * be written, though both take about a millisecond.
 */
USTACK_EXPORT int usleep(useconds_t us)
{
	const struct timespec nap = {.tv_nsec = (us < MAX_NAP_US ? us : MAX_NAP_US) * 1000L};

	return nanosleep(&nap, NULL);
}

/* Returns a number above every open descriptor, or 0 if /proc does not say. */
static long descriptors_end(void)
{
	DIR *folder = opendir("/proc/self/fd");
	long end = 0;

	if (!folder)
		return 0;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		long fd = strtol(entry->d_name, NULL, 10);

		end = fd < end || fd == dirfd(folder) ? end : fd + 1;
	}
	closedir(folder);
	return end;
}

/*
 * Each daemon forks a worker, and waits while that calls close() on every number below
 * _SC_OPEN_MAX. The worker has no other use for the limit, so it is told where the open ones end.
 */
USTACK_EXPORT long sysconf(int name)
{
	long end = name == _SC_OPEN_MAX && daemon_pid && getpid() != daemon_pid ? descriptors_end()
										: 0;

	return end ?: __sysconf(name);
}
