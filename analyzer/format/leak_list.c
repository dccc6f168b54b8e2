#include "analyzer/format/leak_list.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"
#include "analyzer/report/function_name.h"

#define DEFAULT_TOP 8
#define MAX_DETAILS 3
#define DETAIL_INDENT 18

/* A keeper, a line or a site in a list, with its blocks. */
struct leak_entry {
	uint32_t key;
	struct block_sum all;
	struct block_sum part;
	/** The largest of what was added to it, and its bytes. */
	const void *heaviest;
	uint64_t heaviest_bytes;
};

struct leak_entries {
	GArray *list;
	struct id_map places;
};

typedef struct leak_entries LeakEntries;

static struct leak_entries entries_make(void)
{
	return (struct leak_entries){.list = g_array_new(FALSE, FALSE, sizeof(struct leak_entry))};
}

static void entries_deinit(struct leak_entries *entries)
{
	g_array_unref(entries->list);
	id_map_clear(&entries->places);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LeakEntries, entries_deinit)

static struct leak_entry *entry_at(const struct leak_entries *entries, guint index)
{
	return &g_array_index(entries->list, struct leak_entry, index);
}

static void entries_add(struct leak_entries *entries, uint32_t key, struct block_sum all,
			struct block_sum part, const void *source)
{
	uint32_t at = id_map_intern(&entries->places, key, entries->list->len);

	if (at == entries->list->len)
		g_array_append_vals(entries->list, &(struct leak_entry){.key = key}, 1);

	struct leak_entry *entry = entry_at(entries, at);

	block_sum_add(&entry->all, all);
	block_sum_add(&entry->part, part);
	if (!entry->heaviest || all.bytes > entry->heaviest_bytes) {
		entry->heaviest = source;
		entry->heaviest_bytes = all.bytes;
	}
}

static int entry_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct leak_entry *)left)->all.bytes;
	uint64_t b = ((const struct leak_entry *)right)->all.bytes;

	return (a < b) - (a > b);
}

/* Returns how many to show. Nothing may be added after it. */
static guint entries_rank(struct leak_entries *entries, guint top)
{
	g_array_sort(entries->list, entry_compare);
	return MIN(entries->list->len, top);
}

static struct block_sum entries_sum(const struct leak_entries *entries, guint first)
{
	struct block_sum sum = {0};

	for (guint i = first; i < entries->list->len; i++)
		block_sum_add(&sum, entry_at(entries, i)->all);
	return sum;
}

static void rest_print(FILE *out, const struct leak_entries *entries, guint count, const char *noun)
{
	uint64_t bytes = entries_sum(entries, count).bytes;

	if (count < entries->list->len)
		fprintf(out, "%11s %4s  %s\n", SIZE(bytes),
			SHARE(bytes, entries_sum(entries, 0).bytes),
			COUNT_OF(entries->list->len - count, noun));
}

static void detail_rest_print(FILE *out, const struct leak_entries *lines, guint count)
{
	if (count < lines->list->len)
		fprintf(out, "%*s%10s from %s\n", DETAIL_INDENT, "",
			SIZE(entries_sum(lines, count).bytes),
			COUNT_OF(lines->list->len - count, "other line"));
}

void leak_list_print_totals(FILE *out, const struct report *report)
{
	const struct figures *total = &report_heap(report)->total;
	uint64_t classed = total->leaked_bytes + total->maybe_leaked_bytes + total->reachable_bytes;

	if (!report->leaks.has_census)
		return;
	if (total->leaked_blocks)
		fprintf(out, "%s leaked in %s", SIZE(total->leaked_bytes),
			COUNT_OF(total->leaked_blocks, "block"));
	else
		fputs(report->leaks.gaps.items->len || report->leaks.is_lenient ? "No leak found"
										: "Nothing leaked",
		      out);
	if (total->maybe_leaked_blocks)
		fprintf(out, "; %s maybe leaked", SIZE(total->maybe_leaked_bytes));
	fprintf(out, "; %s reachable", SIZE(total->reachable_bytes));
	if (classed < total->unfreed_bytes)
		fprintf(out, "; %s without a census", SIZE(total->unfreed_bytes - classed));
	fputc('\n', out);
}

