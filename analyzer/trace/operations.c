#include "analyzer/trace/operations.h"

/*
 * A process that is traced in several forms at once counts in the first to show an operation. The
 * provider has the better stacks, so LTTng's wrapper counts only where the provider is not there.
 */
static bool form_counts(struct trace_state *state, struct process *process, enum event_form form)
{
	enum event_form known = process->tally.form;

	if (G_LIKELY(known == form))
		return true;
	if (form == FORM_LIBC_WRAPPER ? known || process->life.is_announced
				      : known > FORM_LIBC_WRAPPER)
		return false;
	process->tally.form = form;
	process->shown.is_traced = true;
	if (form != FORM_PACKED)
		timeline_release(state->timeline, process, TIME_MAX_NS);
	else if (!process->queue.watermark.is_holding && process->life.end == PROCESS_RUNNING)
		timeline_expect(state->timeline, process, state->now_ns);
	return true;
}

static void sequence_check(struct process *process, struct thread *thread, uint64_t sequence)
{
	bool is_known = thread->has_batches || (process->life.is_announced &&
						!process->life.is_late && !process->spare_threads);

	/* A new thread with a reused id starts again, and version 1 has no other sign of it. */
	if (sequence < thread->next_sequence)
		thread->next_sequence = 0;
	if (is_known)
		process->tally.missing_batches += MIN(sequence - thread->next_sequence, UINT32_MAX);
	thread->has_batches = true;
	thread->next_sequence = sequence + 1;
}

void operations_take_batch(struct trace_state *state, struct thread *thread, uint64_t sequence,
			   const struct batch_bytes *batch)
{
	struct process *process = process_of(thread->shown.process);

	if (!form_counts(state, process, FORM_PACKED))
		return;
	process->tally.seen[FORM_PACKED]++;
	thread->heard_ns = state->now_ns;
	sequence_check(process, thread, sequence);
	if (batch->count)
		timeline_add_batch(state->timeline, thread, batch, state->now_ns);
}

void operations_take_damaged_batch(struct trace_state *state, struct process *process)
{
	if (!form_counts(state, process, FORM_PACKED))
		return;
	process->tally.seen[FORM_PACKED]++;
	process->tally.damaged_events++;
}

void operations_take_watermark(struct trace_state *state, struct process *process, int64_t time_ns)
{
	struct process_tally *tally = &process->tally;

	if (process->life.end != PROCESS_RUNNING || (tally->form && tally->form != FORM_PACKED))
		return;
	time_ns = MIN(time_ns, state->now_ns);
	tally->known_until_ns = MAX(tally->known_until_ns, time_ns);
	/* In a session that starts late, batches come before their process is announced. */
	if (process->life.is_announced ||
	    state->now_ns - process->first_ns > TIMELINE_MAX_DEFINITION_WAIT_NS)
		timeline_mark(state->timeline, process, time_ns);
}

void operations_take_call(struct trace_state *state, struct thread *thread, enum event_form form,
			  struct wire_op op, struct record *record)
{
	struct process *process = process_of(thread->shown.process);
	bool was_wrapper = process->tally.form == FORM_LIBC_WRAPPER;

	process->tally.seen[form]++;
	if (!form_counts(state, process, form))
		return;
	/* LTTng's wrapper records whatever a failed call left in the caller's pointer. */
	if (op.type == WIRE_OP_POSIX_MEMALIGN && op.other)
		op.ptr = 0;
	if (form == FORM_LIBC_WRAPPER)
		thread->wrapper_ptr = op.ptr;
	else if (was_wrapper && thread->wrapper_ptr == op.ptr)
		return;
	record->kind = RECORD_OP;
	record->op = op;
	if (thread->replayed_tid)
		record->thread = &process_thread(process, thread->replayed_tid)->shown;
}
