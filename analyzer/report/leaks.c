#include "analyzer/report/leaks.h"

#include <string.h>

#include "analyzer/base/spelling.h"
#include "analyzer/base/text_file.h"
#include "analyzer/report/runtime_blocks.h"
#include "analyzer/trace/census_schedule.h"

#define MAX_NAMED_PROCESSES 3

static void gaps_adopt(struct leaks *leaks, const struct warning_list *faults)
{
	for (guint i = 0; i < faults->items->len; i++)
		warning_list_add(&leaks->gaps, warning_list_at(faults, i)->kind,
				 "a census cannot be used: %s",
				 warning_list_at(faults, i)->message);
}

/* Returns why no census of the trace can be trusted, or NULL. */
static const char *trace_objection(const struct profile *profile, const struct reader *reader)
{
	/* These say nothing against a process that the trace follows as far as its census. */
	static const char *const harmless[] = {"ended-early", "unfinished-process",
					       "untraced-program", NULL};
	const struct warning_list *gaps = reader_gaps(reader);
	bool is_whole = !profile->missed_frees && !reader_facts(reader)->lost_events;

	for (guint i = 0; i < profile->processes->len; i++) {
		const struct trace_process *process = profile->processes->pdata[i];

		if (process && process->sample_bytes)
			return "the trace is sampled, so most blocks are unknown\n"
			       "Record with --leaks and without --sample.";
	}
	for (guint i = 0; i < gaps->items->len; i++)
		is_whole &= g_strv_contains(harmless, warning_list_at(gaps, i)->kind);
	return is_whole ? NULL
			: "the trace is incomplete, and a block whose free is missing would look "
			  "leaked\nThe other warnings say what is missing.";
}

static enum census_outcome outcome_of(const struct leaks *leaks, guint index)
{
	const GByteArray *outcomes = leaks->findings->outcomes;

	return index < outcomes->len ? outcomes->data[index] : CENSUS_ABSENT;
}

static char *absence_explain(const struct trace_process *process)
{
	if (process->census && process->census->census)
		return g_strdup(process->census->is_followed
					? "its census cannot be read"
					: "the trace does not follow it as far as its census");
	switch (process->end) {
	case PROCESS_SIGNALLED:
		return g_strdup_printf("SIG%s ended it\nA census is taken when a process exits, or "
				       "when --duration ends the recording.",
				       sigabbrev_np(process->end_status) ?: "RT");
	case PROCESS_VANISHED:
		return g_strdup("it was killed, or left by an exit that bypasses libc");
	default:
		return g_strdup(
			"it could not reach `ustack record`, or could not be read\nIt may be "
			"in a sandbox or from a recording without --leaks, or `ustack record` has "
			"warned of the cause.");
	}
}

static void absences_explain(struct leaks *leaks, const struct profile *profile,
			     const bool *has_unfreed)
{
	guint count = 0;

	for (guint i = 0; i < profile->processes->len; i++) {
		const struct trace_process *process = profile->processes->pdata[i];

		/* A death test's child is meant to die. */
		if (!has_unfreed[i] || leaks->is_counted[i] ||
		    tests_have_started(profile->tests, process) || ++count > MAX_NAMED_PROCESSES)
			continue;

		g_autofree char *cause = absence_explain(process);

		warning_list_add(&leaks->gaps, "no-census", "%s (pid %d) has no census: %s",
				 process->name, process->pid, cause);
	}
	if (count > MAX_NAMED_PROCESSES)
		warning_list_add(&leaks->gaps, "no-census", "there is no census of %s",
				 COUNT_OF(count - MAX_NAMED_PROCESSES, "more process"));
}

static void processes_admit(struct leaks *leaks, const struct profile *profile,
			    struct warning_list *notes)
{
	for (guint i = 0; i < profile->processes->len; i++) {
		const struct trace_process *process = profile->processes->pdata[i];

		leaks->is_counted[i] = outcome_of(leaks, i) && process->census->is_followed;
		leaks->has_census |= leaks->is_counted[i];
		leaks->is_lenient |=
			leaks->is_counted[i] && outcome_of(leaks, i) >= CENSUS_COUNTED_LENIENTLY;
		if (leaks->is_counted[i] && outcome_of(leaks, i) == CENSUS_COUNTED_IN_DOUBT)
			warning_list_add(
				&leaks->gaps, "unseen-frees",
				"%s (pid %d) holds a pointer to `free` from before the "
				"recording, so a block that nothing points to may have been "
				"freed, and is only maybe leaked\nRecord it from its start to "
				"tell the two apart.",
				process->name, process->pid);
	}
	if (leaks->is_lenient)
		warning_list_add(notes, "lenient-census",
				 "some leaks may be hidden: a process has blocks that the trace "
				 "does not show, "
				 "such as those from before the recording, so its free memory "
				 "counts as a root");
}

