/*
 * A local static is initialized between __cxa_guard_acquire() and its release, by the function that
 * has it, so no stack shows that. These hooks mark the stretch as ustack_setup_begin() would. Until
 * a test begins they only call the next definition.
 */
#include "hooks/guards.h"

#include "hooks/hook.h"
#include "record/announce.h"
#include "ustack/ustack.h"

USTACK_EXPORT int __cxa_guard_acquire(void *guard);
USTACK_EXPORT void __cxa_guard_release(void *guard);
USTACK_EXPORT void __cxa_guard_abort(void *guard);

static bool is_marking;

void guards_start_marking(void)
{
	__atomic_store_n(&is_marking, true, __ATOMIC_RELAXED);
}

static void *guard_next(enum guard_function function)
{
	next_resolve();
	return next.guards[function] ?: next_find_cxx(guard_function_name(function));
}

static void setup_mark(enum wire_event_type type)
{
	if (__atomic_load_n(&is_marking, __ATOMIC_RELAXED))
		announce_mark(type, USTACK_SETUP_WINDOW_, NULL);
}

int __cxa_guard_acquire(void *guard)
{
	int must_initialize =
		((__typeof__(__cxa_guard_acquire) *)guard_next(CXA_GUARD_ACQUIRE))(guard);

	if (must_initialize)
		setup_mark(WIRE_EVENT_WINDOW_BEGIN);
	return must_initialize;
}

void __cxa_guard_release(void *guard)
{
	setup_mark(WIRE_EVENT_WINDOW_END);
	((__typeof__(__cxa_guard_release) *)guard_next(CXA_GUARD_RELEASE))(guard);
}

void __cxa_guard_abort(void *guard)
{
	setup_mark(WIRE_EVENT_WINDOW_END);
	((__typeof__(__cxa_guard_abort) *)guard_next(CXA_GUARD_ABORT))(guard);
}
