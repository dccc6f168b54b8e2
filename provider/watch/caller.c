#include "watch/caller.h"

#include "base/system.h"
#include "watch/perf_descriptor.h"

/* Under tables_lock. */
static struct caller *first;

struct own_work own_work_begin(void)
{
	bool was_paused = self.watch.is_paused;

	/* First, since even finding errno is a call that can be watched. */
	self.watch.is_paused = true;
	return (struct own_work){tracer_enter(), was_paused};
}

void own_work_end(struct own_work work)
{
	tracer_leave(&work.entry);
	self.watch.is_paused = work.was_paused;
}

static void caller_close(struct caller *caller, bool is_mapped)
{
	perf_descriptor_close(&caller->return_fd);
	caller->watched_return = 0;
	kernel_samples_close(&caller->samples, is_mapped);
}

static struct caller *caller_obtain(const struct thread_state *owner)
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
	if (self.watch.caller)
		return self.watch.caller;

	const struct thread_state *owner = thread_current();

	lock_take(&tables_lock);

	struct caller *caller = owner ? caller_obtain(owner) : NULL;

	lock_release(&tables_lock);
	if (!caller)
		return NULL;
	caller->tid = (int32_t)SYSTEM_CALL(SYS_gettid);
	caller->open_count = caller->lost.count = 0;
	caller->lost.has_overflowed = false;
	caller->walker.reusable_in = 0;
	caller->walker.bounds = (struct stack_bounds){0};
	kernel_samples_open(&caller->samples);
	return self.watch.caller = caller;
}

bool caller_is_this_thread(const struct caller *caller)
{
	return caller->tid == (int32_t)SYSTEM_CALL(SYS_gettid);
}

void callers_close_in_child(void)
{
	for (struct caller *caller = first, *following; caller; caller = following) {
		following = caller->next;
		caller_close(caller, false);
		if (caller != self.watch.caller)
			pages_unmap(caller, sizeof(*caller));
	}
	first = self.watch.caller;
	if (first)
		first->next = NULL;
}

void caller_reopen_in_child(struct caller *caller)
{
	caller->tid = (int32_t)SYSTEM_CALL(SYS_gettid);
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

void caller_lose_call(struct caller *caller, const struct open_call *call)
{
	struct lost_calls *lost = &caller->lost;

	if (lost->count == CALLER_MAX_LOST_CALLS)
		lost->has_overflowed = true;
	else
		lost->calls[lost->count++] = *call;
}
