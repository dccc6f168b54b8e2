#include "analyzer/top/tracker.h"

#include "analyzer/trace/trace_clock.h"

#define MARKS (TRACKER_SPAN_S + 1)

/* Counts are fixed-point, as in a ledger. They may wrap, since only differences are shown. */
struct line_sums {
	uint64_t held_bytes;
	uint64_t allocations;
};

struct tracked_line {
	const struct report_frame *frame;
	/** At each of the tracker's `marks_ns`. */
	struct line_sums marks[MARKS];
};

struct tracker {
	const struct profile *profile;
	struct resolver *resolver;
	/** Of struct tracked_line. */
	GArray *lines;
	struct id_map line_places;
	/** Of uint32_t, by cell: its place in `lines`. */
	GArray *line_of_cell;
	/** A ring of times at least a second apart. The first is the trace's start. */
	int64_t marks_ns[MARKS];
	uint64_t mark_count;
};

struct tracker *tracker_create(const struct profile *profile, struct resolver *resolver)
{
	struct tracker *tracker = g_new0(struct tracker, 1);

	tracker->profile = profile;
	tracker->resolver = resolver;
	tracker->lines = g_array_new(FALSE, FALSE, sizeof(struct tracked_line));
	tracker->line_of_cell = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	return tracker;
}

void tracker_destroy(struct tracker *tracker)
{
	g_array_unref(tracker->lines);
	g_array_unref(tracker->line_of_cell);
	id_map_clear(&tracker->line_places);
	g_free(tracker);
}

static void new_cells_blame(struct tracker *tracker, const struct ledger *heap)
{
	for (guint id = tracker->line_of_cell->len; id < heap->cells->len; id++) {
		struct tracked_line fresh = {
			.frame = resolver_blame(tracker->resolver, ledger_cell(heap, id)->stack)
					 .line,
		};
		uint32_t line = id_map_intern(&tracker->line_places,
					      fresh.frame ? fresh.frame->line_id : ID_NONE,
					      tracker->lines->len);

		if (line == tracker->lines->len)
			g_array_append_val(tracker->lines, fresh);
		g_array_append_val(tracker->line_of_cell, line);
	}
}

/* Returns the figures of each line, which the caller frees. */
static struct figures *cells_sum(const struct tracker *tracker, const struct ledger *heap,
				 struct standings *standings)
{
	struct figures *sums = g_new0(struct figures, tracker->lines->len);

	for (guint id = 0; id < heap->cells->len; id++) {
		const struct cell *cell = ledger_cell(heap, id);
		uint32_t line = g_array_index(tracker->line_of_cell, uint32_t, id);
		struct stack_standing stack = {line, cell->stack, cell->unfreed_bytes,
					       weight_round(cell->unfreed_blocks),
					       weight_round(cell->allocations)};

		ledger_add_to(&sums[line], heap, id);
		g_array_append_val(standings->stacks, stack);
	}
	return sums;
}

static void line_add(struct standings *standings, const struct standing *standing)
{
	struct standing *total = &standings->total;

	if (!standing->held_blocks && !standing->gain_bytes_per_s && !standing->allocations_per_s &&
	    !standing->failed_allocations)
		return;
	g_array_append_vals(standings->lines, standing, 1);
	total->held_bytes += standing->held_bytes;
	total->held_blocks += standing->held_blocks;
	total->gain_bytes_per_s += standing->gain_bytes_per_s;
	total->allocations_per_s += standing->allocations_per_s;
	total->failed_allocations += standing->failed_allocations;
}

static void lines_rate(struct tracker *tracker, const struct figures *sums, int64_t time_ns,
		       struct standings *standings)
{
	uint64_t next = tracker->mark_count % MARKS;
	uint64_t oldest = tracker->mark_count < MARKS ? 0 : next;
	bool is_mark = time_ns - tracker->marks_ns[(next + MARKS - 1) % MARKS] >= NS_PER_S;
	/* A shorter time would make a start-up's burst look like an enormous rate. */
	double seconds = (double)MAX(time_ns - tracker->marks_ns[oldest], NS_PER_S) / NS_PER_S;

	for (guint i = 0; i < tracker->lines->len; i++) {
		struct tracked_line *line = &g_array_index(tracker->lines, struct tracked_line, i);
		const struct line_sums now = {sums[i].unfreed_bytes, sums[i].allocations};
		const struct line_sums then = line->marks[oldest];
		const struct standing standing = {
			.line = i,
			.frame = line->frame,
			.held_bytes = now.held_bytes,
			.held_blocks = weight_round(sums[i].unfreed_blocks),
			.gain_bytes_per_s =
				(int64_t)((double)(int64_t)(now.held_bytes - then.held_bytes) /
					  seconds),
			.allocations_per_s = weight_round(
				(uint64_t)((double)(now.allocations - then.allocations) / seconds)),
			.failed_allocations = sums[i].failed_allocations,
		};

		line_add(standings, &standing);
		if (is_mark)
			line->marks[next] = now;
	}
	if (is_mark)
		tracker->marks_ns[tracker->mark_count++ % MARKS] = time_ns;
}

static void processes_count(const GPtrArray *processes, struct standings *standings)
{
	for (guint i = 0; i < processes->len; i++) {
		const struct trace_process *process = processes->pdata[i];

		if (!process || !process->is_traced)
			continue;
		if (!standings->process || (standings->process->end == PROCESS_EXECED &&
					    standings->process->pid == process->pid))
			standings->process = process;
		standings->running += process->end == PROCESS_RUNNING;
		standings->sample_bytes = MAX(standings->sample_bytes, process->sample_bytes);
	}
}

struct standings *tracker_take(struct tracker *tracker, int64_t time_ns)
{
	const struct profile *profile = tracker->profile;
	const struct ledger *heap = &profile->ledgers[MEMORY_HEAP];
	struct standings *standings = standings_create(tracker->resolver);

	processes_count(profile->processes, standings);
	if (!standings->process)
		return standings;
	if (!tracker->mark_count)
		tracker->marks_ns[tracker->mark_count++] = profile->begin_ns;
	new_cells_blame(tracker, heap);

	struct figures *sums = cells_sum(tracker, heap, standings);

	lines_rate(tracker, sums, time_ns, standings);
	g_free(sums);
	standings->peak_bytes = heap->total.peak_bytes;
	standings->resident_bytes = heap->resident_bytes;
	standings->elapsed_ns = time_ns - profile->begin_ns;
	return standings;
}
