#include "analyzer/heap/ledger.h"

#include "analyzer/heap/prefetch.h"

static void slice_open(struct ledger *ledger)
{
	ledger->slice = (struct history_slice){
		.max_bytes = ledger->live_bytes,
		.resident_bytes = ledger->resident_bytes,
		.changes = g_array_new(FALSE, FALSE, sizeof(struct history_change)),
	};
	ledger->slice_end_ns = history_next_end_ns(&ledger->history);
}

static void slice_close(struct ledger *ledger)
{
	g_autoptr(GArray) touched = ledger->slice.changes;

	ledger->slice.changes = g_array_new(FALSE, FALSE, sizeof(struct history_change));
	for (guint i = 0; i < touched->len; i++) {
		const struct history_change *change =
			&g_array_index(touched, struct history_change, i);

		ledger_cell(ledger, change->cell)->change = ID_NONE;
		if (change->bytes)
			g_array_append_vals(ledger->slice.changes, change, 1);
	}
	ledger->slice.end_bytes = ledger->live_bytes;
	history_add(&ledger->history, &ledger->slice, ledger->cells->len);
	slice_open(ledger);
}

void ledger_close_slices(struct ledger *ledger)
{
	while (ledger->now_ns > ledger->slice_end_ns)
		slice_close(ledger);
}

void ledger_init(struct ledger *ledger)
{
	*ledger = (struct ledger){
		.cells = g_array_new(FALSE, FALSE, sizeof(struct cell)),
		.last_cells = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
		.processes = g_array_new(FALSE, FALSE, sizeof(struct ledger_process)),
	};
	history_init(&ledger->history, 0);
	slice_open(ledger);
}

void ledger_begin(struct ledger *ledger, int64_t time_ns)
{
	history_init(&ledger->history, time_ns);
	ledger->slice_end_ns = history_next_end_ns(&ledger->history);
	ledger->now_ns = ledger->peak_ns = time_ns;
}

void ledger_deinit(struct ledger *ledger)
{
	g_array_unref(ledger->cells);
	g_array_unref(ledger->last_cells);
	g_array_unref(ledger->processes);
	g_array_unref(ledger->slice.changes);
	history_deinit(&ledger->history);
	g_clear_pointer(&ledger->activity, activity_destroy);
	id_map_clear(&ledger->cell_ids);
	id_map_clear(&ledger->test_threads);
}

static inline struct ledger_process *process_at(const struct ledger *ledger, uint32_t index)
{
	return &g_array_index(ledger->processes, struct ledger_process, index);
}

static struct ledger_process *process_find(struct ledger *ledger,
					   const struct trace_process *process)
{
	const struct ledger_process fresh = {.first_cell = ID_NONE};

	while (ledger->processes->len <= process->index)
		g_array_append_val(ledger->processes, fresh);
	return process_at(ledger, process->index);
}

static uint32_t cell_intern(struct ledger *ledger, const struct record *record, uint32_t group,
			    uint32_t test)
{
	uint32_t owner = ledger->shares_cells ? 0 : record->thread->index;

	/* These count down from the top, where no thread's index is. */
	if (test)
		owner = ~id_map_intern(&ledger->test_threads, id_pair(owner, test),
				       ledger->test_threads.count);

	uint32_t id =
		id_map_intern(&ledger->cell_ids, id_pair(owner, record->stack), ledger->cells->len);

	if (G_LIKELY(id < ledger->cells->len))
		return id;

	struct ledger_process *process = process_find(ledger, record->process);
	struct cell cell = {
		.peak_epoch = ledger->peak_epoch,
		.thread = record->thread,
		.stack = record->stack,
		.group = group,
		.process = record->process->index,
		.test = test,
		.next_in_process = process->first_cell,
		.change = ID_NONE,
		.op_type = record->op.type,
		.is_retired = process->is_retired,
	};

	process->first_cell = id;
	g_array_append_val(ledger->cells, cell);
	if (ledger->activity)
		activity_add_cell(ledger->activity, record->thread, test);
	return id;
}

uint32_t ledger_find_test_cell(struct ledger *ledger, const struct record *record, uint32_t group,
			       uint32_t test)
{
	if (G_UNLIKELY(record->stack >= ledger->last_cells->len))
		g_array_set_size(ledger->last_cells, record->stack + 1);

	uint32_t *last = &g_array_index(ledger->last_cells, uint32_t, record->stack);

	if (!*last || ledger_cell(ledger, *last - 1)->thread != record->thread ||
	    ledger_cell(ledger, *last - 1)->test != test)
		*last = cell_intern(ledger, record, group, test) + 1;
	return *last - 1;
}

void ledger_prefetch(const struct ledger *ledger, uint32_t stack)
{
	uint32_t last = stack < ledger->last_cells->len
				? g_array_index(ledger->last_cells, uint32_t, stack)
				: 0;

	if (last)
		prefetch_two_lines(ledger_cell(ledger, last - 1));
}

static inline void cell_note_peak(const struct ledger *ledger, struct cell *cell)
{
	if (cell->peak_epoch != ledger->peak_epoch) {
		cell->peak_epoch = ledger->peak_epoch;
		cell->figures.peak_bytes = cell->is_retired ? 0 : cell->figures.unfreed_bytes;
	}
}

