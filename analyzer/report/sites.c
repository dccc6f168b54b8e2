#include "analyzer/report/sites.h"

/* Finds the stacks that resolve to the same frames. */
struct merger {
	struct resolver *resolver;
	/** By stack: the first stack seen that equals it, or 0. */
	uint32_t *canonical;
	struct id_map by_parent_and_frame;
	GArray *pending;
};

static uint32_t merger_canonical(struct merger *merger, uint32_t stack)
{
	GArray *pending = merger->pending;

	/* The table has each stack once, so only twin locations can make two of them equal. */
	if (!merger->resolver->has_twins)
		return stack;
	for (; stack_has_frames(stack) && !merger->canonical[stack];
	     stack = stack_table_parent(merger->resolver->stacks, stack))
		g_array_append_val(pending, stack);

	uint32_t canonical = stack_has_frames(stack) ? merger->canonical[stack] : stack;

	for (guint i = pending->len; i--;) {
		stack = g_array_index(pending, uint32_t, i);

		uint64_t key = id_pair(canonical, resolver_leaf(merger->resolver, stack)->id);

		canonical = id_map_intern(&merger->by_parent_and_frame, key, stack);
		merger->canonical[stack] = canonical;
	}
	g_array_set_size(pending, 0);
	return canonical;
}

static bool unfreed_is_certain(const struct trace_process *process)
{
	return !process->may_lack_operations && process->end != PROCESS_UNFINISHED;
}

/* Returns the site's figures, to be changed. */
static struct figures *site_sum(struct site *site)
{
	if (!site->has_sum) {
		struct figures figures = site_figures(site);

		site->sum = g_memdup2(&figures, sizeof(figures));
		site->has_sum = true;
	}
	return site->sum;
}

static void sites_merge(struct site_table *table, struct resolver *resolver, bool is_complete)
{
	uint32_t stack_count = MAX(stack_table_count(resolver->stacks), WIRE_FIRST_STACK);
	uint32_t *canonical = g_new0(uint32_t, stack_count);
	uint32_t *site_plus_one = g_new0(uint32_t, stack_count);
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct merger merger = {resolver, canonical, {0}, pending};

	for (guint id = 0; id < table->ledger->cells->len; id++)
		resolver_resolve(resolver, ledger_cell(table->ledger, id)->stack);
	for (guint id = 0; id < table->ledger->cells->len; id++) {
		const struct cell *cell = ledger_cell(table->ledger, id);
		const struct cell_owner *owner = ledger_owner(table->ledger, id);
		uint32_t stack = merger_canonical(&merger, cell->stack);

		if (site_plus_one[stack]) {
			ledger_add_to(site_sum(site_at(table, site_plus_one[stack] - 1)),
				      table->ledger, id);
		} else {
			struct site fresh = {
				.only_cell = cell,
				.stack = stack,
				.group = owner->group,
				.op_type = cell->op_type,
				.is_truncated = stack_table_stop(resolver->stacks, stack) !=
						WIRE_STOP_WHOLE,
			};

			if (ledger_has_rare_figures(table->ledger, id))
				figures_add(site_sum(&fresh),
					    ledger_rare_figures(table->ledger, id));
			site_plus_one[stack] = g_array_append_val(table->sites, fresh)->len;
		}
		table->site_of_cell[id] = site_plus_one[stack] - 1;
		if (cell->unfreed_blocks &&
		    !(is_complete && unfreed_is_certain(owner->thread->process)))
			site_at(table, table->site_of_cell[id])->is_unfreed_uncertain = true;
	}
	id_map_clear(&merger.by_parent_and_frame);
	g_free(canonical);
	g_free(site_plus_one);
}

static void site_suppress(struct site_table *table, struct site *site)
{
	struct figures *figures = site_sum(site);

	site->is_suppressed = true;
	site->is_unfreed_uncertain = false;
	table->suppressed_bytes += figures->unfreed_bytes;
	table->suppressed_blocks += figures->unfreed_blocks;
	figures_drop_unfreed(figures);
}

static void lines_collect(struct site_table *table, struct resolver *resolver)
{
	struct id_map by_line_id = {0};

	for (guint id = 0; id < table->sites->len; id++) {
		struct site *site = site_at(table, id);
		struct blame blame = resolver_blame(resolver, site->stack);
		struct line fresh = {.frame = blame.line, .first_site = ID_NONE};

		if (blame.thin_wrapper &&
		    !g_ptr_array_find(table->thin_wrappers, blame.thin_wrapper->name, NULL))
			g_ptr_array_add(table->thin_wrappers, (void *)blame.thin_wrapper->name);
		site->line =
			id_map_intern(&by_line_id, fresh.frame ? fresh.frame->line_id : ID_NONE,
				      table->lines->len);
		if (site->line == table->lines->len)
			g_array_append_val(table->lines, fresh);

		struct line *line = line_at(table, site->line);

		site->next_in_line = line->first_site;
		line->first_site = id;
		line->site_count++;
		site_add_to(&line->figures, site);
	}
	for (guint id = 0; id < table->lines->len; id++)
		figures_add(&table->total, &line_at(table, id)->figures);
	id_map_clear(&by_line_id);
}

void site_table_init(struct site_table *table, const struct ledger *ledger,
		     struct resolver *resolver, const struct suppressions *suppressions,
		     bool is_complete)
{
	*table = (struct site_table){
		.ledger = ledger,
		.sites = g_array_sized_new(FALSE, FALSE, sizeof(struct site), ledger->cells->len),
		.lines = g_array_new(FALSE, FALSE, sizeof(struct line)),
		.site_of_cell = g_new(uint32_t, ledger->cells->len),
		.thin_wrappers = g_ptr_array_new(),
	};
	if (!ledger->cells->len)
		return;
	sites_merge(table, resolver, is_complete);
	for (guint id = 0; suppressions && id < table->sites->len; id++) {
		struct site *site = site_at(table, id);

		if (site_figures(site).unfreed_blocks &&
		    suppressions_match(suppressions, resolver, site->stack))
			site_suppress(table, site);
	}
	lines_collect(table, resolver);
}

void site_table_deinit(struct site_table *table)
{
	for (guint id = 0; id < table->sites->len; id++)
		if (site_at(table, id)->has_sum)
			g_free(site_at(table, id)->sum);
	g_array_unref(table->sites);
	g_array_unref(table->lines);
	g_free(table->site_of_cell);
	g_ptr_array_unref(table->thin_wrappers);
}

struct figures site_table_cell_figures(const struct site_table *table, uint32_t cell)
{
	struct figures figures = ledger_figures(table->ledger, cell);

	if (site_at(table, table->site_of_cell[cell])->is_suppressed)
		figures_drop_unfreed(&figures);
	return figures;
}

void site_table_add_cell_to(struct figures *sum, const struct site_table *table, uint32_t cell)
{
	if (!table->suppressed_blocks ||
	    !site_at(table, table->site_of_cell[cell])->is_suppressed) {
		ledger_add_to(sum, table->ledger, cell);
		return;
	}

	struct figures figures = site_table_cell_figures(table, cell);

	figures_add(sum, &figures);
}
