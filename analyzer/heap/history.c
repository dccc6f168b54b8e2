#include "analyzer/heap/history.h"

#define FIRST_SLICE_NS (INT64_C(1) << 14)
/* Where very many cells change all the time, slices merge early, but leave this many. */
#define MIN_SLICES 32
#define MAX_CHANGES (1U << 20)

void history_init(struct history *history, int64_t begin_ns)
{
	*history = (struct history){.begin_ns = begin_ns, .slice_ns = FIRST_SLICE_NS};
}

void history_deinit(struct history *history)
{
	for (uint32_t i = 0; i < history->count; i++)
		g_array_unref(history->slices[i].changes);
	history->count = 0;
}

int64_t history_next_end_ns(const struct history *history)
{
	int64_t end_ns;

	if (__builtin_mul_overflow(history->slice_ns, history->count + 1, &end_ns) ||
	    __builtin_add_overflow(history->begin_ns, end_ns, &end_ns))
		return INT64_MAX;
	return end_ns;
}

/* @sums is all zeroes before and after. */
static struct history_slice slices_merge(struct history_slice pair[2], uint64_t *sums)
{
	struct history_slice merged = {
		.end_bytes = pair[1].end_bytes,
		.max_bytes = MAX(pair[0].max_bytes, pair[1].max_bytes),
		.resident_bytes = MAX(pair[0].resident_bytes, pair[1].resident_bytes),
		.changes = g_array_new(FALSE, FALSE, sizeof(struct history_change)),
	};
	g_autoptr(GArray) both = pair[0].changes;

	g_array_append_vals(both, pair[1].changes->data, pair[1].changes->len);
	g_array_unref(pair[1].changes);

	const struct history_change *changes = (void *)both->data;

	for (guint i = 0; i < both->len; i++)
		sums[changes[i].cell] += changes[i].bytes;
	for (guint i = 0; i < both->len; i++) {
		struct history_change sum = {changes[i].cell, sums[changes[i].cell]};

		if (sum.bytes)
			g_array_append_val(merged.changes, sum);
		sums[sum.cell] = 0;
	}
	return merged;
}

static bool history_is_full(const struct history *history)
{
	size_t changes = 0;

	if (history->count == HISTORY_MAX_SLICES)
		return true;
	if (history->count % 2 || history->count < 2 * MIN_SLICES)
		return false;
	for (uint32_t i = 0; i < history->count; i++)
		changes += history->slices[i].changes->len;
	return changes > MAX_CHANGES;
}

void history_add(struct history *history, const struct history_slice *slice, uint32_t cell_count)
{
	history->slices[history->count++] = *slice;
	if (!history_is_full(history))
		return;

	uint64_t *sums = g_new0(uint64_t, cell_count + 1);

	history->count /= 2;
	history->slice_ns *= 2;
	for (uint32_t i = 0; i < history->count; i++)
		history->slices[i] = slices_merge(&history->slices[2 * i], sums);
	g_free(sums);
}
