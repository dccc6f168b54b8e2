#include "analyzer/heap/timeline.h"

#define FIRST_SLICE_NS (INT64_C(1) << 14)
/* Where very many cells change all the time, slices merge early, but leave this many. */
#define MIN_SLICES 32
#define MAX_CHANGES (1U << 20)

void timeline_init(struct timeline *timeline, int64_t begin_ns)
{
	*timeline = (struct timeline){.begin_ns = begin_ns, .slice_ns = FIRST_SLICE_NS};
}

void timeline_deinit(struct timeline *timeline)
{
	for (uint32_t i = 0; i < timeline->count; i++)
		g_array_unref(timeline->slices[i].changes);
	timeline->count = 0;
}

int64_t timeline_next_end_ns(const struct timeline *timeline)
{
	int64_t end_ns;

	if (__builtin_mul_overflow(timeline->slice_ns, timeline->count + 1, &end_ns) ||
	    __builtin_add_overflow(timeline->begin_ns, end_ns, &end_ns))
		return INT64_MAX;
	return end_ns;
}

/* @sums is all zeroes before and after. */
static struct timeline_slice slices_merge(struct timeline_slice pair[2], uint64_t *sums)
{
	struct timeline_slice merged = {
		.end_bytes = pair[1].end_bytes,
		.max_bytes = MAX(pair[0].max_bytes, pair[1].max_bytes),
		.resident_bytes = MAX(pair[0].resident_bytes, pair[1].resident_bytes),
		.changes = g_array_new(FALSE, FALSE, sizeof(struct timeline_change)),
	};
	g_autoptr(GArray) both = pair[0].changes;

	g_array_append_vals(both, pair[1].changes->data, pair[1].changes->len);
	g_array_unref(pair[1].changes);

	const struct timeline_change *changes = (void *)both->data;

	for (guint i = 0; i < both->len; i++)
		sums[changes[i].cell] += changes[i].bytes;
	for (guint i = 0; i < both->len; i++) {
		struct timeline_change sum = {changes[i].cell, sums[changes[i].cell]};

		if (sum.bytes)
			g_array_append_val(merged.changes, sum);
		sums[sum.cell] = 0;
	}
	return merged;
}

static bool timeline_is_full(const struct timeline *timeline)
{
	size_t changes = 0;

	if (timeline->count == TIMELINE_MAX_SLICES)
		return true;
	if (timeline->count % 2 || timeline->count < 2 * MIN_SLICES)
		return false;
	for (uint32_t i = 0; i < timeline->count; i++)
		changes += timeline->slices[i].changes->len;
	return changes > MAX_CHANGES;
}

void timeline_add(struct timeline *timeline, const struct timeline_slice *slice,
		  uint32_t cell_count)
{
	timeline->slices[timeline->count++] = *slice;
	if (!timeline_is_full(timeline))
		return;

	g_autofree uint64_t *sums = g_new0(uint64_t, cell_count + 1);

	timeline->count /= 2;
	timeline->slice_ns *= 2;
	for (uint32_t i = 0; i < timeline->count; i++)
		timeline->slices[i] = slices_merge(&timeline->slices[2 * i], sums);
}
