#include "record/census.h"

#include <errno.h>
#include <link.h>

#include "base/census_guide.h"
#include "base/phase.h"
#include "base/settings.h"
#include "base/signal_mask.h"
#include "base/system.h"
#include "loader/clearing.h"
#include "loader/next.h"
#include "record/ring_writer.h"
#include "wire/socket_address.h"

/* Many large processes may be ahead in the queue, but a stopped recorder must not stop us for ever.
 */
#define PATIENCE_S 300
/* Longer than a census waits for other threads, and all that a killed recorder costs this one. */
#define STANDSTILL_MS 3000

extern void *__libc_stack_end;

bool census_is_wanted;

static struct sockaddr_un address;
static socklen_t address_bytes;

static int64_t offset_in_thread(const void *field)
{
	return (const char *)field - (const char *)__builtin_thread_pointer();
}

void census_start(void)
{
	const char *name = setting_find(CENSUS_SOCKET_VARIABLE);

	settings_load();
	census_guide.token = settings.token;
	census_guide.sample_bytes = settings.sample_bytes;
	census_guide.loader_state = (uintptr_t)&_r_debug;
	census_guide.stack_end = (uintptr_t)__libc_stack_end;
	census_guide.allocator = next.allocator.start;
	census_guide.earlier_free = next.is_attached ? clearing_unwrap((uintptr_t)next.free) : 0;
	census_guide.guard_offset = offset_in_thread(&self.guard);
	census_guide.tracer_bit = GUARD_TRACER;
	census_guide.moving_offset = offset_in_thread(&self.is_in_realloc);
	census_guide.awaited_offset = offset_in_thread(&self.is_awaited);
	census_guide.fork_count = 0;
	census_is_wanted = name != NULL;
	if (!name)
		return;
	/* The program may have changed its environment by the time it exits. */
	address_bytes = socket_address_make(name, &address);

	/* A claim that found no room would leave a hole among the later ones. */
	if (!census_guide.more_claims && census_guide.claim_count < CENSUS_FIRST_CLAIMS)
		census_guide.more_claims =
			(uintptr_t)pages_map(CENSUS_MORE_CLAIMS * sizeof(struct census_claim));
	clearing_begin();
}

uint64_t census_fork_prepare(void)
{
	if (!census_is_wanted)
		return 0;
	cycles_stop();
	clock_await_tick();

	uint64_t time_ns = trace_clock_now();

	clock_await_tick();
	return time_ns;
}

void census_fork_end_in_child(uint64_t time_ns)
{
	if (census_guide.fork_count < CENSUS_MAX_FORKS)
		census_guide.forks[census_guide.fork_count] =
			(struct census_fork){census_guide.instance, time_ns};
	census_guide.fork_count++;
}

void census_stand_still(void)
{
	for (int ms = 0; ms < STANDSTILL_MS && LOAD_RELAXED(self.is_awaited); ms++)
		self_sleep(NS_PER_MS);
	self.is_awaited = false;
}

static void request_make(int fd)
{
	struct timeval patience = {.tv_sec = PATIENCE_S};
	struct census_request request = {settings.token, (uintptr_t)__builtin_thread_pointer()};
	long result;

	SYSTEM_CALL(SYS_setsockopt, fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	SYSTEM_CALL(SYS_setsockopt, fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	do
		result = SYSTEM_CALL(SYS_connect, fd, &address, address_bytes);
	while (result == -EINTR);
	if (result || SYSTEM_CALL(SYS_sendto, fd, &request, sizeof(request), MSG_NOSIGNAL) < 0)
		return;
	while (SYSTEM_CALL(SYS_read, fd, &request, 1) == -EINTR)
		continue;
}

void census_await(void)
{
	/* A seccomp filter may kill the process for a call of socket(). */
	if (!census_is_wanted || LOAD_RELAXED(is_sandboxed) || phase_get() != PHASE_ACTIVE ||
	    !process_is_self())
		return;

	/* A handler's frames would hide where the thread called `exit`. */
	uint64_t mask = signals_block();
	int fd = (int)SYSTEM_CALL(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	if (fd >= 0) {
		request_make(fd);
		file_close(fd);
	}
	signals_restore(mask);
}
