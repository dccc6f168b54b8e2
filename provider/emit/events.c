#define LTTNG_UST_TRACEPOINT_HIDDEN_DEFINITION
#define LTTNG_UST_TRACEPOINT_PROVIDER_HIDDEN_DEFINITION
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "emit/events.h"

#include "base/system.h"
#include "emit/packed_events.h"
#include "emit/per_call_events.h"
#include "emit/turns.h"

/* LTTng sleeps 100 ms at a time while its buffer is full. This leaves a margin. */
#define MAX_BLOCKED_SLEEP_MS 200
/* Long enough for the background thread to find that events flow again. */
#define RESUME_WAIT_NS (300 * NS_PER_MS)

/* When events began to be dropped, or 0. */
static int64_t stalled_ns;
/* How often the thread had slept at a tick of the coarse clock. */
static __thread struct {
	int64_t time_ns;
	long sleeps;
} mark __attribute__((tls_model("initial-exec")));
static uint64_t restarts;
static uint32_t pauses[FORM_COUNT];
static void (*on_session)(void);

static int64_t emission_begin(void)
{
	int64_t now_ns = options.stall_ms ? coarse_now_ns() : 0;

	if (now_ns != mark.time_ns) {
		mark.time_ns = now_ns;
		mark.sleeps = thread_count_sleeps();
	}
	return now_ns;
}

/* Ctrl-Z or a debugger also makes an emission slow, but in one sleep. */
static bool emission_was_blocked(void)
{
	long sleeps = thread_count_sleeps();

	return !sleeps || sleeps - mark.sleeps >= (long)(options.stall_ms / MAX_BLOCKED_SLEEP_MS);
}

/* Returns whether the emission went through in good time. */
static bool emission_end(int64_t begin_ns)
{
	if (!options.stall_ms ||
	    (uint64_t)(coarse_now_ns() - begin_ns) / NS_PER_MS < options.stall_ms ||
	    !emission_was_blocked())
		return true;
	if (!LOAD_RELAXED(stalled_ns))
		STORE_RELAXED(stalled_ns, coarse_now_ns());
	return false;
}

#define EMIT(provider, name, ip, event)                                     \
	do {                                                                \
		if (!lttng_ust_tracepoint_enabled(provider, name))          \
			break;                                              \
		bool has_turn = turn_begin();                               \
		if (!LOAD_RELAXED(stalled_ns)) {                            \
			int64_t begin_ns = emission_begin();                \
			lttng_ust_do_tracepoint(provider, name, ip, event); \
			emission_end(begin_ns);                             \
		}                                                           \
		if (has_turn)                                               \
			turn_end();                                         \
	} while (0)

#define EMIT_BOTH(name, ip, event)                    \
	do {                                          \
		EMIT(ustack, name, ip, event);        \
		EMIT(ustack_packed, name, ip, event); \
	} while (0)

bool events_are_enabled(void)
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

uint64_t events_audience(void)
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

bool form_is_enabled(enum form form)
{
	return form == FORM_PACKED ? packed_is_enabled() : per_call_is_enabled(WIRE_OP_MALLOC);
}

void form_note_pause(enum form form)
{
	__atomic_fetch_add(&pauses[form], 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&restarts, 1, __ATOMIC_RELEASE);
}

uint32_t form_count_pauses(enum form form)
{
	return LOAD_RELAXED(pauses[form]);
}

void events_watch_sessions(void (*callback)(void))
{
	on_session = callback;
	/* LTTng fires this for each session that it dumps its state to, enabled there or not. */
	lttng_ust_tracepoint_provider_register("lttng_ust_statedump", "start",
					       (void (*)(void))on_state_dump, NULL,
					       "struct lttng_ust_session *, session");
}

void events_resume(void)
{
	static const struct notice_event notice = {
		.kind = "events-lost",
		.lossy = true,
		.message = "LTTng's buffers stayed full, so events were dropped to let the program "
			   "run on. Check the consumer daemon, and the disk or relay it writes to",
	};

	if (!LOAD_RELAXED(stalled_ns))
		return;

	int64_t begin_ns = emission_begin();

	lttng_ust_tracepoint(ustack, notice, NULL, &notice);
	lttng_ust_tracepoint(ustack_packed, notice, NULL, &notice);
	if (!emission_end(begin_ns))
		return;
	STORE_RELAXED(stalled_ns, 0);
	__atomic_fetch_add(&restarts, 1, __ATOMIC_RELAXED);
}

bool events_await_flow(void)
{
	int64_t since_ns;

	while ((since_ns = LOAD_RELAXED(stalled_ns)) && coarse_now_ns() - since_ns < RESUME_WAIT_NS)
		sleep_ns(NS_PER_MS);
	return !since_ns;
}

#define EMIT_CASE(name, type)                                        \
	case type:                                                   \
		EMIT(ustack, name, (void *)event->frames[0], event); \
		break;

void emit_op(const struct op_event *event)
{
	switch (event->op->type) {
		OP_EVENTS(EMIT_CASE)
	default:
		break;
	}
}

void emit_replay(int32_t tid)
{
	EMIT(ustack, replay, NULL, &tid);
}

void emit_batch(const struct packed_event *event)
{
	EMIT(ustack_packed, batch, NULL, event);
}

void emit_stacks(const struct packed_event *event)
{
	EMIT(ustack_packed, stacks, NULL, event);
}

void emit_watermark(uint64_t time)
{
	EMIT(ustack_packed, watermark, NULL, &time);
}

void emit_process(const struct process_event *event)
{
	EMIT_BOTH(process, NULL, event);
}

void emit_process_end(const struct process_end_event *event)
{
	EMIT_BOTH(process_end, NULL, event);
}

void emit_spawn(int32_t child_pid, const char *path)
{
	struct named_event event = {child_pid, path};

	EMIT_BOTH(spawn, NULL, &event);
}

void emit_module(const struct module *module)
{
	EMIT_BOTH(module, NULL, module);
}

void emit_module_unload(const struct module *module)
{
	EMIT_BOTH(module_unload, NULL, module);
}

void emit_thread_name(int32_t tid, const char *name)
{
	struct named_event event = {tid, name};

	EMIT_BOTH(thread_name, NULL, &event);
}

void emit_resident(uint64_t bytes)
{
	EMIT_BOTH(resident, NULL, &bytes);
}

void emit_window(const char *name, bool begins, void *caller)
{
	if (begins)
		EMIT_BOTH(window_begin, caller, name);
	else
		EMIT_BOTH(window_end, caller, name);
}

void emit_notice(const struct notice_event *event)
{
	EMIT_BOTH(notice, NULL, event);
}

void emit_call(const struct call_event *event)
{
	void *ip = event->depth ? (void *)event->frames[0] : NULL;

	if (event->type == CALL_EVENT_PROBE)
		EMIT_BOTH(probe, ip, event);
	else if (event->type == CALL_EVENT_RETURN)
		EMIT_BOTH(probe_return, ip, event);
	else if (event->type == CALL_EVENT_SLOW)
		EMIT_BOTH(slow_call, ip, event);
	else
		EMIT_BOTH(slow_sample, ip, event);
}
