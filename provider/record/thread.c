#include "record/thread.h"

#include <errno.h>
#include <string.h>

#include "base/notice.h"
#include "base/phase.h"
#include "base/system.h"
#include "record/outlet.h"

#define FIRST_SWEEP_AT 16

static struct thread_state *first;
static unsigned count;
static uint32_t last_serial;
/* Asking after every thread may cost a system call each, so it waits until their number doubles. */
static unsigned sweep_at = FIRST_SWEEP_AT;

struct thread_state *threads_first(void)
{
	return LOAD_ACQUIRE(first);
}

static void threads_sweep(void)
{
	unsigned in_use = 0;

	FOR_EACH_THREAD (thread) {
		if (outlet_thread_is_gone(thread))
			STORE_RELAXED(thread->tid, 0);
		else
			in_use++;
	}
	sweep_at = 2 * in_use;
}

static struct thread_state *thread_find_unused(void)
{
	FOR_EACH_THREAD (thread)
		if (!thread->tid)
			return thread;
	return NULL;
}

static struct thread_state *thread_obtain(void)
{
	struct thread_state *thread = thread_find_unused();

	if (!thread && count >= sweep_at && count >= FIRST_SWEEP_AT && process_is_ready()) {
		threads_sweep();
		thread = thread_find_unused();
	}
	if (thread)
		return thread;
	thread = pages_map(sizeof(*thread));
	if (thread) {
		thread->next = first;
		STORE_RELEASE(first, thread);
		count++;
	}
	return thread;
}

static void thread_reset(struct thread_state *thread)
{
	thread->serial = ++last_serial;
	thread->follows_sample = false;
	thread->random = 0;
	thread->walker.reusable_in = 0;
	thread->walker.shortcut_epoch++;
	thread->walker.bounds = (struct stack_bounds){0};
}

struct thread_state *thread_create(void)
{
	lock_take(&tables_lock);

	struct thread_state *thread = self.thread ?: thread_obtain();

	self.epoch = recording_epoch;
	self.is_plainly_packed = self.frees_are_filtered = false;
	self.unsampled_bytes = 0;
	if (thread && outlet_thread_open(thread)) {
		thread_reset(thread);
		thread->epoch = recording_epoch;
		thread->name[0] = '\0';
		STORE_RELAXED(thread->tid, self_tid());
		self.thread = thread;
	} else {
		notice_out_of_memory();
	}
	lock_release(&tables_lock);
	return self.thread;
}

uint32_t thread_rename(int32_t tid, const char *name)
{
	struct thread_state *newest = NULL;

	lock_take(&tables_lock);
	/* A thread that has ended may still have a state under the same tid. */
	FOR_EACH_THREAD (thread)
		if (thread->tid == tid && (!newest || thread->serial > newest->serial))
			newest = thread;
	if (newest && newest != self.thread && outlet_thread_is_gone(newest))
		newest = NULL;
	if (newest)
		strncpy(newest->name, name, sizeof(newest->name) - 1);

	uint32_t serial = newest ? newest->serial : 0;

	lock_release(&tables_lock);
	return serial;
}

void threads_restart(void)
{
	STORE_RELAXED(recording_epoch, recording_epoch + 1);
	FOR_EACH_THREAD (thread)
		thread->name[0] = '\0';
}

void threads_reset_in_child(void)
{
	/* Unmapping spares the child a copy of each page that resetting would touch. */
	for (struct thread_state *thread = first, *next; thread; thread = next) {
		next = thread->next;
		outlet_thread_close(thread);
		if (thread != self.thread)
			pages_unmap(thread, sizeof(*thread));
	}
	first = self.thread;
	count = first != NULL;
	sweep_at = FIRST_SWEEP_AT;
	if (!first)
		return;
	first->next = NULL;
	first->tid = self_tid();
	thread_reset(first);
}

void thread_reopen(void)
{
	lock_take(&tables_lock);
	if (self.thread && self_is_current() && !outlet_thread_open(self.thread)) {
		self.thread->tid = 0;
		self.thread = NULL;
	}
	lock_release(&tables_lock);
}
