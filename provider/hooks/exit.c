/* The calls that end a process without its exit handlers, and those that bear on its forks. */
#include <stdarg.h>

#include "base/self.h"
#include "base/system.h"
#include "loader/next.h"
#include "process/fork.h"
#include "process/sandbox.h"
#include "record/census.h"
#include "record/outlet.h"

static void exit_announce(int status, bool may_be_childs)
{
	next_resolve();
	census_await();
	outlet_end((struct wire_process_end){.reason = WIRE_END_EXIT,
					     .status = status & 0xff,
					     .may_be_childs = may_be_childs},
		   "");
}

USTACK_EXPORT void _exit(int status)
{
	exit_announce(status, true);
	next._exit(status);
	__builtin_unreachable();
}

USTACK_EXPORT void _Exit(int status)
{
	_exit(status);
}

/* The handlers that run next may still allocate, and are recorded as late exit handlers are. */
USTACK_EXPORT void quick_exit(int status)
{
	exit_announce(status, false);
	next.quick_exit(status);
	__builtin_unreachable();
}

USTACK_EXPORT long syscall(long number, ...)
{
	long words[6];
	va_list arguments;

	va_start(arguments, number);
	for (size_t i = 0; i < LENGTH_OF(words); i++)
		words[i] = va_arg(arguments, long);
	va_end(arguments);
	next_resolve();
	if (UNLIKELY(number == SYS_exit_group))
		exit_announce((int)words[0], true);
	else if (UNLIKELY(number == SYS_exit))
		outlet_thread_exit((int)words[0]);
	else if (UNLIKELY(number == SYS_seccomp))
		sandbox_expect();
	return next.syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

USTACK_EXPORT int __register_atfork(void (*prepare)(void), void (*parent)(void),
				    void (*child)(void), void *owner)
{
	struct elf_image image;

	next_resolve();

	bool is_ustacks = elf_image_at((uintptr_t)child, &image) && elf_image_is_ustacks(&image);

	/* The guest's handlers come ahead of the provider's, and never the other way round. */
	if (!next_is_allocators(prepare) && !(is_ustacks && outlet.allocates))
		fork_register_handlers();
	return next.__register_atfork(prepare, parent, child, owner);
}

USTACK_EXPORT int daemon(int keeps_directory, int keeps_streams)
{
	long parent = SYSTEM_CALL(SYS_getpid);

	next_resolve();
	self.is_in_daemon = true;

	int result = next.daemon(keeps_directory, keeps_streams);

	self.is_in_daemon = false;
	/* The parent comes back only if the fork failed. */
	if (SYSTEM_CALL(SYS_getpid) == parent)
		outlet_end((struct wire_process_end){.reason = WIRE_END_RESUMED}, "");
	return result;
}
