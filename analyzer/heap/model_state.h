/* What the model keeps of each process and thread, for model.c and model_operations.c. */
#pragma once

#include "analyzer/heap/block_table.h"
#include "analyzer/heap/census_book.h"
#include "analyzer/heap/mappings.h"
#include "analyzer/heap/pools.h"
#include "analyzer/heap/profile.h"
#include "analyzer/heap/residence.h"

#define MAX_TAKEOVERS 64

/* An allocation at an address that was still live. */
struct takeover {
	uint64_t address;
	uint64_t serial;
};

struct process_state {
	struct residence residence;
	struct block_table blocks;
	/** NULL unless a census needs its blocks. */
	struct census_book *census;
	struct pools pools;
	struct mappings mappings;
	uint64_t resident_bytes;
	/** The latest ones, in a ring. */
	struct takeover takeovers[MAX_TAKEOVERS];
	uint64_t takeover_count;
};

struct model_thread {
	struct thread_verdict verdict;
	/** The block that its last allocator call made, or 0. */
	uint64_t last_address;
	uint32_t last_cell;
	/** The serial number of its last operation. */
	uint64_t last_serial;
	/** The address that it is passing to realloc, or 0, and the counted block that was there.
	 */
	uint64_t moving_address;
	bool has_moving_block;
	struct block moving_block;
};

struct model {
	struct profile profile;
	struct census_shelf shelf;
	/** Of struct model_thread, by index. */
	GArray *threads;
	/** Of struct process_state *, by index. NULL before its first record and after its last. */
	GPtrArray *processes;
	/** A process that has ended, and whose blocks still add to the totals. */
	const struct trace_process *ending;
	uint64_t resident_bytes;
	uint64_t serial;
	/** The time of the next moment, or INT64_MAX. */
	int64_t moment_ns;
	bool has_begun;
	bool is_blind;
};

static inline struct process_state *process_find(struct model *model,
						 const struct trace_process *process)
{
	guint index = process->index;

	if (G_UNLIKELY(index >= model->processes->len)) {
		g_ptr_array_set_size(model->processes, index + 1);
		g_ptr_array_set_size(model->profile.processes, index + 1);
		g_array_set_size(model->profile.process_profiles, index + 1);
	}
	if (G_UNLIKELY(!model->processes->pdata[index])) {
		struct process_state *state = g_new0(struct process_state, 1);

		if (process->census)
			state->census = census_book_create(&model->shelf, process);
		model->processes->pdata[index] = state;
		model->profile.processes->pdata[index] = (void *)process;
	}
	return model->processes->pdata[index];
}

static inline struct model_thread *thread_find(struct model *model,
					       const struct trace_thread *thread)
{
	if (G_UNLIKELY(thread->index >= model->threads->len))
		g_array_set_size(model->threads, thread->index + 1);

	struct model_thread *state =
		&g_array_index(model->threads, struct model_thread, thread->index);

	if (model->is_blind)
		state->verdict.is_selected = true;
	else if (G_UNLIKELY(
			 state->verdict.name != thread->name ||
			 (thread->process && state->verdict.process_name != thread->process->name)))
		state->verdict = selector_judge(&model->profile.selector, thread);
	return state;
}

static inline void histogram_add(struct histogram *histogram, uint64_t value, struct weight weight)
{
	int bucket = value ? 64 - __builtin_clzll(value) : 0;

	histogram->buckets[bucket].blocks += weight.count;
	histogram->buckets[bucket].bytes += weight.bytes;
}
