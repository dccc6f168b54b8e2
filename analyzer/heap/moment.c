#include "analyzer/heap/moment.h"

static void live_note(struct ledger *ledger, const struct trace_process *ended, bool at_end)
{
	/* What rounding drops is handed on, so that the sum of estimates stays unbiased. */
	uint64_t count = WEIGHT_ONE / 2;

	for (guint id = 0; id < ledger->cells->len; id++) {
		struct cell *cell = ledger_cell(ledger, id);
		bool is_held = at_end || !(cell->is_retired || cell->thread->process == ended);

		count = count % WEIGHT_ONE + (is_held ? cell->figures.unfreed_blocks : 0);
		cell->figures.live_blocks = count / WEIGHT_ONE;
		cell->figures.live_bytes = is_held ? cell->figures.unfreed_bytes : 0;
	}
}

void moment_note(struct profile *profile, const struct trace_process *ended, bool at_end)
{
	const struct ledger *heap = &profile->ledgers[MEMORY_HEAP];

	for (guint id = 0; profile->moments_passed && id < heap->cells->len; id++) {
		const struct figures *figures = &ledger_cell(heap, id)->figures;
		struct weight held = {figures->live_blocks, figures->live_bytes};

		g_array_append_val(profile->earlier_holdings, held);
	}
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		live_note(&profile->ledgers[kind], ended, at_end);
	profile->moments_passed++;
}