static const struct block_group *group_at(const struct leaks *leaks, guint index)
{
	return &g_array_index(leaks->findings->groups, struct block_group, index);
}

static void group_charge(const struct block_group *group, struct figures *figures)
{
	if (group->class == CLASS_REACHABLE)
		return;
	figures->reachable_blocks -= group->all.blocks;
	figures->reachable_bytes -= group->all.bytes;
	if (group->class == CLASS_MAYBE_LEAKED) {
		figures->maybe_leaked_blocks += group->all.blocks;
		figures->maybe_leaked_bytes += group->all.bytes;
		return;
	}
	figures->leaked_blocks += group->all.blocks;
	figures->leaked_bytes += group->all.bytes;
	figures->indirect_blocks += group->part.blocks;
	figures->indirect_bytes += group->part.bytes;
}

/* What a process allocated after its census is not known to be lost, and so counts as reachable. */
static void cells_classify(const struct leaks *leaks, const struct ledger *heap,
			   struct resolver *resolver, bool *has_unfreed)
{
	for (guint id = 0; id < heap->cells->len; id++) {
		const struct cell *cell = ledger_cell(heap, id);
		uint32_t process = ledger_owner(heap, id)->process;

		if (!cell->unfreed_blocks && !cell->unfreed_bytes)
			continue;
		has_unfreed[process] = true;
		if (stack_is_runtimes_own(resolver, cell->stack)) {
			ledger_rare_figures(heap, id)->runtime_blocks = cell->unfreed_blocks;
			ledger_rare_figures(heap, id)->runtime_bytes = cell->unfreed_bytes;
		}
		if (leaks->is_counted[process]) {
			ledger_rare_figures(heap, id)->reachable_blocks = cell->unfreed_blocks;
			ledger_rare_figures(heap, id)->reachable_bytes = cell->unfreed_bytes;
		}
	}
	for (guint i = 0; i < leaks->findings->groups->len; i++) {
		const struct block_group *group = group_at(leaks, i);

		if (leaks->is_counted[ledger_owner(heap, group->cell)->process])
			group_charge(group, ledger_rare_figures(heap, group->cell));
	}
}

void leaks_init(struct leaks *leaks, const struct profile *profile, const struct reader *reader,
		struct resolver *resolver, struct keepers *keepers, struct warning_list *notes)
{
	const struct census_schedule *schedule = reader_censuses(reader);
	const char *objection = trace_objection(profile, reader);
	bool *has_unfreed = g_new0(bool, profile->processes->len + 1);

	*leaks = (struct leaks){
		.is_wanted = schedule->is_wanted,
		.holdings = g_array_new(FALSE, FALSE, sizeof(struct kept_blocks)),
		.parts = g_array_new(FALSE, FALSE, sizeof(struct leak_part)),
		.keepers = keepers,
		.findings = &profile->leaks,
		.is_counted = g_new0(bool, profile->processes->len + 1),
	};
	warning_list_init(&leaks->gaps);
	if (!objection)
		processes_admit(leaks, profile, notes);
	cells_classify(leaks, &profile->ledgers[MEMORY_HEAP], resolver, has_unfreed);
	if (!leaks->is_wanted) {
		warning_list_add(
			&leaks->gaps, "no-census",
			"the trace has no census, so nothing tells which blocks are leaked\n"
			"Record with --leaks.");
	} else if (objection) {
		warning_list_add(&leaks->gaps, "no-census", "leaks cannot be told: %s", objection);
	} else {
		gaps_adopt(leaks, &schedule->faults);
		gaps_adopt(leaks, &profile->leaks.faults);
		absences_explain(leaks, profile, has_unfreed);
	}
	g_free(has_unfreed);
	leaks->is_enough = !leaks->gaps.items->len &&
			   !warning_list_has(reader_gaps(reader), "untraced-program");
}

