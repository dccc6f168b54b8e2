#include "watch/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/notice.h"
#include "base/settings.h"
#include "base/system.h"
#include "wire/socket_address.h"

/* Reading a large program's debug data is slow, but a stopped recorder must not stop it for ever.
 */
#define PATIENCE_S 120

struct calls_plan plan;

static struct sockaddr_un address;
static socklen_t address_bytes;
static uint64_t tallies[TOPIC_COUNT][CALLS_MAX_WATCHES];

#define RETRY(...)                                                    \
	({                                                            \
		long result;                                          \
		while ((result = SYSTEM_CALL(__VA_ARGS__)) == -EINTR) \
			continue;                                     \
		result;                                               \
	})

static bool exchange(struct calls_question question, const void *body, size_t body_bytes,
		     void *answer, size_t answer_bytes)
{
	struct timeval patience = {.tv_sec = PATIENCE_S};
	struct iovec parts[] = {{&question, sizeof(question)}, {(void *)body, body_bytes}};
	struct msghdr message = {.msg_iov = parts, .msg_iovlen = LENGTH_OF(parts)};
	int fd = (int)SYSTEM_CALL(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	question.token = settings.token;
	question.version = CALLS_VERSION;
	SYSTEM_CALL(SYS_setsockopt, fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	SYSTEM_CALL(SYS_setsockopt, fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));

	bool is_done = fd >= 0 && RETRY(SYS_connect, fd, &address, address_bytes) == 0 &&
		       RETRY(SYS_sendmsg, fd, &message, MSG_NOSIGNAL) > 0 &&
		       (!answer || RETRY(SYS_read, fd, answer, answer_bytes) == (long)answer_bytes);

	if (fd >= 0)
		file_close(fd);
	if (!is_done)
		notice_add("calls-missed", false,
			   "the process could not reach `ustack record`, so calls of watched "
			   "functions may be missing",
			   "", "; it must share that command's network namespace");
	return is_done;
}

bool plan_fetch(void)
{
	const char *name = setting_find(CALLS_SOCKET_VARIABLE);

	if (!name)
		return false;
	settings_load();
	address_bytes = socket_address_make(name, &address);
	if (!exchange((struct calls_question){.topic = TOPIC_PLAN}, NULL, 0, &plan, sizeof(plan)) ||
	    plan.watch_count > CALLS_MAX_WATCHES || plan.slot_count > CALLS_MAX_SLOTS)
		plan.watch_count = plan.slot_count = 0;
	return plan.watch_count;
}

bool plan_find_entries(const void *modules, size_t bytes, struct calls_entries *entries)
{
	return exchange((struct calls_question){.topic = TOPIC_MODULES}, modules, bytes, entries,
			sizeof(*entries)) &&
	       entries->count <= CALLS_MAX_ENTRIES;
}

void plan_complain(enum calls_topic topic, uint32_t watch, uint64_t number)
{
	if (number)
		exchange((struct calls_question){.topic = topic, .watch = watch, .number = number},
			 NULL, 0, NULL, 0);
}

void plan_tally(enum calls_topic topic, uint32_t watches)
{
	FOR_EACH_WATCH (watch, watches)
		__atomic_fetch_add(&tallies[topic][watch], 1, __ATOMIC_RELAXED);
}

void plan_account(bool is_silent)
{
	for (enum calls_topic topic = 0; topic < TOPIC_COUNT; topic++) {
		for (uint32_t watch = 0; watch < plan.watch_count; watch++) {
			uint64_t count =
				__atomic_exchange_n(&tallies[topic][watch], 0, __ATOMIC_RELAXED);

			if (!is_silent)
				plan_complain(topic, watch, count);
		}
	}
}
