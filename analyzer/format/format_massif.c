/* The output of Valgrind's Massif, as ms_print and massif-visualizer read it. */
#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/base/printable.h"
#include "analyzer/format/footprint.h"
#include "analyzer/format/format.h"
#include "analyzer/format/frame_label.h"
#include "analyzer/format/text.h"

#define NS_PER_MS 1000000
#define DETAILED_EVERY 10
/* As in Massif, callers that hold less than a hundredth are summed up in one line. */
#define THRESHOLD_DIVISOR 100
/* ms_print recurses, and Perl warns at 100 levels. Massif itself stops at 30. */
#define MAX_DEPTH 90

struct massif {
	FILE *out;
	const struct report *report;
	guint snapshot_count;
};

/* A site on its way outwards through the tree of callers. */
struct site_climber {
	struct frame_cursor cursor;
	const struct report_frame *frame;
	uint64_t bytes;
};

/* The climbers that came to one frame. */
struct branch {
	struct site_climber *climbers;
	guint count;
	uint64_t bytes;
	int depth;
};

static uint32_t climber_key(const struct site_climber *climber)
{
	return climber->frame ? climber->frame->id : ID_NONE;
}

static int climber_compare(const void *left, const void *right)
{
	uint32_t a = climber_key(left);
	uint32_t b = climber_key(right);

	return (a > b) - (a < b);
}

static int branch_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct branch *)left)->bytes;
	uint64_t b = ((const struct branch *)right)->bytes;

	return (a > b) - (a < b);
}

/* Returns the callers of @branch, the smallest first. */
static GArray *branch_split(const struct branch *branch)
{
	GArray *callers = g_array_new(FALSE, FALSE, sizeof(struct branch));
	struct site_climber *climbers = branch->climbers;

	if (!branch->count || branch->depth == MAX_DEPTH)
		return callers;
	for (guint i = 0; i < branch->count; i++)
		climbers[i].frame = frame_cursor_next(&climbers[i].cursor);
	qsort(climbers, branch->count, sizeof(*climbers), climber_compare);
	/* Stacks end here. Only if others go on do they need a line, to make the sums agree. */
	if (!climbers[0].frame && branch->depth)
		return callers;
	for (guint i = 0; i < branch->count;) {
		struct branch caller = {&climbers[i], 0, 0, branch->depth + 1};

		for (; i < branch->count && !climber_compare(caller.climbers, &climbers[i]); i++) {
			caller.count++;
			caller.bytes += climbers[i].bytes;
		}
		g_array_append_val(callers, caller);
	}
	g_array_sort(callers, branch_compare);
	return callers;
}

/* ms_print takes a number sign for the start of a comment. */
static void line_print(FILE *out, GString *text)
{
	fprintf(out, "%s\n", g_strdelimit(text->str, "#", '_'));
}

static void branch_describe(GString *text, const struct branch *branch)
{
	if (!branch->depth) {
		g_string_append(text,
				"(heap allocation functions) malloc/new/new[], --alloc-fns, etc.");
		return;
	}

	const struct report_frame *frame = branch->climbers[0].frame;

	if (!frame) {
		g_string_append(text, "0x0: ???");
		return;
	}
	g_string_append_printf(text, "0x%" PRIX64 ": ", frame->symbol.address);
	frame_label_append(text, frame);
	if (!frame->name)
		return;
	g_string_append(text, frame->symbol.file && frame->symbol.line ? " (" : " (in ");
	text_append_place(text, frame);
	g_string_append_c(text, ')');
}

/* Sums up the @callers below @threshold. The sum has no climbers, and its count is of places. */
static struct branch small_callers_sum(const GArray *callers, uint64_t threshold)
{
	struct branch sum = {0};

	for (; sum.count < callers->len; sum.count++) {
		const struct branch *caller = &g_array_index(callers, struct branch, sum.count);

		if (caller->bytes >= threshold)
			break;
		sum.bytes += caller->bytes;
		sum.depth = caller->depth;
	}
	return sum;
}

/* Prints @branch's own line, and pushes its callers on @pending. */
static void branch_print(FILE *out, struct branch branch, uint64_t threshold, GArray *pending)
{
	g_autoptr(GString) text = g_string_new(NULL);

	branch_describe(text, &branch);

	g_autoptr(GArray) callers = branch_split(&branch);
	struct branch small = small_callers_sum(callers, threshold);

	g_array_remove_range(callers, 0, small.count);
	if (small.count)
		g_array_prepend_val(callers, small);
	fprintf(out, "%*sn%u: %" PRIu64 " ", branch.depth, "", callers->len, branch.bytes);
	line_print(out, text);
	g_array_append_vals(pending, callers->data, callers->len);
}

