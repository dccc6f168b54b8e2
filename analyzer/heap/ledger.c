#include "analyzer/heap/ledger.h"

#define LAST_CELLS_AHEAD 256

G_STATIC_ASSERT(WIRE_OP_COUNT <= 1 << 5);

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

static void process_deinit(void *item)
{
	struct ledger_process *process = item;

	g_array_unref(process->cells);
	id_map_clear(&process->cell_ids);
}

void ledger_init(struct ledger *ledger)
{
	*ledger = (struct ledger){
		.cells = g_array_new(FALSE, FALSE, sizeof(struct cell)),
		.owners = g_array_new(FALSE, FALSE, sizeof(struct cell_owner)),
		.rare_figures = g_ptr_array_new_with_free_func(g_free),
		.last_cells = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
		.processes = g_array_new(FALSE, FALSE, sizeof(struct ledger_process)),
	};
	g_array_set_clear_func(ledger->processes, process_deinit);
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
	g_array_unref(ledger->owners);
	g_ptr_array_unref(ledger->rare_figures);
	g_array_unref(ledger->last_cells);
	g_array_unref(ledger->processes);
	g_array_unref(ledger->slice.changes);
	history_deinit(&ledger->history);
	g_clear_pointer(&ledger->activity, activity_destroy);
	id_map_clear(&ledger->owner_ids);
	id_map_clear(&ledger->test_users);
}

struct figures *ledger_rare_figures(const struct ledger *ledger, uint32_t cell)
{
	GPtrArray *rare = ledger->rare_figures;

	if (cell >= rare->len)
		g_ptr_array_set_size(rare, cell + 1);
	if (!rare->pdata[cell])
		rare->pdata[cell] = g_new0(struct figures, 1);
	return rare->pdata[cell];
}

void ledger_add_to(struct figures *sum, const struct ledger *ledger, uint32_t cell)
{
	cell_add_to(sum, ledger_cell(ledger, cell));
	if (ledger_has_rare_figures(ledger, cell))
		figures_add(sum, ledger->rare_figures->pdata[cell]);
}

struct figures ledger_figures(const struct ledger *ledger, uint32_t cell)
{
	struct figures figures = {0};

	ledger_add_to(&figures, ledger, cell);
	return figures;
}

static struct ledger_process *process_find(struct ledger *ledger,
					   const struct trace_process *process)
{
	while (ledger->processes->len <= process->index) {
		struct ledger_process fresh = {.cells =
						       g_array_new(FALSE, FALSE, sizeof(uint32_t))};

		g_array_append_val(ledger->processes, fresh);
	}
	return ledger_process_at(ledger, process->index);
}

static uint32_t user_of(struct ledger *ledger, uint32_t thread, uint32_t test)
{
	/* These count down from the top, where no thread's index is. */
	return test ? ~id_map_intern(&ledger->test_users, id_pair(thread, test),
				     ledger->test_users.count)
		    : thread;
}

static uint32_t cell_create(struct ledger *ledger, const struct record *record, uint32_t group,
			    uint32_t test)
{
	uint32_t id = ledger->cells->len;
	uint32_t user = user_of(ledger, record->thread->index, test);
	struct cell_owner owner = {record->thread, record->process->index, test, group};
	struct cell cell = {
		.peak_epoch = ledger->peak_epoch,
		.change = ID_NONE,
		.owner = id_map_intern(&ledger->owner_ids, id_pair(user, group),
				       ledger->owners->len),
		.stack = record->stack,
		.op_type = record->op.type,
	};

	if (cell.owner == ledger->owners->len)
		g_array_append_val(ledger->owners, owner);
	g_array_append_val(ledger->cells, cell);
	g_array_append_val(process_find(ledger, record->process)->cells, id);
	if (ledger->activity)
		activity_add_cell(ledger->activity, record->thread, test);
	return id;
}

/* Returns the listed cell of @owner and @stack, or else lists @fresh as that cell. */
static uint32_t cell_list(struct ledger *ledger, const struct cell_owner *owner, uint32_t stack,
			  uint32_t fresh)
{
	bool is_shared = ledger->shares_cells;
	uint32_t user = user_of(ledger, is_shared ? 0 : owner->thread->index, owner->test);

	return id_map_intern(&ledger_process_at(ledger, is_shared ? 0 : owner->process)->cell_ids,
			     id_pair(user, stack), fresh);
}

/* For a stack whose last cell, @other, is of another thread or test. */
static uint32_t cell_find_beside(struct ledger *ledger, uint32_t other, const struct record *record,
				 uint32_t group, uint32_t test)
{
	const struct cell_owner owner = {record->thread, record->process->index, test, group};

	if (G_UNLIKELY(!ledger_cell(ledger, other)->is_listed) &&
	    !ledger_process_of(ledger, other)->is_closed) {
		cell_list(ledger, ledger_owner(ledger, other), record->stack, other);
		ledger_cell(ledger, other)->is_listed = true;
	}
	process_find(ledger, record->process);

	uint32_t id = cell_list(ledger, &owner, record->stack, ledger->cells->len);

	if (G_UNLIKELY(id == ledger->cells->len)) {
		cell_create(ledger, record, group, test);
		ledger_cell(ledger, id)->is_listed = true;
	}
	return id;
}

