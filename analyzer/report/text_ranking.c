/* The text report's ranked lists: lines, and under each its callers or its whole stacks. */
#include <string.h>

#include "analyzer/report/growth.h"
#include "analyzer/report/text.h"
#include "analyzer/trace/printable.h"

#define DEFAULT_TOP 5
#define MAX_BRANCHES 3
#define MAX_CALLER_DEPTH 24
/* The width of the columns before an entry's line. */
#define ENTRY_INDENT 18

/* Something in a list, by its place in an array, and its value. */
struct ranked {
	uint32_t index;
	uint64_t value;
};

struct ranking {
	FILE *out;
	struct resolver *resolver;
	const struct site_table *table;
	enum measure measure;
	const struct format_options *options;
};

static int ranked_compare(const void *left, const void *right)
{
	const struct ranked *a = left;
	const struct ranked *b = right;

	return (a->value < b->value) - (a->value > b->value);
}

static struct ranked *ranked_at(const GArray *list, guint at)
{
	return &g_array_index(list, struct ranked, at);
}

static void ranked_add(GArray *list, uint32_t index, uint64_t value)
{
	struct ranked entry = {index, value};

	if (value)
		g_array_append_val(list, entry);
}

static uint64_t ranked_sum(const GArray *list, guint first)
{
	uint64_t sum = 0;

	for (guint i = first; i < list->len; i++)
		sum += ranked_at(list, i)->value;
	return sum;
}

static GArray *sites_rank(const struct ranking *ranking, const struct line *line)
{
	GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct ranked));

	for (uint32_t id = line->first_site; id != ID_NONE;) {
		const struct site *site = site_at(ranking->table, id);

		ranked_add(sites, id, measure_of(&site->figures, ranking->measure));
		id = site->next_in_line;
	}
	g_array_sort(sites, ranked_compare);
	return sites;
}

static struct blame site_blame(const struct ranking *ranking, uint32_t site)
{
	return resolver_blame(ranking->resolver, site_at(ranking->table, site)->stack);
}

/* A line's site, at some depth among its callers. */
struct climber {
	struct blame blame;
	uint64_t value;
	const struct report_frame *caller;
};

/* Recursion, and a library's nameless insides, would crowd out the callers that tell. */
static void climber_step(struct climber *climber)
{
	const struct report_frame *callee = climber->caller ?: climber->blame.line;

	do
		climber->caller = blame_next_caller(&climber->blame);
	while (climber->caller && (climber->caller->line_id == callee->line_id ||
				   (!climber->caller->name && climber->caller->rank != RANK_OWN)));
}

/* Steps every climber, and returns their callers, each by its heaviest climber, heaviest first. */
static GArray *callers_rank(GArray *climbers)
{
	GArray *callers = g_array_new(FALSE, FALSE, sizeof(struct ranked));
	struct id_index places = {0};

	for (guint i = 0; i < climbers->len; i++) {
		struct climber *climber = &g_array_index(climbers, struct climber, i);

		climber_step(climber);

		uint32_t at = id_index_intern(&places,
					      climber->caller ? climber->caller->line_id : ID_NONE,
					      callers->len);

		if (at == callers->len)
			ranked_add(callers, i, climber->value);
		else
			ranked_at(callers, at)->value += climber->value;
	}
	id_index_clear(&places);
	g_array_sort(callers, ranked_compare);
	return callers;
}

static GArray *climbers_through(const GArray *climbers, const struct report_frame *caller)
{
	GArray *chosen = g_array_new(FALSE, FALSE, sizeof(struct climber));

	for (guint i = 0; caller && i < climbers->len; i++) {
		const struct climber *climber = &g_array_index(climbers, struct climber, i);

		if (climber->caller && climber->caller->line_id == caller->line_id)
			g_array_append_vals(chosen, climber, 1);
	}
	return chosen;
}

static const struct report_frame *caller_at(const GArray *climbers, const GArray *callers, guint at)
{
	return g_array_index(climbers, struct climber, ranked_at(callers, at)->index).caller;
}

