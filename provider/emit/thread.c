#include "emit/thread.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"
#include "emit/notice.h"
#include "emit/phase.h"

#define FIRST_SWEEP_AT 16

static struct thread *first;
static unsigned count;
/* Asking after every thread costs a system call each, so it waits until their number doubles. */
static unsigned sweep_at = FIRST_SWEEP_AT;

struct thread *threads_first(void)
{
	return LOAD_ACQUIRE(first);
}

static void threads_sweep(void)
{
	unsigned in_use = 0;
	pid_t pid = getpid();

	FOR_EACH_THREAD (thread) {
		bool is_gone = tgkill(pid, thread->tid, 0) != 0 && errno == ESRCH;

		if (is_gone && LOAD_ACQUIRE(thread->ring.tail) == LOAD_ACQUIRE(thread->ring.head) &&
		    !LOAD_ACQUIRE(thread->ring.lock.owner))
			STORE_RELAXED(thread->tid, 0);
		else
			in_use++;
	}
	sweep_at = 2 * in_use;
}

static struct thread *thread_find_unused(void)
{
	FOR_EACH_THREAD (thread)
		if (!thread->tid)
			return thread;
	return NULL;
}

static struct thread *thread_obtain(void)
{
	struct thread *thread = thread_find_unused();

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

static void thread_reset(struct thread *thread)
{
	thread->follows_sample = false;
	thread->random = 0;
	thread->name[0] = '\0';
	thread->ring.limit = thread->ring.head;
	thread->ring.sequence = 0;
	thread->walker.reusable_in = 0;
	thread->walker.shortcut_epoch++;
	thread->walker.bounds = (struct stack_bounds){0};
}

struct thread *thread_create(void)
{
	int saved_errno = errno;

	lock_take(&tables_lock);

	struct thread *thread = thread_obtain();

	if (thread) {
		thread_reset(thread);
		STORE_RELAXED(thread->tid, self_tid());
		self.thread = thread;
	} else {
		notice_out_of_memory();
	}
	lock_release(&tables_lock);
	errno = saved_errno;
	return thread;
}

void thread_rename(int32_t tid, const char *name)
{
	if (phase_get() == PHASE_MUTED)
		return;
	lock_take(&tables_lock);
	FOR_EACH_THREAD (thread)
		if (thread->tid == tid)
			strncpy(thread->name, name, sizeof(thread->name) - 1);
	lock_release(&tables_lock);
}

void threads_reset_in_child(void)
{
	/* Unmapping spares the child a copy of each page that resetting would touch. */
	for (struct thread *thread = first, *next; thread; thread = next) {
		next = thread->next;
		if (thread != self.thread)
			pages_unmap(thread, sizeof(*thread));
	}
	first = self.thread;
	count = first != NULL;
	sweep_at = FIRST_SWEEP_AT;
	self.tid = 0;
	if (!first)
		return;
	first->next = NULL;
	first->tid = self_tid();
	first->ring.lock = (struct lock){0};
	first->ring.tail = first->ring.timed = first->ring.head;
	memset(first->emitted, 0, sizeof(first->emitted));
	thread_reset(first);
}
