#include "lttng/background.h"

#include <stdlib.h>
#include <sys/prctl.h>

#include "base/notice.h"
#include "base/phase.h"
#include "base/signal_mask.h"
#include "base/system.h"
#include "base/trace_clock.h"
#include "lttng/ending.h"
#include "lttng/events.h"
#include "lttng/gaps.h"
#include "lttng/originals.h"
#include "lttng/private_ring.h"
#include "lttng/resident.h"
#include "lttng/tracer_threads.h"
#include "record/bypass.h"

#define ROUND_NS (25 * NS_PER_MS)
#define IDLE_WATERMARK_NS (500 * NS_PER_MS)
#define DORMANT_ROUND_NS (250 * NS_PER_MS)

enum main_end {
	MAIN_END_NOT_YET,
	/** By pthread_exit(). Exit handlers will run, under its signal mask. */
	MAIN_END_PTHREAD,
	/** By a system call that libc does not know of, so it would run no exit handlers. */
	MAIN_END_RAW,
};

void (*background_on_first_session)(void);

static bool is_started;
static pthread_key_t main_thread_key;
static enum main_end main_end;
static uint64_t main_mask;
static uint32_t wakes;

struct round_progress {
	int64_t watermark_ns;
	uint64_t batches;
};

static void round_emit(struct thread_state *thread, struct round_progress *progress)
{
	/*
	 * An operation is in its ring before the real call that could let another depend on it.
	 * So whatever an operation before this time depends on is found by the flush.
	 */
	uint64_t time = trace_clock_now();
	int64_t now_ns = coarse_now_ns();

	rings_catch_up(thread, time);
	gaps_account();
	stacks_announce(thread);
	ending_tick();
	resident_emit();

	uint64_t batches = rings_count_emitted(WIRE_FORM_PACKED);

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
		ending_by_exit(0);
		next._exit(0);
	}
	/* Exit handlers may need more stack than this thread has. */
	if (original.pthread_create(&thread, NULL, exit_run, NULL) != 0)
		exit_run(NULL);
	main_end = MAIN_END_NOT_YET;
}

static void *background_run(void *unused)
{
	struct round_progress progress = {0};

	SYSTEM_CALL(SYS_prctl, PR_SET_NAME, "ustack");
	for (;;) {
		uint32_t seen = LOAD_ACQUIRE(wakes);
		bool is_wanted = outlet_is_wanted();

		if (is_wanted && phase_get() == PHASE_IDLE)
			background_on_first_session();

		struct thread_state *thread = phase_get() == PHASE_ACTIVE ? thread_current() : NULL;

		if (thread && is_wanted)
			bypass_tick();
		if (thread && outlet_section_enter(thread)) {
			events_resume();
			round_emit(thread, &progress);
			outlet_section_leave(thread);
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
	futex_wake(&wakes, 1);
}

/* For the main thread, which is ending without ending the process. */
static void main_thread_outlive(enum main_end end)
{
	TRACER_SCOPE(entry);

	main_mask = signals_block();
	STORE_RELEASE(main_end, end);
	background_wake();
	signals_restore(main_mask);
}

static void on_main_thread_end(void *unused)
{
	(void)unused;
	main_thread_outlive(MAIN_END_PTHREAD);
}

void background_follow_main_thread(void)
{
	static bool has_key;

	/* Its destructor runs if the main thread ends by pthread_exit(). */
	has_key = has_key || !pthread_key_create(&main_thread_key, on_main_thread_end);
	if (has_key)
		pthread_setspecific(main_thread_key, &main_thread_key);
}

/* Untraced, the process would end with its last thread. The tracer's threads must not keep it. */
void outlet_thread_exit(int status)
{
	if (!process_is_ready() || self_tid() != own_pid || !process_is_self())
		return;
	if (!tracer_threads_are_alone_with_main()) {
		main_thread_outlive(MAIN_END_RAW);
		return;
	}
	ending_by_exit(status);
	SYSTEM_CALL(SYS_exit_group, status);
}

void background_reset_in_child(void)
{
	is_started = false;
	main_end = MAIN_END_NOT_YET;
	tracer_threads_reset_in_child();
}
