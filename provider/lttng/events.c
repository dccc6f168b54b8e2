#define LTTNG_UST_TRACEPOINT_HIDDEN_DEFINITION
#define LTTNG_UST_TRACEPOINT_PROVIDER_HIDDEN_DEFINITION
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng/events.h"

#include <sys/resource.h>

#include "base/self.h"
#include "base/settings.h"
#include "base/system.h"
#include "base/trace_clock.h"
#include "lttng/cpu_buffer_lock.h"
#include "lttng/packed_events.h"
#include "lttng/per_call_events.h"
#include "lttng/tracepoints.h"

/* LTTng 2.13 to 2.15 sleeps 100 ms at a time while its buffer is full. This leaves a margin. */
#define MAX_BLOCKED_SLEEP_MS 200
/* Long enough for the background thread to find that events flow again. */
#define RESUME_WAIT_NS (300 * NS_PER_MS)

/* When events began to be dropped, or 0. */
static int64_t stalled_ns;
static uint64_t restarts;
static uint32_t pauses[WIRE_FORM_COUNT];
static void (*on_session)(void);

/* The part of every event's origin that is the same for the whole process. */
static struct wire_origin process_origin;

#define WANTS_PER_CALL(name, type) [type] = &TRACEPOINT(ustack, name).state,

/* The hooks read the tracepoints' states directly, so that a dormant one costs a few loads. */
const struct outlet outlet = {
	.wants_packed = &TRACEPOINT(ustack_packed, batch).state,
	.wants_per_call = {OP_EVENTS(WANTS_PER_CALL)},
	.allocates = true,
};

void events_note_process(void)
{
	process_origin = (struct wire_origin){
		.token = settings.token,
		.pid = own_pid,
		.pid_ns = pid_namespace_read(),
	};
}

static struct wire_origin origin_now(int32_t tid)
{
	struct wire_origin origin = process_origin;

	origin.thread = tid;
	origin.at = trace_clock_now();
	return origin;
}