uint32_t ledger_find_cell_slowly(struct ledger *ledger, const struct record *record, uint32_t group,
				 uint32_t test)
{
	if (G_UNLIKELY(record->stack >= ledger->last_cells->len))
		g_array_set_size(ledger->last_cells, record->stack + LAST_CELLS_AHEAD);

	uint32_t *last = &g_array_index(ledger->last_cells, uint32_t, record->stack);

	if (G_UNLIKELY(!*last))
		*last = cell_create(ledger, record, group, test) + 1;
	else if (ledger_owner(ledger, *last - 1)->thread != record->thread ||
		 ledger_owner(ledger, *last - 1)->test != test)
		*last = cell_find_beside(ledger, *last - 1, record, group, test) + 1;
	return *last - 1;
}

void ledger_list_change(struct ledger *ledger, uint32_t id)
{
	struct history_change change = {id, 0};

	ledger_cell(ledger, id)->change = ledger->slice.changes->len;
	g_array_append_val(ledger->slice.changes, change);
}

/* Right after a new peak no cell has noted it, so all that matters is that their epoch is older. */
void ledger_restart_epochs(struct ledger *ledger)
{
	for (guint id = 0; id < ledger->cells->len; id++)
		ledger_cell(ledger, id)->peak_epoch = 0;
	ledger->peak_epoch = 1;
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
	for (guint i = process->cells->len; i--;) {
		uint32_t id = g_array_index(process->cells, uint32_t, i);
		struct cell *cell = ledger_cell(ledger, id);

		if (cell->unfreed_bytes)
			ledger_change_total(ledger, process, id, -cell->unfreed_bytes);
		cell_note_peak(ledger, process, cell);
	}
	process->is_retired = true;
}

void ledger_revive(struct ledger *ledger, const struct trace_process *traced)
{
	struct ledger_process *process = process_find(ledger, traced);

	if (!process->is_retired)
		return;
	for (guint i = 0; i < process->cells->len; i++)
		cell_note_peak(ledger, process,
			       ledger_cell(ledger, g_array_index(process->cells, uint32_t, i)));
	process->is_retired = false;
	for (guint i = process->cells->len; i--;) {
		uint32_t id = g_array_index(process->cells, uint32_t, i);

		ledger_change_total(ledger, process, id, ledger_cell(ledger, id)->unfreed_bytes);
	}
	ledger_raise_peak(ledger);
}

static inline uint64_t frees_get(const struct ledger *ledger, uint32_t id)
{
	const struct cell *cell = ledger_cell(ledger, id);

	return cell->allocations - cell->unfreed_blocks +
	       (ledger_has_rare_figures(ledger, id) ? ledger_rare_figures(ledger, id)->frees : 0);
}

/* A cell counts as freed all that is not unfreed. Where that is wrong, a rare figure corrects it.
 */
static void frees_set(struct ledger *ledger, uint32_t id, uint64_t frees)
{
	const struct cell *cell = ledger_cell(ledger, id);
	uint64_t correction = frees - (cell->allocations - cell->unfreed_blocks);

	if (correction || ledger_has_rare_figures(ledger, id))
		ledger_rare_figures(ledger, id)->frees = correction;
}

void ledger_close_process(struct ledger *ledger, const struct trace_process *traced)
{
	if (ledger->shares_cells)
		return;

	struct ledger_process *process = process_find(ledger, traced);
	const GArray *cells = process->cells;

	process->is_closed = true;
	id_map_clear(&process->cell_ids);
	if (traced->end != PROCESS_EXECED)
		return;
	ledger_retire(ledger, traced);
	for (guint i = 0; i < cells->len; i++) {
		uint32_t id = g_array_index(cells, uint32_t, i);
		struct cell *cell = ledger_cell(ledger, id);
		uint64_t frees = frees_get(ledger, id);

		cell->unfreed_bytes = cell->unfreed_blocks = 0;
		frees_set(ledger, id, frees);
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
	g_free(g_array_steal(ledger->last_cells, NULL));
	for (guint i = 0; i < ledger->processes->len; i++) {
		g_free(g_array_steal(ledger_process_at(ledger, i)->cells, NULL));
		id_map_clear(&ledger_process_at(ledger, i)->cell_ids);
	}
	ledger->total = (struct figures){0};
	for (guint id = 0; id < ledger->cells->len; id++) {
		struct cell *cell = ledger_cell(ledger, id);
		uint64_t frees = frees_get(ledger, id);

		cell_note_peak(ledger, ledger_process_of(ledger, id), cell);
		count_settle(&cell->allocations, &carries[0]);
		count_settle(&frees, &carries[1]);
		count_settle(&cell->unfreed_blocks, &carries[2]);
		count_settle(&cell->temporary, &carries[3]);
		frees_set(ledger, id, frees);
		ledger_add_to(&ledger->total, ledger, id);
	}
}

uint64_t ledger_process_peak(const struct ledger *ledger, const struct trace_process *process)
{
	if (process->index >= ledger->processes->len)
		return 0;
	return ledger_process_at(ledger, process->index)->peak_bytes;
}

uint64_t ledger_process_live(const struct ledger *ledger, const struct trace_process *process)
{
	if (process->index >= ledger->processes->len)
		return 0;
	return ledger_process_at(ledger, process->index)->live_bytes;
}