/* Prints what hangs from the first blocks of @line. */
static void structure_print(FILE *out, const struct report *report, uint32_t line, guint top)
{
	const struct site_table *heap = report_heap(report);
	const GArray *parts = report->leaks.parts;
	g_auto(LeakEntries) lines = entries_make();

	for (guint i = 0; i < parts->len; i++) {
		const struct leak_part *part = &g_array_index(parts, struct leak_part, i);

		if (site_at(heap, part->first_site)->line == line && part->indirect.blocks)
			entries_add(&lines, site_at(heap, part->site)->line, part->indirect,
				    part->indirect, part);
	}

	guint count = entries_rank(&lines, top);

	for (guint i = 0; i < count; i++) {
		const struct leak_entry *entry = entry_at(&lines, i);
		g_autoptr(GString) text = g_string_new(NULL);

		text_append_line(text, line_at(heap, entry->key)->frame);
		fprintf(out, "%*s%10s of it in %s from %s\n", DETAIL_INDENT, "",
			SIZE(entry->all.bytes), COUNT_OF(entry->all.blocks, "block"), text->str);
	}
	detail_rest_print(out, &lines, count);
}

static guint details_top(const struct format_options *options)
{
	return options->top ? MAX_DETAILS : G_MAXUINT;
}

void leak_list_print_leaked(FILE *out, const struct report *report,
			    const struct format_options *options)
{
	const struct site_table *heap = report_heap(report);
	const GArray *parts = report->leaks.parts;
	uint64_t *site_bytes = g_new0(uint64_t, heap->sites->len + 1);
	g_auto(LeakEntries) lines = entries_make();

	for (guint i = 0; i < parts->len; i++) {
		const struct leak_part *part = &g_array_index(parts, struct leak_part, i);

		site_bytes[part->first_site] += part->all.bytes;
		entries_add(&lines, site_at(heap, part->first_site)->line, part->all,
			    part->indirect, part);
	}

	guint count = entries_rank(&lines, text_top(options, DEFAULT_TOP));

	if (parts->len)
		fprintf(out, "\nLEAKED: %s in %s that nothing points to any more\n",
			SIZE(heap->total.leaked_bytes),
			COUNT_OF(heap->total.leaked_blocks, "block"));
	for (guint i = 0; i < count; i++) {
		const struct leak_entry *entry = entry_at(&lines, i);
		uint64_t firsts = entry->all.blocks - entry->part.blocks;
		g_autoptr(GString) text = g_string_new(NULL);
		g_autoptr(GString) remark =
			g_string_new(COUNT_OF(firsts ?: entry->all.blocks, "block"));

		if (firsts && entry->part.blocks)
			g_string_append_printf(remark, ", holding %s more",
					       COUNT(entry->part.blocks));
		g_string_printf(text, "%11s %4s  ", SIZE(entry->all.bytes),
				SHARE(entry->all.bytes, heap->total.leaked_bytes));
		text_print_line(out, report, line_at(heap, entry->key), site_bytes, text,
				remark->str, options);
		if (firsts)
			structure_print(out, report, entry->key, details_top(options));
	}
	rest_print(out, &lines, count, "more line");
	g_free(site_bytes);
}

void leak_list_append_keeper(GString *text, const struct root_keeper *keeper)
{
	g_autofree char *name = keeper->name && keeper->kind == KEEPER_STACK
					? function_name_shorten(keeper->name)
					: g_strdup(keeper->name ?: keeper->description);

	if (keeper->name && keeper->kind != KEEPER_GLOBAL)
		g_string_append(text,
				keeper->kind == KEEPER_STACK ? "the frame of " : "thread-local ");
	printable_append(text, name);
	if (!keeper->module)
		return;
	printable_append(g_string_append(text, " ("), path_base(keeper->file ?: keeper->module));
	if (keeper->line)
		g_string_append_printf(text, ":%" PRIu32, keeper->line);
	g_string_append_c(text, ')');
}

/* Returns the class whose method allocated for @site, such as `std::vector`, or NULL. */
static char *container_name(const struct report *report, const struct site *site)
{
	const struct report_frame *through = resolver_blame(report->resolver, site->stack).through;
	const char *name = through ? through->name : NULL;
	const char *method = name ? function_name_tail(name, 1) : NULL;

	if (!name || method == name)
		return NULL;

	g_autofree char *type = g_strndup(name, method - name - strlen("::"));

	return strstr(type, "::") ? g_steal_pointer(&type) : NULL;
}

/* Without a line, a frame's place would be only its module. */
static void step_append(GString *text, const struct report_frame *frame)
{
	if (frame && frame->name && !frame->symbol.line)
		text_append_function(text, frame, 2);
	else
		text_append_place(text, frame);
}

/* Names each step by its container, or else by its line. The last may be the blocks' own container.
 */