/* @held is by site, and adds up to @total. */
static void tree_print(const struct massif *massif, const uint64_t *held, uint64_t total)
{
	const struct site_table *heap = report_heap(massif->report);
	g_autofree struct site_climber *climbers = g_new(struct site_climber, heap->sites->len + 1);
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct branch));
	struct branch branch = {.climbers = climbers, .bytes = total};

	for (guint i = 0; i < heap->sites->len; i++)
		if (held[i])
			climbers[branch.count++] = (struct site_climber){
				frame_cursor_at(massif->report->resolver, site_at(heap, i)->stack),
				NULL, held[i]};
	g_array_append_val(pending, branch);
	while (pending->len) {
		branch = g_array_index(pending, struct branch, pending->len - 1);
		g_array_set_size(pending, pending->len - 1);
		if (branch.climbers)
			branch_print(massif->out, branch, total / THRESHOLD_DIVISOR, pending);
		else
			fprintf(massif->out,
				"%*sn0: %" PRIu64
				" in %u place%s below massif's threshold (1.00%%)\n",
				branch.depth, "", branch.bytes, branch.count,
				branch.count == 1 ? "," : "s, all");
	}
}

static void snapshot_print(struct massif *massif, uint64_t time_ns, uint64_t bytes,
			   const char *tree)
{
	fprintf(massif->out,
		"#-----------\nsnapshot=%u\n#-----------\ntime=%" PRIu64 "\nmem_heap_B=%" PRIu64
		"\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=%s\n",
		massif->snapshot_count++, time_ns / NS_PER_MS, bytes, tree);
}

static void peak_print(struct massif *massif, uint64_t time_ns)
{
	const struct site_table *heap = report_heap(massif->report);
	uint64_t *held = g_new0(uint64_t, heap->sites->len + 1);

	for (guint i = 0; i < heap->sites->len; i++)
		held[i] = site_figures(site_at(heap, i)).peak_bytes;
	snapshot_print(massif, time_ns, heap->total.peak_bytes, "peak");
	tree_print(massif, held, heap->total.peak_bytes);
	g_free(held);
}

static void header_print(FILE *out, const struct report *report)
{
	g_autoptr(GString) command = g_string_new("cmd: ");

	fprintf(out, "desc: ustack%s%s\n",
		report->sample_bytes ? "; sampled: all figures are estimates" : "",
		report->complete ? "" : "; incomplete: operations may be missing");
	printable_append(command, report->facts->command ?: "(unknown)");
	line_print(out, command);
	fputs("time_unit: ms\n", out);
}

static void massif_write(const struct report *report,
			 G_GNUC_UNUSED const struct format_options *options, FILE *out)
{
	const struct site_table *heap = report_heap(report);
	const struct history *history = &heap->ledger->history;
	uint64_t *held = g_new0(uint64_t, heap->sites->len + 1);
	uint64_t peak_ns = (uint64_t)heap->ledger->peak_ns - (uint64_t)report->profile->begin_ns;
	struct massif massif = {out, report, 0};
	bool has_peak = false;

	header_print(out, report);
	snapshot_print(&massif, 0, 0, "empty");
	for (uint32_t i = 0; i < history->count; i++) {
		const struct history_slice *slice = &history->slices[i];
		uint64_t time_ns = slice_end_ns(report->profile, history, i);
		bool is_detailed = (history->count - 1 - i) % DETAILED_EVERY == 0;

		if (!has_peak && peak_ns <= time_ns) {
			peak_print(&massif, peak_ns);
			has_peak = true;
		}
		for (guint j = 0; j < slice->changes->len; j++) {
			const struct history_change *change =
				&g_array_index(slice->changes, struct history_change, j);

			held[heap->site_of_cell[change->cell]] += change->bytes;
		}
		snapshot_print(&massif, time_ns, slice->end_bytes,
			       is_detailed ? "detailed" : "empty");
		if (is_detailed)
			tree_print(&massif, held, slice->end_bytes);
	}
	g_free(held);
}

const struct format format_massif = {.name = "massif", .write = massif_write};
