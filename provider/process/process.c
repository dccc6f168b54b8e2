#include "process/process.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/options.h"
#include "base/spare_stack.h"
#include "base/system.h"
#include "calls/calls.h"
#include "emit/announce.h"
#include "emit/early.h"
#include "emit/gate.h"
#include "emit/notice.h"
#include "emit/phase.h"
#include "emit/ring.h"
#include "emit/sampler.h"
#include "emit/stack_ids.h"
#include "emit/turns.h"
#include "process/background.h"
#include "process/bypass.h"
#include "process/fatal_signals.h"
#include "process/fork.h"
#include "process/loader_blocks.h"
#include "process/resident.h"

/* Long enough for abort() to have finished what it started. */
#define SURVIVAL_NS (20 * NS_PER_MS)

static pid_t pid;
static bool may_read_cycles;
/* When process_end_perhaps() last spoke, or 0. */
static int64_t perhaps_ended_ns;

bool process_is_self(void)
{
	return !pid || getpid() == pid;
}

bool process_emit_begin(struct emission *emission)
{
	if (phase_get() != PHASE_ACTIVE || !events_are_enabled())
		return false;
	emission->guard = self_enter();
	emission->thread = thread_current();
	if (!emission->thread || !gate_enter(emission->thread)) {
		self_leave(emission->guard);
		return false;
	}
	announce_update(emission->thread);
	return true;
}

void process_emit_end(const struct emission *emission)
{
	gate_leave(emission->thread);
	self_leave(emission->guard);
}

/* Under tables_lock. Returns whether this call made the change. */
static bool phase_activate(void)
{
	if (phase_get() != PHASE_IDLE)
		return false;
	/* Any other thread that records passes the slow path first, and takes this back. */
	if (may_read_cycles && self.thread && !(self.guard & GUARD_TRACER))
		ring_allow_cycles(self.thread);
	phase_set(PHASE_ACTIVE);
	return true;
}

static void services_start(void)
{
	struct emission emission;

	resident_open();
	fatal_signals_arm();
	if (process_emit_begin(&emission))
		process_emit_end(&emission);
	background_start();
}

void process_activate(void)
{
	int saved_errno = errno;

	lock_take(&tables_lock);

	bool is_activated = phase_activate();

	lock_release(&tables_lock);
	if (is_activated)
		services_start();
	errno = saved_errno;
}

static void on_exit_called(int status, void *unused)
{
	(void)unused;
	process_end(WIRE_END_EXIT, status & 0xff, "");
}

static void on_session(void)
{
	if (process_is_ready() && events_are_enabled())
		background_wake();
}

void process_start(void)
{
	bool is_wanted = events_are_enabled();
	struct thread *thread = is_wanted ? thread_current() : NULL;

	pid = getpid();
	if (early_is_inherited()) {
		phase_set(PHASE_MUTED);
		return;
	}
	options_load();
	if (options.malformed)
		notice_add("bad-setting", false, "the value of ", options.malformed,
			   " could not be read, and was ignored");
	turns_open();
	may_read_cycles = !trace_clock_adopt_plugin() && options.fast_clock && cycles_are_usable();
	announce_reset(false, is_wanted);
	phase_guard_against_forks();
	/* libc registers the handler that runs destructors after this one, so ours runs later. */
	on_exit(on_exit_called, NULL);

	bool is_inside = thread && gate_enter(thread);

	lock_take(&tables_lock);
	if (is_inside)
		early_replay(thread);
	early_discard();
	phase_set(PHASE_IDLE);
	STORE_RELAXED(hooks_are_forced, 0);

	bool is_activated = is_wanted && phase_activate();

	lock_release(&tables_lock);
	if (is_inside)
		gate_leave(thread);
	if (is_activated)
		services_start();
	events_watch_sessions(on_session);
}

