#include "lttng/ending.h"

#include "base/phase.h"
#include "base/signal_mask.h"
#include "base/system.h"
#include "lttng/emit_section.h"
#include "lttng/events.h"
#include "lttng/gaps.h"
#include "lttng/private_ring.h"
#include "lttng/resident.h"
#include "lttng/spare_stack.h"
#include "record/announce.h"
#include "record/bypass.h"
#include "record/ring_writer.h"

/* Long enough for abort() to have finished what it started. */
#define SURVIVAL_NS (20 * NS_PER_MS)

void (*ending_listener)(void);

/* When ending_perhaps() last spoke, or 0. */
static int64_t perhaps_ended_ns;

static void end_emit(struct thread_state *thread, struct wire_event event)
{
	/* Operations of threads that still run are cut off at one moment, so none is half seen. */
	cycles_stop();
	rings_flush(thread, trace_clock_now());
	if (ending_listener)
		ending_listener();
	gaps_account();
	announce_update(thread);
	resident_emit();
	for (int form = 0; form < WIRE_FORM_COUNT; form++)
		event.end.emitted[form] = rings_count_emitted(form);
	outlet_emit(&event, NULL);
}

static struct wire_event end_event(enum wire_end reason, int status, const char *path)
{
	return (struct wire_event){
		.type = WIRE_EVENT_PROCESS_END,
		.end = {.reason = reason, .status = status},
		.text = path,
	};
}

struct end_request {
	struct wire_event event;
	bool is_holding;
};

static void end_perform(void *data)
{
	struct end_request *ending = data;

	/* A handler has interrupted the provider, perhaps half way through an event. */
	if (self.critical)
		outlet_note_gap(WIRE_GAP_REENTRY);
	bypass_account();

	struct thread_state *thread = thread_current();

	ending->is_holding = thread && events_await_flow() && emit_section_hold(thread);
	if (ending->is_holding && outlet_section_enter(thread)) {
		end_emit(thread, ending->event);
		outlet_section_leave(thread);
	}
}

/* Returns whether this thread now holds the emit section. */
static bool end_announce(enum wire_end reason, int status, const char *path)
{
	if (phase_get() != PHASE_ACTIVE || !process_is_self() || !outlet_is_wanted())
		return false;

	struct end_request ending = {end_event(reason, status, path), false};
	uint64_t mask = signals_block();

	{
		TRACER_SCOPE(entry);

		spare_stack_call(end_perform, &ending);
	}
	signals_restore(mask);
	return ending.is_holding;
}

void outlet_end(struct wire_process_end end, const char *path)
{
	bool is_holding = end_announce(end.reason, end.status, path);

	if (end.reason == WIRE_END_RESUMED) {
		/* The session may have ended since the section was taken. */
		if (is_holding || (self.thread && emit_section_is_held_by(self.thread)))
			emit_section_reopen();
	} else if (is_holding && end.reason != WIRE_END_EXEC) {
		emit_section_close();
		self.is_plainly_packed = false;
	}
}

void ending_by_signal(int number)
{
	outlet_end((struct wire_process_end){.reason = WIRE_END_SIGNAL, .status = number}, "");
}

void ending_by_exit(int status)
{
	outlet_end((struct wire_process_end){.reason = WIRE_END_EXIT, .status = status & 0xff}, "");
}

void ending_perhaps(int signal_number)
{
	if (end_announce(WIRE_END_SIGNAL, signal_number, "")) {
		STORE_RELAXED(perhaps_ended_ns, coarse_now_ns());
		emit_section_reopen();
	}
}

void ending_tick(void)
{
	int64_t ended_ns = LOAD_RELAXED(perhaps_ended_ns);

	if (ended_ns && coarse_now_ns() - ended_ns > SURVIVAL_NS) {
		STORE_RELAXED(perhaps_ended_ns, 0);
		end_emit(self.thread, end_event(WIRE_END_RESUMED, 0, ""));
	}
}

void ending_reset_in_child(void)
{
	perhaps_ended_ns = 0;
	emit_section_reopen();
}
