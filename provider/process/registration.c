#include "process/registration.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/options.h"
#include "base/self.h"
#include "emit/notice.h"
#include "process/next.h"

/* Three attempts, with two sockets each. */
#define MAX_SOCKETS 6

static bool is_pending, is_abandoned, has_timed_out;
/* It is static in LTTng, so it may be posted after the wait. */
static sem_t *awaited;

static __thread struct {
	/* Those of its latest attempt. */
	int sockets[2];
	uint8_t socket_count;
	bool lacks_memory;
} listener __attribute__((tls_model("initial-exec")));

void registration_begin(void)
{
	if (is_pending)
		return;
	awaited = NULL;
	is_abandoned = has_timed_out = false;
	STORE_RELEASE(is_pending, true);
}

void registration_end(void)
{
	bool has_failed = is_pending && (LOAD_RELAXED(is_abandoned) || has_timed_out);

	STORE_RELEASE(is_pending, false);
	/* It is heard only if a listener gets through later. */
	if (has_failed && options.token && !events_are_enabled())
		notice_add(
			"events-lost", true,
			"the process ran before LTTng had registered it, so its first operations "
			"were not seen",
			"", "; check its limits on threads, memory and descriptors");
}

bool registration_is_pending(void)
{
	return LOAD_ACQUIRE(is_pending);
}

int registration_await(sem_t *done, const struct timespec *deadline)
{
	/* Either this thread sees the failure, or the listener sees the semaphore. */
	__atomic_store_n(&awaited, done, __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&is_abandoned, __ATOMIC_SEQ_CST))
		return 0;

	int result = next.sem_timedwait(done, deadline);

	has_timed_out = result != 0;
	return result;
}

void registration_abandon(void)
{
	if (!registration_is_pending())
		return;
	__atomic_store_n(&is_abandoned, true, __ATOMIC_SEQ_CST);

	sem_t *done = __atomic_load_n(&awaited, __ATOMIC_SEQ_CST);

	if (done)
		sem_post(done);
}

static bool is_listeners_socket(int fd)
{
	struct stat status;

	return (self.guard & GUARD_TRACER) && fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
}

/* A listener with no room for its buffers' descriptors reconnects at once, and for ever. */
bool registration_admits(int fd)
{
	bool has_failed = listener.lacks_memory ||
			  (registration_is_pending() && listener.socket_count >= MAX_SOCKETS);

	return !has_failed || !is_listeners_socket(fd);
}

void registration_note_descriptor(int fd)
{
	if (registration_is_pending() && is_listeners_socket(fd))
		listener.sockets[listener.socket_count++ % COUNT_OF(listener.sockets)] = fd;
}

/* The daemon would leave its next request unanswered, and it would wait under LTTng's lock. */
void registration_note_failed_mapping(void)
{
	int saved_errno = errno;

	if (!registration_is_pending() || listener.socket_count < COUNT_OF(listener.sockets))
		return;
	listener.lacks_memory = true;
	for (size_t i = 0; i < COUNT_OF(listener.sockets); i++)
		shutdown(listener.sockets[i], SHUT_RDWR);
	errno = saved_errno;
}
