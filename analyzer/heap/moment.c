#include "analyzer/heap/moment.h"

static void live_note(struct ledger *ledger, const struct trace_process *ended, bool at_end)
{
	/* What rounding drops is handed on, so that the sum of estimates stays unbiased. */
	uint64_t count = WEIGHT_ONE / 2;

	for (guint id = 0; id < ledger->cells->len; id++) {
		const struct cell *cell = ledger_cell(ledger, id);
		bool is_held = at_end || !(ledger_cell_is_retired(ledger, id) ||
					   ledger_owner(ledger, id)->thread->process == ended);
		uint64_t bytes = is_held ? cell->unfreed_bytes : 0;

		count = count % WEIGHT_ONE + (is_held ? cell->unfreed_blocks : 0);
		if (count < WEIGHT_ONE && !bytes && !ledger_has_rare_figures(ledger, id))
			continue;
		ledger_rare_figures(ledger, id)->live_blocks = count / WEIGHT_ONE;
		ledger_rare_figures(ledger, id)->live_bytes = bytes;
	}
}

void moment_note(struct profile *profile, const struct trace_process *ended, bool at_end)
{
	const struct ledger *heap = &profile->ledgers[MEMORY_HEAP];

	for (guint id = 0; profile->moments_passed && id < heap->cells->len; id++) {
		struct figures figures = ledger_figures(heap, id);
		struct weight held = {figures.live_blocks, figures.live_bytes};

		g_array_append_val(profile->earlier_holdings, held);
	}
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		live_note(&profile->ledgers[kind], ended, at_end);
	profile->moments_passed++;
}