/* Comes before the cell's own figures change. @bytes wraps around for a release. */
static inline void total_change(struct ledger *ledger, uint32_t id, uint64_t bytes)
{
	struct cell *cell = ledger_cell(ledger, id);
	GArray *changes = ledger->slice.changes;

	cell_note_peak(ledger, cell);
	if (G_UNLIKELY(cell->is_retired))
		return;
	if (G_UNLIKELY(cell->change == ID_NONE)) {
		struct history_change change = {id, 0};

		cell->change = changes->len;
		g_array_append_val(changes, change);
	}

	struct history_change *change =
		&g_array_index(changes, struct history_change, cell->change);

	change->bytes = (int64_t)(change->bytes + bytes);
	ledger->live_bytes += bytes;
	if (G_UNLIKELY(ledger->activity))
		activity_change(ledger->activity, ledger->now_ns, id, (int64_t)bytes);
}

static inline void peak_raise(struct ledger *ledger)
{
	ledger->slice.max_bytes = MAX(ledger->slice.max_bytes, ledger->live_bytes);
	if (ledger->live_bytes > ledger->total.peak_bytes) {
		ledger->total.peak_bytes = ledger->live_bytes;
		ledger->peak_ns = ledger->now_ns;
		ledger->peak_epoch++;
	}
}

void ledger_acquire(struct ledger *ledger, uint32_t id, struct weight weight)
{
	struct cell *cell = ledger_cell(ledger, id);
	struct ledger_process *process = process_at(ledger, cell->process);

	total_change(ledger, id, weight.bytes);
	if (G_UNLIKELY(ledger->activity))
		activity_acquire(ledger->activity, ledger->now_ns, id, weight);
	cell->figures.allocations += weight.count;
	cell->figures.allocated_bytes += weight.bytes;
	cell->figures.unfreed_blocks += weight.count;
	cell->figures.unfreed_bytes += weight.bytes;
	process->live_bytes += weight.bytes;
	process->peak_bytes = MAX(process->peak_bytes, process->live_bytes);
	peak_raise(ledger);
}

void ledger_release(struct ledger *ledger, uint32_t id, struct weight weight)
{
	struct cell *cell = ledger_cell(ledger, id);

	total_change(ledger, id, -weight.bytes);
	cell->figures.frees += weight.count;
	cell->figures.unfreed_blocks -= weight.count;
	cell->figures.unfreed_bytes -= weight.bytes;
	process_at(ledger, cell->process)->live_bytes -= weight.bytes;
}

void ledger_set_resident(struct ledger *ledger, uint64_t bytes)
{
	ledger->resident_bytes = bytes;
	ledger->slice.resident_bytes = MAX(ledger->slice.resident_bytes, bytes);
}

void ledger_retire(struct ledger *ledger, const struct trace_process *traced)
{
	struct ledger_process *process = process_find(ledger, traced);

	if (process->is_retired)
		return;
	process->is_retired = true;
	for (uint32_t id = process->first_cell; id != ID_NONE;) {
		struct cell *cell = ledger_cell(ledger, id);

		if (cell->figures.unfreed_bytes)
			total_change(ledger, id, -cell->figures.unfreed_bytes);
		cell_note_peak(ledger, cell);
		cell->is_retired = true;
		id = cell->next_in_process;
	}
}

void ledger_revive(struct ledger *ledger, const struct trace_process *traced)
{
	struct ledger_process *process = process_find(ledger, traced);

	if (!process->is_retired)
		return;
	process->is_retired = false;
	for (uint32_t id = process->first_cell; id != ID_NONE;) {
		struct cell *cell = ledger_cell(ledger, id);

		cell_note_peak(ledger, cell);
		cell->is_retired = false;
		total_change(ledger, id, cell->figures.unfreed_bytes);
		id = cell->next_in_process;
	}
	peak_raise(ledger);
}

void ledger_close_process(struct ledger *ledger, const struct trace_process *process)
{
	if (process->end != PROCESS_EXECED || ledger->shares_cells)
		return;
	ledger_retire(ledger, process);
	for (uint32_t id = process_find(ledger, process)->first_cell; id != ID_NONE;) {
		struct cell *cell = ledger_cell(ledger, id);

		cell->figures.unfreed_bytes = cell->figures.unfreed_blocks = 0;
		id = cell->next_in_process;
	}
}

/* Hands what rounding drops on to the next cell, so that the sum of estimates stays unbiased. */
static void count_settle(uint64_t *count, uint64_t *carry)
{
	uint64_t sum = *count + *carry;

	*count = sum / WEIGHT_ONE;
	*carry = sum % WEIGHT_ONE;
}

void ledger_finish(struct ledger *ledger)
{
	uint64_t carries[] = {WEIGHT_ONE / 2, WEIGHT_ONE / 2, WEIGHT_ONE / 2, WEIGHT_ONE / 2};

	slice_close(ledger);
	if (ledger->activity)
		activity_finish(ledger->activity, ledger->now_ns);
	id_map_clear(&ledger->cell_ids);
	ledger->total = (struct figures){0};
	for (guint id = 0; id < ledger->cells->len; id++) {
		struct cell *cell = ledger_cell(ledger, id);

		cell_note_peak(ledger, cell);
		count_settle(&cell->figures.allocations, &carries[0]);
		count_settle(&cell->figures.frees, &carries[1]);
		count_settle(&cell->figures.unfreed_blocks, &carries[2]);
		count_settle(&cell->figures.temporary, &carries[3]);
		figures_add(&ledger->total, &cell->figures);
	}
}

uint64_t ledger_process_peak(const struct ledger *ledger, const struct trace_process *process)
{
	if (process->index >= ledger->processes->len)
		return 0;
	return process_at(ledger, process->index)->peak_bytes;
}

uint64_t ledger_process_live(const struct ledger *ledger, const struct trace_process *process)
{
	if (process->index >= ledger->processes->len)
		return 0;
	return process_at(ledger, process->index)->live_bytes;
}
