/*
 * Keeps the tracer's descriptors and the program's apart. To the program the tracer's look as they
 * would untraced: not open.
 */
#include <errno.h>

#include "base/system.h"
#include "lttng/descriptor_limit.h"
#include "lttng/descriptors.h"
#include "lttng/originals.h"
#include "lttng/registration.h"

/* LTTng 2.13 to 2.15 passes each descriptor that it gets through here, and uses the one that comes
 * back. */
USTACK_EXPORT int lttng_ust_add_fd_to_tracker(int fd)
{
	originals_resolve();
	if (fd >= LTTNG_MAX_DESCRIPTORS || !registration_admits(fd))
		return -EMFILE;
	fd = descriptor_move_up(fd);
	/* After some failures LTTng closes one and still tracks it. It would abort on its reuse. */
	if (descriptor_is_protected(fd) && !descriptor_is_own(fd))
		original.lttng_ust_delete_fd_from_tracker(fd);
	fd = original.lttng_ust_add_fd_to_tracker(fd);
	descriptor_protect(fd, true);
	registration_note_descriptor(fd);
	return fd;
}

USTACK_EXPORT void lttng_ust_delete_fd_from_tracker(int fd)
{
	descriptor_protect(fd, false);
	original.lttng_ust_delete_fd_from_tracker(fd);
}

static int close_nothing(int fd)
{
	(void)fd;
	return 0;
}

USTACK_EXPORT int close(int fd)
{
	originals_resolve();
	/* LTTng knows whether this is its own call, and refuses it if not. */
	if (UNLIKELY(descriptor_is_protected(fd)) &&
	    (descriptor_is_own(fd) || original.lttng_ust_safe_close_fd(fd, close_nothing) != 0)) {
		errno = EBADF;
		return -1;
	}
	return original.close(fd);
}

USTACK_EXPORT int close_range(unsigned first, unsigned last, int flags)
{
	originals_resolve();
	for (int kept; (kept = descriptor_next_protected(first)) >= 0 && (unsigned)kept <= last;
	     first = kept + 1) {
		if ((unsigned)kept > first && original.close_range(first, kept - 1, flags) != 0)
			return -1;
		if ((unsigned)kept == last)
			return 0;
	}
	return original.close_range(first, last, flags);
}

USTACK_EXPORT void closefrom(int first)
{
	originals_resolve();
	if (first < 0)
		first = 0;
	/* Not by close_range(), which older kernels lack. */
	for (int kept; (kept = descriptor_next_protected(first)) >= 0; first = kept + 1)
		for (int fd = first; fd < kept; fd++)
			file_close(fd);
	original.closefrom(first);
}
