#include "process/background.h"

#include <stdlib.h>
#include <sys/prctl.h>

#include "base/system.h"
#include "emit/announce.h"
#include "emit/gate.h"
#include "emit/notice.h"
#include "emit/phase.h"
#include "emit/ring.h"
#include "process/bypass.h"
#include "process/fork.h"
#include "process/loader_blocks.h"
#include "process/next.h"
#include "process/process.h"
#include "process/resident.h"
#include "process/tracer_threads.h"

#define ROUND_NS (25 * NS_PER_MS)
#define IDLE_WATERMARK_NS (500 * NS_PER_MS)
#define DORMANT_ROUND_NS (250 * NS_PER_MS)

static bool is_started;
static enum main_end main_end;
static uint64_t main_mask;
static uint32_t wakes;

struct progress {
	int64_t watermark_ns;
	uint64_t batches;
};

static void round_emit(struct thread *thread, struct progress *progress)
{
	/*
	 * An operation is in its ring before the real call that could let another depend on it.
	 * So whatever an operation before this time depends on is found by the flush.
	 */
	uint64_t time = trace_clock_now();
	uint64_t batches = 0;
	int64_t now_ns = coarse_now_ns();

	rings_catch_up(thread, time);
	fork_account();
	announce_update(thread);
	process_tick();
	resident_emit();
	FOR_EACH_THREAD (other)
		batches += LOAD_RELAXED(other->emitted[FORM_PACKED]);
	if (batches != progress->batches || now_ns - progress->watermark_ns >= IDLE_WATERMARK_NS) {
		emit_watermark(time);
		progress->watermark_ns = now_ns;
	}
	progress->batches = batches;
}

/* As libc does when the last thread ends. The handlers are the program's. */
static void *exit_run(void *unused)
{
	(void)unused;
	self.guard = 0;
	signals_restore(main_mask);
	exit(0);
}

static void process_finish(void)
{
	pthread_t thread;

	if (main_end == MAIN_END_RAW) {
		process_end(WIRE_END_EXIT, 0, "");
		next._exit(0);
	}
	/* Exit handlers may need more stack than this thread has. */
	if (next.pthread_create(&thread, NULL, exit_run, NULL) != 0)
		exit_run(NULL);
	main_end = MAIN_END_NOT_YET;
}

static void *background_run(void *unused)
{
	struct progress progress = {0};

	prctl(PR_SET_NAME, "ustack");
	for (;;) {
		uint32_t seen = LOAD_ACQUIRE(wakes);
		bool is_wanted = events_are_enabled();

		if (is_wanted && phase_get() == PHASE_IDLE)
			process_activate();

		struct thread *thread = phase_get() == PHASE_ACTIVE ? thread_current() : NULL;

		loader_blocks_release(true);
		if (thread && is_wanted)
			bypass_tick();
		if (thread && gate_enter(thread)) {
			events_resume();
			round_emit(thread, &progress);
			gate_leave(thread);
		}
		if (LOAD_ACQUIRE(main_end) && tracer_threads_are_alone())
			process_finish();
		futex_wait(&wakes, seen, is_wanted || main_end ? ROUND_NS : DORMANT_ROUND_NS);
	}
	return unused;
}

void background_start(void)
{
	pthread_t thread;

	if (__atomic_exchange_n(&is_started, true, __ATOMIC_RELAXED))
		return;

	uint64_t mask = signals_block();

	if (tracer_thread_create(&thread, NULL, background_run, NULL) != 0)
		notice_add("no-background-thread", false, "the provider could not start its thread",
			   "", ", so operations of idle threads come late and out of order");
	signals_restore(mask);
}

void background_wake(void)
{
	__atomic_fetch_add(&wakes, 1, __ATOMIC_RELEASE);
	background_start();
	futex_wake(&wakes);
}

void background_outlive_main(enum main_end end)
{
	uint8_t guard = self_enter();

	main_mask = signals_block();
	STORE_RELEASE(main_end, end);
	background_wake();
	signals_restore(main_mask);
	self_leave(guard);
}

void background_reset_in_child(void)
{
	is_started = false;
	main_end = MAIN_END_NOT_YET;
	tracer_threads_reset_in_child();
}
