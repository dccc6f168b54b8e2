#include "analyzer/format/footprint.h"

const char *memory_kind_name(enum memory_kind kind)
{
	static const char *const names[MEMORY_KIND_COUNT] = {
		[MEMORY_HEAP] = "heap",         [MEMORY_POOLS] = "pools",
		[MEMORY_FILES] = "files",       [MEMORY_ANONYMOUS] = "anonymous",
		[MEMORY_RESERVED] = "reserved",
	};

	return names[kind];
}

uint64_t slice_end_ns(const struct profile *profile, const struct history *history, uint32_t index)
{
	return MIN((uint64_t)history->slice_ns * (index + 1),
		   (uint64_t)profile->end_ns - (uint64_t)profile->begin_ns);
}

/* Slices merge in pairs, so those of one history fit evenly into those of a coarser one. */
static const struct history *history_coarsest(const struct profile *profile)
{
	const struct history *coarsest = &profile->ledgers[MEMORY_HEAP].history;

	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		if (profile->ledgers[kind].history.slice_ns > coarsest->slice_ns)
			coarsest = &profile->ledgers[kind].history;
	return coarsest;
}

GArray *footprint_collect(const struct profile *profile, guint limit)
{
	const struct history *axis = history_coarsest(profile);
	guint count = MIN(limit, axis->count);
	GArray *points =
		g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct footprint)), count);

	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
		const struct history *history = &profile->ledgers[kind].history;

		for (uint32_t i = 0; i < history->count; i++) {
			const struct history_slice *slice = &history->slices[i];
			uint32_t at =
				MIN(i / (axis->slice_ns / history->slice_ns), axis->count - 1);
			struct footprint *point =
				&g_array_index(points, struct footprint, at * count / axis->count);

			point->time_ns = slice_end_ns(profile, axis, at);
			point->resident_bytes = MAX(point->resident_bytes, slice->resident_bytes);
			point->bytes[kind] = MAX(point->bytes[kind], slice->max_bytes);
		}
	}
	return points;
}

void footprint_write_json(struct json_writer *json, const struct profile *profile)
{
	g_autoptr(GArray) points = footprint_collect(profile, HISTORY_MAX_SLICES);

	json_open(json, "timeline", '[');
	for (guint i = 0; i < points->len; i++) {
		const struct footprint *point = &g_array_index(points, struct footprint, i);

		json_open(json, NULL, '{');
		json_number(json, "time_ns", point->time_ns);
		if (point->resident_bytes)
			json_number(json, "resident_bytes", point->resident_bytes);
		else
			json_string(json, "resident_bytes", NULL);
		for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
			char key[32];

			g_snprintf(key, sizeof(key), "%s_bytes", memory_kind_name(kind));
			json_number(json, key, point->bytes[kind]);
		}
		json_close(json, '}');
	}
	json_close(json, ']');
}
