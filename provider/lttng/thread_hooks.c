/* Tells LTTng's threads from the program's, and sees LTTng wait for them to register. */
#include "base/self.h"
#include "lttng/originals.h"
#include "lttng/registration.h"
#include "lttng/tracer_threads.h"

USTACK_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
				 void *(*body)(void *), void *argument)
{
	originals_resolve();
	if (!code_is_in(body, "liblttng-ust.so"))
		return original.pthread_create(thread, attributes, body, argument);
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
	originals_resolve();
	if (UNLIKELY(registration_is_pending()) &&
	    code_is_in(__builtin_return_address(0), "liblttng-ust.so"))
		return registration_await(semaphore, deadline);
	return original.sem_timedwait(semaphore, deadline);
}