static void holding_add(struct leaks *leaks, struct id_map *places, uint32_t site,
			const struct block_group *group)
{
	struct kept_blocks fresh = {
		.site = site,
		.keeper = keeper_way_at(leaks->findings, group->origin)->keeper,
		.way = group->origin,
	};
	uint32_t at = id_map_intern(places, id_pair(site, fresh.keeper), leaks->holdings->len);

	if (at == leaks->holdings->len)
		g_array_append_val(leaks->holdings, fresh);

	struct kept_blocks *holding = &g_array_index(leaks->holdings, struct kept_blocks, at);

	block_sum_add(&holding->all, group->all);
	block_sum_add(&holding->shared, group->part);
	if (group->all.bytes > holding->way_bytes) {
		holding->way = group->origin;
		holding->way_bytes = group->all.bytes;
	}
}

static void part_add(struct leaks *leaks, struct id_map *places, struct leak_part fresh,
		     const struct block_group *group)
{
	uint32_t at =
		id_map_intern(places, id_pair(fresh.first_site, fresh.site), leaks->parts->len);

	if (at == leaks->parts->len)
		g_array_append_val(leaks->parts, fresh);
	block_sum_add(&g_array_index(leaks->parts, struct leak_part, at).all, group->all);
	block_sum_add(&g_array_index(leaks->parts, struct leak_part, at).indirect, group->part);
}

static int holding_compare(const void *left, const void *right)
{
	const struct kept_blocks *a = left;
	const struct kept_blocks *b = right;

	if (a->site != b->site)
		return a->site < b->site ? -1 : 1;
	return (a->all.bytes < b->all.bytes) - (a->all.bytes > b->all.bytes);
}

void leaks_group(struct leaks *leaks, const struct site_table *heap)
{
	struct id_map holding_places = {0};
	struct id_map part_places = {0};

	for (guint i = 0; i < leaks->findings->groups->len; i++) {
		const struct block_group *group = group_at(leaks, i);
		uint32_t site = heap->site_of_cell[group->cell];

		if (!leaks->is_counted[ledger_owner(heap->ledger, group->cell)->process] ||
		    site_at(heap, site)->is_suppressed)
			continue;
		if (group->class == CLASS_REACHABLE)
			holding_add(leaks, &holding_places, site, group);
		else if (group->class == CLASS_LEAKED)
			part_add(
				leaks, &part_places,
				(struct leak_part){heap->site_of_cell[group->origin], .site = site},
				group);
	}
	g_array_sort(leaks->holdings, holding_compare);
	id_map_clear(&holding_places);
	id_map_clear(&part_places);
}

void leaks_deinit(struct leaks *leaks)
{
	warning_list_deinit(&leaks->gaps);
	g_array_unref(leaks->holdings);
	g_array_unref(leaks->parts);
	g_free(leaks->is_counted);
}

const struct kept_blocks *leaks_of_site(const struct leaks *leaks, uint32_t site, guint *count)
{
	const struct kept_blocks *holdings =
		(const struct kept_blocks *)(void *)leaks->holdings->data;
	guint first = 0;

	for (guint end = leaks->holdings->len; first < end;) {
		guint middle = first + (end - first) / 2;

		if (holdings[middle].site < site)
			first = middle + 1;
		else
			end = middle;
	}
	for (*count = 0;
	     first + *count < leaks->holdings->len && holdings[first + *count].site == site;)
		++*count;
	return *count ? &holdings[first] : NULL;
}

GArray *holding_way(const struct leaks *leaks, const struct site_table *heap,
		    const struct kept_blocks *holding)
{
	GArray *sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	for (const struct keeper_way *step = keeper_way_at(leaks->findings, holding->way);
	     step->length; step = keeper_way_at(leaks->findings, step->parent))
		g_array_prepend_val(sites, heap->site_of_cell[step->cell]);
	return sites;
}

bool leaks_require(const struct leaks *leaks, GError **error)
{
	return leaks->has_census ||
	       text_refuse(error, "%s",
			   leaks->gaps.items->len ? warning_list_at(&leaks->gaps, 0)->message
						  : "the trace has no census");
}
