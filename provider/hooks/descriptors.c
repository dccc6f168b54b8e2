/*
 * Keeps the tracer's descriptors and the program's apart. To the program the tracer's look as they
 * would untraced: not open.
 */
#include <errno.h>

#include "base/system.h"
#include "calls/calls.h"
#include "process/descriptors.h"
#include "process/next.h"
#include "process/registration.h"
#include "process/resident.h"

/* LTTng passes each descriptor that it gets through here, and uses the one that comes back. */
USTACK_EXPORT int lttng_ust_add_fd_to_tracker(int fd)
{
	next_resolve();
	if (!registration_admits(fd))
		return -EMFILE;
	fd = descriptor_move_up(fd);
	/* After some failures LTTng closes one and still tracks it. It would abort on its reuse. */
	if (descriptor_is_protected(fd) && !resident_owns(fd) && !calls_own_descriptor(fd))
		next.lttng_ust_delete_fd_from_tracker(fd);
	fd = next.lttng_ust_add_fd_to_tracker(fd);
	descriptor_protect(fd, true);
	registration_note_descriptor(fd);
	return fd;
}

USTACK_EXPORT void lttng_ust_delete_fd_from_tracker(int fd)
{
	descriptor_protect(fd, false);
	next.lttng_ust_delete_fd_from_tracker(fd);
}

static int close_nothing(int fd)
{
	(void)fd;
	return 0;
}

USTACK_EXPORT int close(int fd)
{
	next_resolve();
	/* LTTng knows whether this is its own call, and refuses it if not. */
	if (UNLIKELY(descriptor_is_protected(fd)) &&
	    (resident_owns(fd) || calls_own_descriptor(fd) ||
	     next.lttng_ust_safe_close_fd(fd, close_nothing) != 0)) {
		errno = EBADF;
		return -1;
	}
	return next.close(fd);
}

USTACK_EXPORT int close_range(unsigned first, unsigned last, int flags)
{
	next_resolve();
	for (int kept; (kept = descriptor_next_protected(first)) >= 0 && (unsigned)kept <= last;
	     first = kept + 1) {
		if ((unsigned)kept > first && next.close_range(first, kept - 1, flags) != 0)
			return -1;
		if ((unsigned)kept == last)
			return 0;
	}
	return next.close_range(first, last, flags);
}

USTACK_EXPORT void closefrom(int first)
{
	int saved_errno = errno;

	next_resolve();
	if (first < 0)
		first = 0;
	/* Not by close_range(), which older kernels lack. */
	for (int kept; (kept = descriptor_next_protected(first)) >= 0; first = kept + 1)
		for (int fd = first; fd < kept; fd++)
			file_close(fd);
	errno = saved_errno;
	next.closefrom(first);
}
