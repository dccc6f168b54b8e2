/* Threads in a binary heap. The one whose next operation is the earliest is at index 0. */
#pragma once

#include "analyzer/trace/process.h"

static inline void thread_heap_insert(GPtrArray *heap, struct thread *thread)
{
	guint index = heap->len;

	g_ptr_array_add(heap, thread);

	struct thread **threads = (struct thread **)heap->pdata;

	for (; index && threads[(index - 1) / 2]->queue.next_ns > thread->queue.next_ns;
	     index = (index - 1) / 2)
		threads[index] = threads[(index - 1) / 2];
	threads[index] = thread;
}

/** For when the top thread's time has risen. */
static inline void thread_heap_sink_top(GPtrArray *heap)
{
	struct thread **threads = (struct thread **)heap->pdata;
	struct thread *thread = threads[0];
	guint index = 0;

	for (guint child; (child = 2 * index + 1) < heap->len; index = child) {
		if (child + 1 < heap->len &&
		    threads[child + 1]->queue.next_ns < threads[child]->queue.next_ns)
			child++;
		if (threads[child]->queue.next_ns >= thread->queue.next_ns)
			break;
		threads[index] = threads[child];
	}
	threads[index] = thread;
}

static inline void thread_heap_remove_top(GPtrArray *heap)
{
	g_ptr_array_remove_index_fast(heap, 0);
	if (heap->len)
		thread_heap_sink_top(heap);
}

/** The earliest time of any thread but the top one, or TIME_MAX_NS. */
static inline int64_t thread_heap_second_ns(const GPtrArray *heap)
{
	struct thread **threads = (struct thread **)heap->pdata;
	int64_t second_ns = TIME_MAX_NS;

	for (guint i = 1; i < MIN(heap->len, 3); i++)
		second_ns = MIN(second_ns, threads[i]->queue.next_ns);
	return second_ns;
}
