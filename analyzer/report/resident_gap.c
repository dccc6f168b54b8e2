#include "analyzer/report/resident_gap.h"

#include "analyzer/report/moments.h"

/* Code, stacks and the allocator's own records stay below this in an ordinary program. */
#define LEAST_GAP_BYTES (UINT64_C(32) << 20)
/* A program that frees nearly all that it has this shortly before its exit is only tidying up. */
#define TIDYING_NS 250000000
#define TIDY_SHARE 100

static uint64_t gap_bytes(const struct resident_parts *parts)
{
	return parts->total_bytes - parts->heap_live_bytes;
}

/* Whether the heap held half of @bytes shortly before @time_ns. */
static bool heap_was_large(const struct history *history, int64_t time_ns, uint64_t bytes)
{
	for (uint32_t i = 0; i < history->count; i++) {
		uint64_t end_ns = (uint64_t)history->slice_ns * (i + 1);

		if (end_ns + TIDYING_NS >= (uint64_t)time_ns - (uint64_t)history->begin_ns &&
		    history->slices[i].max_bytes >= bytes / 2)
			return true;
	}
	return false;
}

static bool gap_is_large(const struct report *report, const struct report_process *entry)
{
	const struct resident_parts *parts = &entry->resident;

	if (gap_bytes(parts) < MAX(LEAST_GAP_BYTES, parts->heap_live_bytes))
		return false;
	if (report_has_moment(report) || entry->process->end != PROCESS_EXITED ||
	    parts->heap_live_bytes >= parts->total_bytes / TIDY_SHARE)
		return true;
	return !heap_was_large(&report_heap(report)->ledger->history, entry->end_ns,
			       parts->heap_free_bytes ?: parts->total_bytes) ||
	       parts->mapped_bytes >= gap_bytes(parts) / 2;
}

const struct report_process *resident_gap_find(const struct report *report)
{
	const struct report_process *widest = NULL;

	for (guint i = 0; i < report->processes->len; i++) {
		const struct report_process *entry =
			&g_array_index(report->processes, struct report_process, i);

		if ((!widest || gap_bytes(&entry->resident) > gap_bytes(&widest->resident)) &&
		    gap_is_large(report, entry))
			widest = entry;
	}
	return widest;
}

static uint64_t largest_part_bytes(const struct resident_parts *parts)
{
	uint64_t rest_bytes = parts->other_bytes - parts->overhead_bytes;

	return MAX(MAX(parts->heap_free_bytes, parts->mapped_bytes),
		   MAX(parts->overhead_bytes, rest_bytes));
}

bool resident_gap_is_free_heap(const struct resident_parts *parts)
{
	return parts->heap_free_bytes == largest_part_bytes(parts);
}

const char *resident_remedy(const struct report *report, const struct report_process *entry)
{
	const struct resident_parts *parts = &entry->resident;
	uint64_t largest_bytes = largest_part_bytes(parts);

	if (resident_gap_is_free_heap(parts) &&
	    entry->figures.pinned_bytes >= parts->heap_free_bytes / 2)
		return "The heap is fragmented: long-lived blocks lie among freed ones. Allocate "
		       "those\n"
		       "under PINNED before the short-lived ones, or from a pool of their own. "
		       "With\n"
		       "glibc, calling malloc_trim(0) after a burst returns the whole free pages.";
	if (resident_gap_is_free_heap(parts))
		return "The allocator keeps freed memory for later. With glibc, call "
		       "malloc_trim(0)\n"
		       "after a burst, or set MALLOC_ARENA_MAX=2 if there are many threads. For\n"
		       "jemalloc, set MALLOC_CONF=background_thread:true.";
	if (parts->mapped_bytes == largest_bytes)
		return report->memory[MEMORY_RESERVED].total.peak_bytes
			       ? "The program maps this memory by itself: see the lines under "
				 "MAPPED\n"
				 "and RESERVED."
			       : "The program maps this memory by itself: see the lines under "
				 "MAPPED.";
	if (parts->overhead_bytes == largest_bytes)
		return "The blocks are so small that their headers and padding outweigh them. "
		       "Keep\n"
		       "the most numerous ones in arrays or a pool: `--by allocations` lists them.";
	if (entry->process->has_earlier_blocks)
		return "The process had memory before the recording began, or inherited it, and "
		       "the\n"
		       "trace does not show those blocks. Look at what grows, or record from its "
		       "start.";
	return "Neither the heap nor the program's mappings explain it. Look to static arrays,\n"
	       "thread stacks, memory from brk or raw system calls, and the tracer's own\n"
	       "tables, which grow with the number of distinct stacks.";
}
