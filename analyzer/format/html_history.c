#include "analyzer/format/html_history.h"

#include <string.h>

#include "analyzer/format/footprint.h"

#define MAX_BANDS 8

typedef uint32_t (*cell_owner)(const struct site_table *table, uint32_t cell);

/* Replays a history, with its cells summed by their owners. */
struct replay {
	const struct site_table *table;
	cell_owner owner;
	uint32_t owner_count;
	uint64_t *held;
};

static uint32_t owner_line(const struct site_table *table, uint32_t cell)
{
	return site_at(table, table->site_of_cell[cell])->line;
}

static uint32_t owner_process(const struct site_table *table, uint32_t cell)
{
	return ledger_cell(table->ledger, cell)->process;
}

static uint32_t owner_thread(const struct site_table *table, uint32_t cell)
{
	return ledger_cell(table->ledger, cell)->thread->index;
}

static void replay_slice(const struct replay *replay, uint32_t slice)
{
	const GArray *changes = replay->table->ledger->history.slices[slice].changes;

	if (!slice)
		memset(replay->held, 0, replay->owner_count * sizeof(*replay->held));
	for (guint i = 0; i < changes->len; i++) {
		const struct history_change *change =
			&g_array_index(changes, struct history_change, i);

		replay->held[replay->owner(replay->table, change->cell)] += change->bytes;
	}
}

/* Picks those that fill the most of the graph, the largest first. Returns how many. */
static guint owners_pick(const struct replay *replay, uint32_t picked[MAX_BANDS])
{
	double *areas = g_new0(double, replay->owner_count);
	guint count = 0;

	for (uint32_t slice = 0; slice < replay->table->ledger->history.count; slice++) {
		replay_slice(replay, slice);
		for (uint32_t i = 0; i < replay->owner_count; i++)
			areas[i] += (double)replay->held[i];
	}
	while (count < MAX_BANDS) {
		uint32_t best = 0;

		for (uint32_t i = 0; i < replay->owner_count; i++)
			best = areas[i] > areas[best] ? i : best;
		if (areas[best] == 0)
			break;
		areas[best] = 0;
		picked[count++] = best;
	}
	g_free(areas);
	return count;
}

static void bands_write(struct json_writer *json, const char *key, const struct site_table *table,
			cell_owner owner)
{
	struct replay replay = {table, owner, 1, NULL};
	uint32_t picked[MAX_BANDS];

	for (guint cell = 0; cell < table->ledger->cells->len; cell++)
		replay.owner_count = MAX(replay.owner_count, owner(table, cell) + 1);
	replay.held = g_new(uint64_t, replay.owner_count);

	guint count = owners_pick(&replay, picked);

	json_open(json, key, '{');
	json_open(json, "owners", '[');
	for (guint i = 0; i < count; i++)
		json_number(json, NULL, picked[i]);
	json_close(json, ']');
	json_open(json, "bytes", '[');
	for (uint32_t slice = 0; slice < table->ledger->history.count; slice++) {
		replay_slice(&replay, slice);
		for (guint i = 0; i < count; i++)
			json_number(json, NULL, replay.held[picked[i]]);
	}
	json_close(json, ']');
	json_close(json, '}');
	g_free(replay.held);
}

void html_history_write(struct json_writer *json, const struct report *report,
			const struct site_table *table)
{
	const struct history *history = &table->ledger->history;

	json_open(json, "history", '{');
	json_open(json, "slices", '[');
	for (uint32_t i = 0; i < history->count; i++) {
		json_open(json, NULL, '{');
		json_number(json, "timeNs", slice_end_ns(report->profile, history, i));
		json_number(json, "bytes", history->slices[i].end_bytes);
		json_number(json, "maxBytes", history->slices[i].max_bytes);
		json_close(json, '}');
	}
	json_close(json, ']');
	bands_write(json, "line", table, owner_line);
	bands_write(json, "process", table, owner_process);
	bands_write(json, "thread", table, owner_thread);
	json_close(json, '}');
}