/* Returns false if it does not fit. Recursion is left out: @shown has the lines so far. */
static bool chain_append(GString *text, GPtrArray *shown, const struct report_frame *caller)
{
	void *line = GUINT_TO_POINTER(caller->line_id);
	size_t length = text->len;

	if (g_ptr_array_find(shown, line, NULL))
		return true;
	g_string_append(text, " <- ");
	text_append_caller(text, caller);
	g_ptr_array_add(shown, line);
	if (shown->len == 1 || text->len <= TEXT_WIDTH - strlen(" <- ..."))
		return true;
	g_string_truncate(text, length);
	return false;
}

/* Appends the callers that all of @climbers share. Returns those where they part, or NULL. */
static GArray *chain_follow(GString *text, GPtrArray *shown, GArray *climbers, bool *is_cut)
{
	for (int depth = 0; climbers->len; depth++) {
		g_autoptr(GArray) callers = callers_rank(climbers);
		const struct report_frame *caller = caller_at(climbers, callers, 0);

		if (callers->len > 1)
			return g_steal_pointer(&callers);
		if (!caller)
			break;
		if (!*is_cut && !chain_append(text, shown, caller))
			*is_cut = true;
		if (depth == MAX_CALLER_DEPTH) {
			*is_cut = true;
			break;
		}
	}
	return NULL;
}

static void branch_print(const struct ranking *ranking, const GArray *climbers,
			 const GArray *callers, guint at)
{
	const struct report_frame *caller = caller_at(climbers, callers, at);
	g_autoptr(GArray) branch = climbers_through(climbers, caller);
	g_autoptr(GPtrArray) shown = g_ptr_array_new();
	g_autoptr(GString) text = g_string_new(NULL);
	bool is_cut = false;

	g_string_printf(text, "%*s%10s", ENTRY_INDENT, "",
			measure_spell(ranking->measure, ranked_at(callers, at)->value).text);
	if (caller)
		chain_append(text, shown, caller);
	else
		g_string_append(text, " with no further caller");

	g_autoptr(GArray) further = chain_follow(text, shown, branch, &is_cut);

	fprintf(ranking->out, "%s%s\n", text->str, is_cut || further ? " <- ..." : "");
}

static void rest_print(const struct ranking *ranking, const GArray *list, guint shown,
		       const char *noun)
{
	if (list->len > shown)
		fprintf(ranking->out, "%*s%10s from %s\n", ENTRY_INDENT, "",
			measure_spell(ranking->measure, ranked_sum(list, shown)).text,
			COUNT_OF(list->len - shown, noun));
}

/* Prints the callers that all of a line's sites share, and then splits them where they part. */
static void callers_print(const struct ranking *ranking, const GArray *sites)
{
	g_autoptr(GArray) climbers = g_array_new(FALSE, FALSE, sizeof(struct climber));
	g_autoptr(GPtrArray) shown = g_ptr_array_new();
	g_autoptr(GString) text = g_string_new(NULL);
	bool is_cut = false;

	for (guint i = 0; i < sites->len; i++) {
		struct climber climber = {site_blame(ranking, ranked_at(sites, i)->index),
					  ranked_at(sites, i)->value, NULL};

		g_array_append_val(climbers, climber);
	}
	g_string_printf(text, "%*s", ENTRY_INDENT + 1, "");

	g_autoptr(GArray) callers = chain_follow(text, shown, climbers, &is_cut);

	if (shown->len)
		fprintf(ranking->out, "%s%s\n", text->str, is_cut ? " <- ..." : "");
	if (!callers)
		return;

	guint count = callers->len > MAX_BRANCHES + 1 ? MAX_BRANCHES : callers->len;

	for (guint at = 0; at < count; at++)
		branch_print(ranking, climbers, callers, at);
	rest_print(ranking, callers, count, "other caller");
}

static void stacks_print(const struct ranking *ranking, const GArray *sites)
{
	guint count = ranking->options->top ? MIN(sites->len, MAX_BRANCHES) : sites->len;

	for (guint i = 0; i < count; i++) {
		if (sites->len > 1)
			fprintf(ranking->out, "%*s%10s from\n", ENTRY_INDENT, "",
				measure_spell(ranking->measure, ranked_at(sites, i)->value).text);
		text_print_stack(ranking->out, ranking->resolver,
				 site_at(ranking->table, ranked_at(sites, i)->index)->stack,
				 ENTRY_INDENT);
	}
	rest_print(ranking, sites, count, "other stack");
}

