#include "calls/caller.h"

#include <errno.h>

#include "base/system.h"
#include "calls/perf_descriptor.h"

__thread struct calling calling;

/* Under tables_lock. */
static struct caller *first;
/* Finding errno is a call that can be watched, which the compiler must not move out of a pause. */
static int *(*const volatile errno_locate)(void) = __errno_location;

struct own_work own_work_begin(void)
{
	struct own_work work = {.was_paused = calling.is_paused};

	calling.is_paused = true;
	work.guard = self_enter();
	work.saved_errno = *errno_locate();
	return work;
}

void own_work_end(struct own_work work)
{
	*errno_locate() = work.saved_errno;
	self_leave(work.guard);
	calling.is_paused = work.was_paused;
}

static void caller_close(struct caller *caller, bool is_mapped)
{
	perf_descriptor_close(&caller->return_fd);
	caller->watched_return = 0;
	kernel_samples_close(&caller->samples, is_mapped);
}

static struct caller *caller_obtain(const struct thread *owner)
{
	struct caller *caller = first;

	while (caller && caller->owner != owner)
		caller = caller->next;
	if (caller) {
		caller_close(caller, true);
	} else if ((caller = pages_map(sizeof(*caller)))) {
		caller->owner = owner;
		caller->return_fd = caller->samples.switch_fd = caller->samples.clock_fd = -1;
		caller->next = first;
		first = caller;
	}
	return caller;
}

struct caller *caller_current(void)
{
	if (calling.caller)
		return calling.caller;

	const struct thread *owner = thread_current();

	lock_take(&tables_lock);

	struct caller *caller = owner ? caller_obtain(owner) : NULL;

	lock_release(&tables_lock);
	if (!caller)
		return NULL;
	caller->tid = gettid();
	caller->open_count = caller->lost.count = 0;
	caller->lost.has_overflowed = false;
	caller->walker.reusable_in = 0;
	caller->walker.bounds = (struct stack_bounds){0};
	kernel_samples_open(&caller->samples);
	return calling.caller = caller;
}

bool caller_is_this_thread(const struct caller *caller)
{
	return caller->tid == gettid();
}

void callers_close_in_child(void)
{
	for (struct caller *caller = first, *following; caller; caller = following) {
		following = caller->next;
		caller_close(caller, false);
		if (caller != calling.caller)
			pages_unmap(caller, sizeof(*caller));
	}
	first = calling.caller;
	if (first)
		first->next = NULL;
}

void caller_reopen_in_child(struct caller *caller)
{
	caller->tid = gettid();
	kernel_samples_open(&caller->samples);
}

void caller_take_stack(struct caller *caller, uintptr_t function, struct call_event *event)
{
	const struct walker *walker = &caller->walker;

	/* No walk passes through the function itself, so its module may be new. */
	module_at(function);
	caller->frames[0] = function + 1;
	for (uint32_t i = 0; i < walker->depth; i++)
		caller->frames[i + 1] = walker_address(walker, i);
	event->tid = caller->tid;
	event->frames = caller->frames;
	event->depth = walker->depth + 1;
	event->stop = walker->stop;
}

uint64_t call_clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}
