#include "lttng/forking.h"

#include <lttng/ust-fork.h>

#include "base/phase.h"
#include "base/settings.h"
#include "lttng/activation.h"
#include "lttng/background.h"
#include "lttng/ending.h"
#include "lttng/environment.h"
#include "lttng/events.h"
#include "lttng/gaps.h"
#include "lttng/originals.h"
#include "lttng/private_ring.h"
#include "lttng/registration.h"
#include "lttng/resident.h"
#include "record/announce.h"

/* Under signal_actions_lock from the fork's preparation to its end. */
static sigset_t lttng_mask;
static bool was_wanted;
static int32_t parent_pid;

/* liblttng-ust-fork.so is loaded too, and tells LTTng of forks itself. */
static bool has_lttng_helper;

void forking_prepare_for_children(void)
{
	has_lttng_helper = code_is_in(dlsym(RTLD_DEFAULT, "setns"), "liblttng-ust-fork");
	environment_keep();
}

void outlet_fork_prepare(void)
{
	was_wanted = outlet_is_wanted();
	parent_pid = own_pid;
	/* Without a token, the session may have been meant for this process alone. */
	if (was_wanted && settings.token)
		gaps_expect_child();
	if (!has_lttng_helper)
		lttng_ust_before_fork(&lttng_mask);
}

void outlet_fork_end_in_parent(void)
{
	if (!has_lttng_helper)
		lttng_ust_after_fork_parent(&lttng_mask);
}

static void child_register(void)
{
	/* Not yet ready, so that the new session's state dump does not race with us. */
	phase_set(PHASE_MUTED);
	/* LTTng's restart calls dlopen, which another thread's half-done load would make abort. */
	if (loader_debug()->base.r_state != RT_CONSISTENT)
		return;
	if (!has_lttng_helper) {
		environment_swap();
		lttng_ust_after_fork_child(&lttng_mask);
		environment_swap();
		registration_end();
	}
	phase_set(PHASE_IDLE);
	background_follow_main_thread();
	if (!has_lttng_helper && outlet_is_wanted())
		activation_start();
}

void outlet_fork_end_in_child(void)
{
	thread_reopen();
	background_reset_in_child();
	ending_reset_in_child();
	resident_close();
	events_note_process();
	stacks_announce_afresh();
	announce_reset(parent_pid, true, was_wanted);
	child_register();
	if (was_wanted && !has_lttng_helper && !outlet_is_wanted())
		gaps_note_lost_child();
}

/* The rings are the child's own copies, so whatever it goes on to write in them harms nobody. */
void outlet_fork_abandon(void)
{
}
