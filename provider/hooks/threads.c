/* Tells LTTng's threads from the program's, and follows the program's threads' names. */
#include <stdarg.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "emit/announce.h"
#include "emit/phase.h"
#include "process/next.h"
#include "process/process.h"
#include "process/registration.h"
#include "process/tracer_threads.h"

static bool is_lttng_code(const void *address)
{
	struct elf_image image;

	return elf_image_at((uintptr_t)address, &image) &&
	       !strncmp(elf_image_soname(&image), "liblttng-ust.so", strlen("liblttng-ust.so"));
}

USTACK_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
				 void *(*body)(void *), void *argument)
{
	next_resolve();
	if (!is_lttng_code(body))
		return next.pthread_create(thread, attributes, body, argument);
	/* A listener may start a timer thread. */
	if (!(self.guard & GUARD_TRACER))
		registration_begin();

	int error = tracer_thread_create(thread, attributes, body, argument);

	if (error)
		registration_abandon();
	return error;
}

USTACK_EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
	next_resolve();
	if (UNLIKELY(registration_is_pending()) && is_lttng_code(__builtin_return_address(0)))
		return registration_await(semaphore, deadline);
	return next.sem_timedwait(semaphore, deadline);
}

static void rename_note(int32_t tid, const char *name)
{
	struct emission emission;

	if (self.guard & GUARD_TRACER || !process_is_self())
		return;
	if (process_emit_begin(&emission)) {
		announce_thread_name(tid, name);
		process_emit_end(&emission);
	} else if (phase_get() == PHASE_ACTIVE) {
		thread_rename(tid, name);
	}
}

USTACK_EXPORT int pthread_setname_np(pthread_t thread, const char *name)
{
	clockid_t clock;

	next_resolve();

	int error = next.pthread_setname_np(thread, name);

	/* The kernel's id of a thread's CPU clock is made of the thread's own. */
	if (!error && pthread_getcpuclockid(thread, &clock) == 0)
		rename_note(~(clock >> 3), name);
	return error;
}

USTACK_EXPORT int prctl(int option, ...)
{
	unsigned long words[4];
	va_list arguments;

	va_start(arguments, option);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		words[i] = va_arg(arguments, unsigned long);
	va_end(arguments);
	next_resolve();

	int result = next.prctl(option, words[0], words[1], words[2], words[3]);

	if (option == PR_SET_NAME && result == 0)
		rename_note(gettid(), (const char *)words[0]);
	return result;
}