void leak_list_append_way(GString *text, const struct report *report,
			  const struct kept_blocks *holding)
{
	const struct site_table *heap = report_heap(report);
	g_autoptr(GArray) sites = holding_way(&report->leaks, heap, holding);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	g_array_append_val(sites, holding->site);
	for (guint i = 0; i < sites->len; i++) {
		const struct site *site = site_at(heap, g_array_index(sites, uint32_t, i));
		g_autofree char *container = container_name(report, site);
		GString *step = g_string_new(NULL);

		if (container)
			printable_append(step, container);
		else if (site->line != site_at(heap, holding->site)->line)
			step_append(step, line_at(heap, site->line)->frame);
		if (step->len && g_hash_table_add(seen, g_strdup(step->str)))
			g_string_append_printf(text, "%s%s",
					       g_hash_table_size(seen) > 1 ? " > " : ", through ",
					       step->str);
		g_string_free(step, TRUE);
	}
}

static bool holding_is_programs(const struct report *report, const struct kept_blocks *holding)
{
	return !site_figures(site_at(report_heap(report), holding->site)).runtime_blocks;
}

static void keeper_print(FILE *out, const struct report *report, const struct leak_entry *keeper,
			 uint64_t total_bytes, const struct format_options *options)
{
	const struct site_table *heap = report_heap(report);
	const GArray *holdings = report->leaks.holdings;
	g_autoptr(GString) text = g_string_new(NULL);
	g_auto(LeakEntries) lines = entries_make();

	leak_list_append_keeper(text, keepers_get(report->leaks.keepers, keeper->key));
	if (keeper->part.blocks < keeper->all.blocks)
		g_string_append_printf(text, " keeps %s%s",
				       SIZE(keeper->all.bytes - keeper->part.bytes),
				       keeper->part.blocks ? ", and" : "");
	if (keeper->part.blocks)
		g_string_append_printf(text, " shares %s with other roots",
				       SIZE(keeper->part.bytes));
	fprintf(out, "%11s %4s  %s\n", SIZE(keeper->all.bytes),
		SHARE(keeper->all.bytes, total_bytes), text->str);
	for (guint i = 0; i < holdings->len; i++) {
		const struct kept_blocks *holding = &g_array_index(holdings, struct kept_blocks, i);

		if (holding->keeper == keeper->key && holding_is_programs(report, holding))
			entries_add(&lines, site_at(heap, holding->site)->line, holding->all,
				    holding->shared, holding);
	}

	guint count = entries_rank(&lines, details_top(options));

	for (guint i = 0; i < count; i++) {
		const struct leak_entry *entry = entry_at(&lines, i);

		text_append_line(g_string_truncate(text, 0), line_at(heap, entry->key)->frame);
		leak_list_append_way(text, report, entry->heaviest);
		fprintf(out, "%*s%10s in %s from %s\n", DETAIL_INDENT, "", SIZE(entry->all.bytes),
			COUNT_OF(entry->all.blocks, "block"), text->str);
	}
	detail_rest_print(out, &lines, count);
}

void leak_list_print_keepers(FILE *out, const struct report *report,
			     const struct format_options *options)
{
	const GArray *holdings = report->leaks.holdings;
	g_auto(LeakEntries) keepers = entries_make();

	for (guint i = 0; i < holdings->len; i++) {
		const struct kept_blocks *holding = &g_array_index(holdings, struct kept_blocks, i);

		if (holding_is_programs(report, holding))
			entries_add(&keepers, holding->keeper, holding->all, holding->shared,
				    holding);
	}

	guint count = entries_rank(&keepers, text_top(options, DEFAULT_TOP));
	struct block_sum total = entries_sum(&keepers, 0);

	if (count)
		fprintf(out, "\nKEPT BY: %s in %s that the program can still reach\n",
			SIZE(total.bytes), COUNT_OF(total.blocks, "block"));
	for (guint i = 0; i < count; i++)
		keeper_print(out, report, entry_at(&keepers, i), total.bytes, options);
	rest_print(out, &keepers, count, "more root");
}

static bool census_would_tell(const struct report *report)
{
	const struct figures *total = &report_heap(report)->total;

	return !report->leaks.is_wanted && total->unfreed_blocks > total->runtime_blocks;
}

bool leak_list_has_notes(const struct report *report)
{
	return report_heap(report)->total.runtime_blocks || census_would_tell(report);
}

void leak_list_print_notes(FILE *out, const struct report *report)
{
	const struct figures *total = &report_heap(report)->total;

	if (total->runtime_blocks)
		fprintf(out,
			"note: the runtimes keep %s in %s for themselves; `--by unfreed` lists "
			"that too\n",
			SIZE(total->runtime_bytes), COUNT_OF(total->runtime_blocks, "block"));
	if (census_would_tell(report))
		fputs("note: `ustack record --leaks` tells which unfreed blocks are leaked, and "
		      "what "
		      "keeps the rest\n",
		      out);
}