static void end_emit(struct thread *thread, enum wire_end reason, int status, const char *path)
{
	struct process_end_event event = {.reason = reason, .status = status, .path = path};

	/* Operations of threads that still run are cut off at one moment, so none is half seen. */
	rings_stop_cycles(thread);
	rings_flush(thread, trace_clock_now());
	calls_account();
	fork_account();
	announce_update(thread);
	resident_emit();
	FOR_EACH_THREAD (other)
		for (int form = 0; form < FORM_COUNT; form++)
			event.emitted[form] += LOAD_RELAXED(other->emitted[form]);
	emit_process_end(&event);
}

struct end {
	enum wire_end reason;
	int status;
	const char *path;
	bool is_holding;
};

static void end_perform(void *data)
{
	struct end *end = data;
	uint8_t guard = self_enter();

	if (!(guard & GUARD_BUSY))
		loader_blocks_release(false);
	bypass_account();

	struct thread *thread = thread_current();

	end->is_holding = thread && events_await_flow() && gate_hold(thread);

	if ((guard & GUARD_BUSY) && end->reason == WIRE_END_EXIT)
		notice_add("events-lost", true,
			   "the program exited from a signal handler that had interrupted the "
			   "allocator, so its last frees were not seen",
			   "", "");
	if (end->is_holding && gate_enter(thread)) {
		end_emit(thread, end->reason, end->status, end->path);
		gate_leave(thread);
	}
	self_leave(guard);
}

/* Returns whether this thread now holds the gate. */
static bool end_announce(enum wire_end reason, int status, const char *path)
{
	if (phase_get() != PHASE_ACTIVE || !process_is_self() || !events_are_enabled())
		return false;

	struct end end = {reason, status, path, false};
	int saved_errno = errno;
	uint64_t mask = signals_block();

	spare_stack_call(end_perform, &end);
	signals_restore(mask);
	errno = saved_errno;
	return end.is_holding;
}

void process_end(enum wire_end reason, int status, const char *path)
{
	if (end_announce(reason, status, path) && reason != WIRE_END_EXEC) {
		gate_close();
		self.is_plainly_packed = false;
	}
}

void process_resume(void)
{
	int saved_errno = errno;

	/* The session may have ended since the gate was taken. */
	if (end_announce(WIRE_END_RESUMED, 0, "") || (self.thread && gate_is_held_by(self.thread)))
		gate_reopen();
	errno = saved_errno;
}

void process_end_perhaps(int signal_number)
{
	if (end_announce(WIRE_END_SIGNAL, signal_number, "")) {
		STORE_RELAXED(perhaps_ended_ns, coarse_now_ns());
		gate_reopen();
	}
}

void process_tick(void)
{
	int64_t ended_ns = LOAD_RELAXED(perhaps_ended_ns);

	if (ended_ns && coarse_now_ns() - ended_ns > SURVIVAL_NS) {
		STORE_RELAXED(perhaps_ended_ns, 0);
		end_emit(self.thread, WIRE_END_RESUMED, 0, "");
	}
}

void process_reset_in_child(bool was_wanted)
{
	pid = getpid();
	perhaps_ended_ns = 0;
	cycles_thread = NULL;
	mapping_lock = (struct lock){0};
	self.is_plainly_packed = false;
	self.deferred_signal = 0;
	calls_reset_in_child();
	threads_reset_in_child();
	stack_ids_reset_in_child();
	sampler_reset_in_child();
	background_reset_in_child();
	resident_close();
	announce_reset(true, was_wanted);
	gate_reopen();
}

void process_note_muted(void)
{
	static const struct notice_event notice = {
		.kind = "untraced-program",
		.lossy = true,
		.message = "a child was not traced: it came from a raw clone or _Fork(), or from a "
			   "fork while libraries were being loaded or unloaded",
	};
	static pid_t noted_in;
	int saved_errno = errno;

	/* Only a thread that has emitted before is known to LTTng, whose locks may be stuck. */
	if (self.thread && noted_in != getpid()) {
		noted_in = getpid();
		emit_notice(&notice);
	}
	errno = saved_errno;
}
