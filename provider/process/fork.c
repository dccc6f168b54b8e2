/* Fork handlers, unlike a wrapper of fork(), also see the forks of daemon() and forkpty(). */
#include "process/fork.h"

#include <dlfcn.h>
#include <errno.h>
#include <lttng/ust-fork.h>
#include <string.h>

#include "base/options.h"
#include "base/system.h"
#include "calls/calls.h"
#include "emit/notice.h"
#include "emit/phase.h"
#include "process/background.h"
#include "process/bypass.h"
#include "process/fatal_signals.h"
#include "process/lttng_settings.h"
#include "process/next.h"
#include "process/process.h"
#include "process/registration.h"

#define LOCK_WAIT_NS (100 * NS_PER_MS)

/* Under tables_lock from the fork's preparation to its end. */
static struct {
	uint64_t mask;
	sigset_t lttng_mask;
	uint8_t guard;
	int cancel_state;
	bool was_wanted;
} forking;

static __thread bool is_followed __attribute__((tls_model("initial-exec")));
static __thread bool is_daemons __attribute__((tls_model("initial-exec")));
/* liblttng-ust-fork.so is loaded too, and tells LTTng of forks itself. */
static bool has_lttng_helper;
static pthread_key_t main_thread_key;
/* Shared with children: one that cannot reach LTTng has no other way to say so. */
static bool *has_lost_child;

static void on_main_thread_end(void *unused)
{
	(void)unused;
	background_outlive_main(MAIN_END_PTHREAD);
}

/* A handler that has interrupted the owner of tables_lock may be waiting to call sigaction(). */
static void locks_take(void)
{
	for (;;) {
		lock_take(&signal_actions_lock);
		if (lock_take_within(&tables_lock, LOCK_WAIT_NS))
			return;
		lock_release(&signal_actions_lock);
		sleep_ns(NS_PER_MS);
	}
}

static void fork_prepare(void)
{
	/* LTTng itself forks, to create a file. It cannot restart under a handler that interrupted
	 * it. */
	is_followed = !(self.guard & GUARD_TRACER) && !self.critical && process_is_ready();
	if (!is_followed)
		return;

	int saved_errno = errno;
	uint64_t mask = signals_block();
	uint8_t guard = self_enter();

	bypass_fork_begin();
	locks_take();
	forking.mask = mask;
	forking.guard = guard;
	/* LTTng waits for its daemon at cancellation points, and fork() is none. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &forking.cancel_state);
	forking.was_wanted = events_are_enabled();
	/* Without a token, the session may have been meant for this process alone. */
	if (forking.was_wanted && options.token && !has_lost_child)
		STORE_RELEASE(has_lost_child, pages_map_shared(sizeof(*has_lost_child)));
	if (!has_lttng_helper)
		lttng_ust_before_fork(&forking.lttng_mask);
	errno = saved_errno;
}

static void fork_finish_in_parent(void)
{
	if (!is_followed)
		return;

	int saved_errno = errno;
	uint64_t mask = forking.mask;
	uint8_t guard = forking.guard;

	if (!has_lttng_helper)
		lttng_ust_after_fork_parent(&forking.lttng_mask);
	pthread_setcancelstate(forking.cancel_state, NULL);
	lock_release(&tables_lock);
	lock_release(&signal_actions_lock);
	bypass_fork_end_in_parent();
	self_leave(guard);
	signals_restore(mask);
	if (is_daemons)
		process_end(WIRE_END_EXIT, 0, "");
	errno = saved_errno;
}

static void child_register(void)
{
	/* LTTng's restart calls dlopen, which another thread's half-done load would make abort. */
	if (_r_debug.r_state != RT_CONSISTENT) {
		phase_set(PHASE_MUTED);
		return;
	}
	if (!has_lttng_helper) {
		/* Not yet ready, so that the new session's state dump does not race with us. */
		phase_set(PHASE_MUTED);
		lttng_settings_swap();
		lttng_ust_after_fork_child(&forking.lttng_mask);
		lttng_settings_swap();
		registration_end();
	}
	phase_set(PHASE_IDLE);
	pthread_setspecific(main_thread_key, &main_thread_key);
	if (!has_lttng_helper && events_are_enabled())
		process_activate();
}

static void fork_finish_in_child(void)
{
	if (!is_followed)
		return;

	int saved_errno = errno;

	bypass_fork_end_in_child();
	process_reset_in_child(forking.was_wanted);
	lock_release_in_child(&tables_lock);
	lock_release_in_child(&signal_actions_lock);
	is_daemons = false;
	child_register();
	if (has_lost_child && forking.was_wanted && !has_lttng_helper && !events_are_enabled())
		STORE_RELAXED(*has_lost_child, true);
	calls_resume();
	pthread_setcancelstate(forking.cancel_state, NULL);
	self_leave(forking.guard);
	signals_restore(forking.mask);
	errno = saved_errno;
}

void fork_register_handlers(void)
{
	static bool are_registered;

	if (__atomic_exchange_n(&are_registered, true, __ATOMIC_RELAXED))
		return;

	uint8_t guard = self_enter();

	/* An allocator registers its own when it is first used. */
	next.free(next.malloc(1));
	next.__register_atfork(fork_prepare, fork_finish_in_parent, fork_finish_in_child, NULL);
	self_leave(guard);
}

void fork_follow(void)
{
	struct elf_image image;

	has_lttng_helper = elf_image_at((uintptr_t)dlsym(RTLD_DEFAULT, "setns"), &image) &&
			   !strncmp(elf_image_soname(&image), "liblttng-ust-fork", 17);
	lttng_settings_keep();
	fork_register_handlers();
	/* Its destructor runs if the main thread ends by pthread_exit(). */
	if (pthread_key_create(&main_thread_key, on_main_thread_end) == 0)
		pthread_setspecific(main_thread_key, &main_thread_key);
}

bool thread_is_main(void)
{
	return pthread_getspecific(main_thread_key) == &main_thread_key && gettid() == getpid();
}

void fork_account(void)
{
	bool *flag = LOAD_ACQUIRE(has_lost_child);

	if (flag && __atomic_exchange_n(flag, false, __ATOMIC_RELAXED))
		notice_add("untraced-program", true,
			   "a forked child could not reach LTTng's session daemon", "",
			   ": it was in a chroot or a sandbox, had changed its user, or was out of "
			   "descriptors, threads or memory");
}

void fork_expect_daemon(bool is_expected)
{
	is_daemons = is_expected;
}