/* How often the calling thread has slept outside self_sleep(), or 0 if the kernel does not say. */
static long sleeps_count(void)
{
	struct rusage usage = {0};

	SYSTEM_CALL(SYS_getrusage, RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw ? usage.ru_nvcsw - self.polls : 0;
}

static int64_t emission_begin(void)
{
	int64_t now_ns = settings.stall_ms ? coarse_now_ns() : 0;

	if (now_ns != self.lttng.tick_ns) {
		self.lttng.tick_ns = now_ns;
		self.lttng.sleeps_at_tick = sleeps_count();
	}
	return now_ns;
}

/* Ctrl-Z or a debugger also makes an emission slow, but in one sleep. */
static bool emission_was_blocked(void)
{
	long sleeps = sleeps_count();

	return !sleeps || sleeps - self.lttng.sleeps_at_tick >=
				  (long)(settings.stall_ms / MAX_BLOCKED_SLEEP_MS);
}

/* Returns whether the emission went through in good time. */
static bool emission_end(int64_t begin_ns)
{
	if (!settings.stall_ms ||
	    (uint64_t)(coarse_now_ns() - begin_ns) / NS_PER_MS < settings.stall_ms ||
	    !emission_was_blocked())
		return true;
	if (!LOAD_RELAXED(stalled_ns))
		STORE_RELAXED(stalled_ns, coarse_now_ns());
	return false;
}

#define EMIT(provider, name, caller, origin, event)                                     \
	do {                                                                            \
		if (!lttng_ust_tracepoint_enabled(provider, name))                      \
			break;                                                          \
		bool has_lock = cpu_buffer_lock_take();                                 \
		if (!LOAD_RELAXED(stalled_ns)) {                                        \
			int64_t begin_ns = emission_begin();                            \
			lttng_ust_do_tracepoint(provider, name, caller, origin, event); \
			emission_end(begin_ns);                                         \
		}                                                                       \
		if (has_lock)                                                           \
			cpu_buffer_lock_release();                                      \
	} while (0)

#define EMIT_BOTH(name, caller, origin, event)                    \
	do {                                                      \
		EMIT(ustack, name, caller, origin, event);        \
		EMIT(ustack_packed, name, caller, origin, event); \
	} while (0)

bool outlet_is_wanted(void)
{
	int enabled = packed_is_enabled() | lttng_ust_tracepoint_enabled(ustack, process) |
		      lttng_ust_tracepoint_enabled(ustack, module);

	for (int type = 0; type < WIRE_OP_COUNT; type++)
		enabled |= per_call_is_enabled(type);
	return enabled;
}

/* LTTng gives a tracepoint a new array of probes each time a session attaches or detaches one. */
#define PROBES(provider, name) (uintptr_t) LOAD_RELAXED(TRACEPOINT(provider, name).probes)
#define DESCRIBING_PROBES(provider)                                                                \
	(PROBES(provider, process) + 3 * PROBES(provider, module) + 5 * PROBES(provider, notice) + \
	 7 * PROBES(provider, thread_name))

uint64_t outlet_audience(void)
{
	return DESCRIBING_PROBES(ustack) + 11 * DESCRIBING_PROBES(ustack_packed) +
	       13 * PROBES(ustack_packed, stacks) + (LOAD_RELAXED(restarts) << 52) + 1;
}

static void on_state_dump(void *data, void *session)
{
	(void)data;
	(void)session;
	__atomic_fetch_add(&restarts, 1, __ATOMIC_RELAXED);
	on_session();
}

bool form_is_enabled(enum wire_form form)
{
	return form == WIRE_FORM_PACKED ? packed_is_enabled() : per_call_is_enabled(WIRE_OP_MALLOC);
}

void form_note_pause(enum wire_form form)
{
	__atomic_fetch_add(&pauses[form], 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&restarts, 1, __ATOMIC_RELEASE);
}

bool events_watch_sessions(void (*callback)(void))
{
	on_session = callback;
	/*
	 * LTTng has no call that tells a provider of a new session. But 2.13 to 2.15 fire this
	 * tracepoint for each session that they dump their state to, enabled there or not.
	 */
	return !lttng_ust_tracepoint_provider_register("lttng_ust_statedump", "start",
						       (void (*)(void))on_state_dump, NULL,
						       "struct lttng_ust_session *, session");
}

void events_resume(void)
{
	static const struct wire_event notice = {
		.type = WIRE_EVENT_NOTICE,
		.name = "events-lost",
		.is_lossy = true,
		.text = "LTTng's buffers stayed full, so events were dropped to let the program "
			"run on. Check the consumer daemon, and the disk or relay it writes to",
	};

	if (!LOAD_RELAXED(stalled_ns))
		return;

	int64_t begin_ns = emission_begin();
	struct wire_origin origin = origin_now(self_tid());

	lttng_ust_tracepoint(ustack, notice, NULL, &origin, &notice);
	lttng_ust_tracepoint(ustack_packed, notice, NULL, &origin, &notice);
	if (!emission_end(begin_ns))
		return;
	STORE_RELAXED(stalled_ns, 0);
	__atomic_fetch_add(&restarts, 1, __ATOMIC_RELAXED);
}

bool events_await_flow(void)
{
	int64_t since_ns;

	while ((since_ns = LOAD_RELAXED(stalled_ns)) && coarse_now_ns() - since_ns < RESUME_WAIT_NS)
		self_sleep(NS_PER_MS);
	return !since_ns;
}

#define EMIT_OP_CASE(name, type)                                                            \
	case type:                                                                          \
		EMIT(ustack, name, (const void *)event->frames[0], &process_origin, event); \
		break;

void emit_op(const struct per_call_event *event)
{
	switch (event->op->type) {
		OP_EVENTS(EMIT_OP_CASE)
	default:
		break;
	}
}

void emit_replay(int32_t tid)
{
	EMIT(ustack, replay, NULL, &process_origin, &tid);
}

void emit_batch(const struct wire_packed *event)
{
	struct wire_origin origin = origin_now(event->tid);
	struct wire_packed sealed = wire_packed_seal(*event, origin.pid);

	EMIT(ustack_packed, batch, NULL, &origin, &sealed);
}

void emit_stacks(const struct wire_packed *event)
{
	struct wire_origin origin = origin_now(self_tid());
	struct wire_packed sealed = wire_packed_seal(*event, origin.pid);

	EMIT(ustack_packed, stacks, NULL, &origin, &sealed);
}

void emit_watermark(uint64_t time)
{
	struct wire_origin origin = origin_now(self_tid());

	EMIT(ustack_packed, watermark, NULL, &origin, &time);
}

#define EMIT_EVENT_CASE(name, type)                        \
	case type:                                         \
		EMIT_BOTH(name, caller, &origin, &filled); \
		break;

bool outlet_emit(const struct wire_event *event, const void *caller)
{
	struct wire_origin origin = origin_now(self_tid());
	struct wire_event filled = *event;

	for (int form = 0; event->type == WIRE_EVENT_PROCESS && form < WIRE_FORM_COUNT; form++)
		filled.process.pauses[form] = LOAD_RELAXED(pauses[form]);
	switch (event->type) {
		WIRE_EVENTS(EMIT_EVENT_CASE)
	default:
		break;
	}
	return true;
}

void emit_call(const struct call_event *event)
{
	struct wire_origin origin = origin_now(self_tid());
	const void *caller = event->depth ? (const void *)event->frames[0] : NULL;

	if (event->type == CALL_EVENT_PROBE)
		EMIT_BOTH(probe, caller, &origin, event);
	else if (event->type == CALL_EVENT_RETURN)
		EMIT_BOTH(probe_return, caller, &origin, event);
	else if (event->type == CALL_EVENT_SLOW)
		EMIT_BOTH(slow_call, caller, &origin, event);
	else
		EMIT_BOTH(slow_sample, caller, &origin, event);
}
