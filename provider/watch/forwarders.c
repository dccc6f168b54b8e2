#include "watch/forwarders.h"

#include "base/phase.h"
#include "loader/next.h"
#include "watch/loops.h"
#include "watch/plan.h"
#include "watch/returns.h"

/* The hooks of these hold a lock, so they too must say that the call is the program's. */
#define MAPPERS(X)                                                                             \
	X(void *, mmap, (void *a, size_t b, int c, int d, int e, off_t f), (a, b, c, d, e, f)) \
	X(int, munmap, (void *a, size_t b), (a, b))

/* The functions that were next before ours took their place. */
static struct next real;

struct forwarded_call {
	/** NULL unless the call is timed. */
	const struct watch *watch;
	uint64_t begin_ns;
	uint8_t outer;
};

static bool call_is_programs(void)
{
	if (self.watch.is_paused || (self.guard & GUARD_TRACER))
		return false;
	if (self.watch.forwarding)
		return self.watch.forwarding == FORWARDING_PROGRAM;
	return !self.critical || (self.critical == 1 && lock_is_held(&mapping_lock));
}

ALWAYS_INLINE struct forwarded_call forward_begin(const struct watch *watch)
{
	struct forwarded_call call = {.outer = self.watch.forwarding};
	bool is_programs = call_is_programs();

	/* This may be an exception on its way out, which need never be freed. */
	if (is_programs)
		loops_doubt();
	if (watch && is_programs && phase_get() != PHASE_MUTED) {
		struct own_work work = own_work_begin();

		call.watch = caller_current() ? watch : NULL;
		call.begin_ns = call_clock_now();
		own_work_end(work);
	}
	self.watch.forwarding = is_programs ? FORWARDING_PROGRAM : FORWARDING_TRACER;
	SIGNAL_FENCE();
	return call;
}

static NOINLINE void timed_call_end(const struct forwarded_call *call, uintptr_t function)
{
	struct own_work work = own_work_begin();
	struct caller *caller = self.watch.caller;
	struct call_event event = {
		.type = CALL_EVENT_SLOW,
		.name = call->watch->name,
		.duration_ns = call_clock_now() - call->begin_ns,
	};

	if (event.duration_ns >= call->watch->threshold_ns && caller_is_this_thread(caller) &&
	    walker_capture(&caller->walker, CALLER_FRAME(), WIRE_MAX_DEPTH - 1)) {
		caller_take_stack(caller, function, &event);
		kernel_samples_deliver(&caller->samples, &event, call->begin_ns);
	}
	own_work_end(work);
}

ALWAYS_INLINE void forward_end(const struct forwarded_call *call, uintptr_t function)
{
	SIGNAL_FENCE();
	self.watch.forwarding = call->outer;
	if (call->watch)
		timed_call_end(call, function);
}

#define FORWARDER_DEFINE(type, name, parameters, arguments)               \
	static const struct watch *name##_watch;                          \
	static type name##_forward parameters                             \
	{                                                                 \
		struct forwarded_call call = forward_begin(name##_watch); \
		type result = real.name arguments;                        \
		forward_end(&call, (uintptr_t)real.name);                 \
		return result;                                            \
	}

CALLS_ALLOCATORS(FORWARDER_DEFINE)
MAPPERS(FORWARDER_DEFINE)

static const struct watch *free_watch;

/*
 * An exception is freed when its catch block ends. That is the moment to see which open calls it
 * has left, before the function that caught it returns.
 */
static void free_forward(void *block)
{
	if (self.watch.caller && self.watch.caller->open_count && call_is_programs()) {
		struct own_work work = own_work_begin();

		returns_prune(self.watch.caller, (uintptr_t)CALLER_FRAME());
		returns_aim(self.watch.caller);
		own_work_end(work);
	}

	struct forwarded_call call = forward_begin(free_watch);

	real.free(block);
	forward_end(&call, (uintptr_t)real.free);
}

static const struct watch *watch_named(const char *name)
{
	for (uint32_t i = 0; i < plan.watch_count; i++)
		if (plan.watches[i].kind == WATCH_SLOW_ALLOCATOR &&
		    !strcmp(plan.watches[i].name, name))
			return &plan.watches[i];
	return NULL;
}

#define FORWARDER_INSTALL(type, name, ...)   \
	name##_watch = watch_named(#name);   \
	if (name##_watch || plan.slot_count) \
		next.name = name##_forward;

void forwarders_install(void)
{
	real = next;
	CALLS_ALLOCATORS(FORWARDER_INSTALL)
	MAPPERS(FORWARDER_INSTALL)
	FORWARDER_INSTALL(void, free, )
}
