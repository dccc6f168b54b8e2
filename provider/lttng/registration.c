#include "lttng/registration.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include "base/notice.h"
#include "base/self.h"
#include "base/settings.h"
#include "base/system.h"
#include "lttng/originals.h"
#include "record/outlet.h"

/* Three attempts, with two sockets each. */
#define MAX_SOCKETS 6

static bool is_pending, is_abandoned, has_timed_out;
/* It is static in LTTng, so it may be posted after the wait. */
static sem_t *awaited;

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
	if (has_failed && settings.token && !outlet_is_wanted())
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

	int result = original.sem_timedwait(done, deadline);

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
	struct stat status = {0};

	return (self.guard & GUARD_TRACER) && !SYSTEM_CALL(SYS_fstat, fd, &status) &&
	       S_ISSOCK(status.st_mode);
}

/* A listener with no room for its buffers' descriptors reconnects at once, and for ever. */
bool registration_admits(int fd)
{
	bool has_failed = self.lttng.lacks_memory ||
			  (registration_is_pending() && self.lttng.socket_count >= MAX_SOCKETS);

	return !has_failed || !is_listeners_socket(fd);
}

void registration_note_descriptor(int fd)
{
	if (registration_is_pending() && is_listeners_socket(fd))
		self.lttng.sockets[self.lttng.socket_count++ % LENGTH_OF(self.lttng.sockets)] = fd;
}

/* The daemon would leave its next request unanswered, and it would wait under LTTng's lock. */
void registration_note_failed_mapping(void)
{
	if (!registration_is_pending() || self.lttng.socket_count < LENGTH_OF(self.lttng.sockets))
		return;
	self.lttng.lacks_memory = true;
	for (size_t i = 0; i < LENGTH_OF(self.lttng.sockets); i++)
		SYSTEM_CALL(SYS_shutdown, self.lttng.sockets[i], SHUT_RDWR);
}