/* Prints @line after the columns in @text, and @remark after it. */
static void entry_print(const struct ranking *ranking, const struct line *line, GString *text,
			const char *remark)
{
	g_autoptr(GArray) sites = sites_rank(ranking, line);
	uint32_t heaviest = sites->len ? ranked_at(sites, 0)->index : line->first_site;
	struct blame blame = site_blame(ranking, heaviest);

	text_append_line(text, line->frame);
	g_string_append(text, "  via ");
	text_append_through(text, &blame, site_at(ranking->table, heaviest)->op_type);
	fprintf(ranking->out, "%s%s%s%s\n", text->str, *remark ? "  (" : "", remark,
		*remark ? ")" : "");
	if (line->frame && ranking->options->stacks)
		stacks_print(ranking, sites);
	else if (line->frame)
		callers_print(ranking, sites);
}

static char *remark_make(const struct ranking *ranking, const struct figures *figures)
{
	switch (ranking->measure) {
	case MEASURE_UNFREED:
		return g_strdup(COUNT_OF(figures->unfreed_blocks, "block"));
	case MEASURE_ALLOCATIONS:
		return g_strdup(SIZE(figures->allocated_bytes));
	case MEASURE_BYTES:
		return g_strdup(COUNT_OF(figures->allocations, "allocation"));
	case MEASURE_TEMPORARY:
		return g_strdup_printf("%s of its allocations",
				       SHARE(figures->temporary, figures->allocations));
	default:
		return g_strdup("");
	}
}

void text_print_ranking(FILE *out, const struct report *report, const struct site_table *table,
			enum measure measure, const struct format_options *options)
{
	const struct ranking ranking = {out, report->resolver, table, measure, options};
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct ranked));
	uint64_t total = measure_of(&table->total, measure);

	for (guint i = 0; i < table->lines->len; i++)
		ranked_add(lines, i, measure_of(&line_at(table, i)->figures, measure));
	g_array_sort(lines, ranked_compare);

	guint count = MIN(lines->len, text_top(options, DEFAULT_TOP));

	for (guint i = 0; i < count; i++) {
		const struct ranked *entry = ranked_at(lines, i);
		const struct line *line = line_at(table, entry->index);
		g_autofree char *remark = remark_make(&ranking, &line->figures);
		g_autoptr(GString) text = g_string_new(NULL);

		g_string_printf(text, "%11s %4s  ", measure_spell(measure, entry->value).text,
				SHARE(entry->value, total));
		entry_print(&ranking, line, text, remark);
	}
	if (count < lines->len)
		fprintf(out, "%11s %4s  %s\n",
			measure_spell(measure, ranked_sum(lines, count)).text,
			SHARE(ranked_sum(lines, count), total),
			COUNT_OF(lines->len - count, "more line"));
}

void text_print_growth(FILE *out, const struct report *report, const struct format_options *options)
{
	const struct site_table *heap = report_heap(report);
	const struct ranking ranking = {out, report->resolver, heap, MEASURE_PEAK, options};
	g_autoptr(GArray) found = growth_find(heap);
	guint count = MIN(found->len, text_top(options, DEFAULT_TOP));
	uint64_t rest = 0;

	if (found->len)
		fputs("\nGROWTH: lines that held more and more as the program ran\n", out);
	for (guint i = 0; i < found->len; i++) {
		const struct growth *growth = &g_array_index(found, struct growth, i);

		if (i >= count) {
			rest += growth->bytes_per_second;
			continue;
		}

		g_autofree char *remark = g_strdup_printf("from %s to %s", SIZE(growth->from_bytes),
							  SIZE(growth->to_bytes));
		g_autoptr(GString) text = g_string_new(NULL);

		g_string_printf(text, "%11s/s     ", SIZE(growth->bytes_per_second));
		entry_print(&ranking, line_at(heap, growth->line), text, remark);
	}
	if (count < found->len)
		fprintf(out, "%11s/s     %s\n", SIZE(rest),
			COUNT_OF(found->len - count, "more line"));
}
