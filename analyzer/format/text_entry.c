#include "analyzer/format/text_entry.h"

#include <string.h>

#include "analyzer/format/ranked_list.h"

#define MAX_BRANCHES 3
#define MAX_CALLEES 3
#define CALLEES_WIDTH 48
#define MAX_CALLER_DEPTH 24
/* The width of the columns before an entry's line. */
#define ENTRY_INDENT 18
#define CHAIN_WIDTH 72
#define MAIN_WAY_SHARE 0.9

struct ranking ranking_make(FILE *out, const struct report *report, const struct site_table *table,
			    enum measure measure, const struct format_options *options,
			    const uint64_t *site_bytes)
{
	uint32_t *places = g_new0(uint32_t, stack_table_count(report->resolver->stacks));
	uint64_t *sums = g_new0(uint64_t, g_hash_table_size(report->resolver->lines) + 1);

	return (struct ranking){out,     report->resolver, table,  measure,
				options, site_bytes,       places, sums};
}

void ranking_deinit(struct ranking *ranking)
{
	g_free(ranking->climber_places);
	g_free(ranking->line_sums);
}

static GArray *sites_rank(const struct ranking *ranking, const struct line *line)
{
	GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct ranked));
	guint count = 0;

	g_array_set_size(sites, line->site_count);
	for (uint32_t id = line->first_site; id != ID_NONE;) {
		const struct site *site = site_at(ranking->table, id);
		uint64_t value = ranking->site_bytes ? ranking->site_bytes[id]
						     : site_measure(site, ranking->measure);

		if (value)
			*ranked_at(sites, count++) = (struct ranked){id, value};
		id = site->next_in_line;
	}
	ranked_sort(g_array_set_size(sites, count));
	return sites;
}

/* A line's site at some depth among its callers, or several sites whose stacks have met. */
struct climber {
	uint64_t value;
	/** A frame's id: at first the line's own. ID_NONE beyond the outermost caller. */
	uint32_t caller;
	/** What lies beyond the address of `caller`. */
	uint32_t stack : STACK_ID_BITS;
	/** The line's. Callers of a lower rank are passed over. */
	uint32_t rank : 6;
};

static struct climber *climber_at(const GArray *climbers, guint at)
{
	return &g_array_index(climbers, struct climber, at);
}

static const struct report_frame *climber_caller(const struct resolver *resolver,
						 const struct climber *climber)
{
	return climber->caller == ID_NONE ? NULL : resolver->frames->pdata[climber->caller];
}

static const struct report_frame *caller_at(const struct ranking *ranking, const GArray *climbers,
					    const GArray *callers, guint at)
{
	return climber_caller(ranking->resolver,
			      climber_at(climbers, ranked_at(callers, at)->index));
}

static uint32_t caller_line(const struct report_frame *caller)
{
	return caller ? caller->line_id + 1 : 0;
}

/* Moves from @callee, where it stands, to the next caller that is another function, or NULL. */
static inline const struct report_frame *
climber_step(struct resolver *resolver, struct climber *climber, const struct report_frame *callee)
{
	const struct report_frame *caller;
	struct frame_cursor cursor = frame_cursor_at(resolver, climber->stack);

	cursor.next = callee->host;
	do
		caller = frame_cursor_next(&cursor);
	while (caller && (caller->rank < climber->rank ||
			  (callee->name ? caller->name == callee->name : caller == callee)));
	*climber = (struct climber){climber->value, caller ? caller->id : ID_NONE, cursor.stack,
				    climber->rank};
	return caller;
}

/* Adds @climber to the first @count of @list, or to one there that it meets. Returns its place. */
static inline guint climber_join(const struct ranking *ranking, struct climber *list, guint *count,
				 const struct climber *climber)
{
	uint32_t *place = &ranking->climber_places[climber->stack];

	if (*place < *count && list[*place].stack == climber->stack &&
	    list[*place].caller == climber->caller && list[*place].rank == climber->rank) {
		list[*place].value += climber->value;
	} else {
		*place = (*count)++;
		list[*place] = *climber;
	}
	return *place;
}

/*
 * Steps those of @climbers that stand at the line of @from, or all if it is NULL, into @stepped,
 * which may be the same list. Returns their callers, each by its heaviest climber, heaviest first.
 */
static GArray *callers_rank(const struct ranking *ranking, const GArray *climbers,
			    const struct report_frame *from, GArray *stepped)
{
	GArray *callers = g_array_new(FALSE, FALSE, sizeof(struct ranked));
	struct climber *list = climber_at(g_array_set_size(stepped, climbers->len), 0);
	guint count = 0;

	for (guint i = 0; i < climbers->len; i++) {
		struct climber climber = *climber_at(climbers, i);
		const struct report_frame *frame = climber_caller(ranking->resolver, &climber);

		if (!frame || (from && frame->line_id != from->line_id))
			continue;
		frame = climber_step(ranking->resolver, &climber, frame);

		guint place = climber_join(ranking, list, &count, &climber);
		uint64_t *sum = &ranking->line_sums[caller_line(frame)];

		if (!*sum)
			ranked_add(callers, place, climber.value);
		*sum += climber.value;
	}
	g_array_set_size(stepped, count);
	for (guint i = 0; i < callers->len; i++) {
		uint64_t *sum =
			&ranking->line_sums[caller_line(caller_at(ranking, stepped, callers, i))];

		ranked_at(callers, i)->value = *sum;
		*sum = 0;
	}
	ranked_sort(callers);
	return callers;
}

/* A line's callers, one after another, and how much came that way. */
struct chain {
	GString *text;
	GPtrArray *lines;
	uint64_t value;
	bool is_open;
};

static void chain_clear(struct chain *chain)
{
	g_string_free(chain->text, TRUE);
	g_ptr_array_unref(chain->lines);
}

static struct chain chain_make(uint64_t value)
{
	return (struct chain){g_string_new(NULL), g_ptr_array_new(), value, false};
}

/* Returns false if @caller does not fit. One that comes again is recursion, and is left out. */
static bool chain_append(struct chain *chain, const struct report_frame *caller)
{
	void *line = GUINT_TO_POINTER(caller->line_id);
	size_t length = chain->text->len;

	if (g_ptr_array_find(chain->lines, line, NULL))
		return true;
	text_append_caller(g_string_append(chain->text, " <- "), caller);
	if (length && chain->text->len > CHAIN_WIDTH) {
		g_string_truncate(chain->text, length);
		return false;
	}
	g_ptr_array_add(chain->lines, line);
	return true;
}

/* Follows the callers at @at outwards, for as long as nearly all of them go one way. */
static struct chain branch_follow(const struct ranking *ranking, const GArray *climbers,
				  const GArray *callers, guint at)
{
	const struct report_frame *caller = caller_at(ranking, climbers, callers, at);
	uint64_t value = ranked_at(callers, at)->value;
	struct chain chain = chain_make(value);
	g_autoptr(GArray) branch = g_array_new(FALSE, FALSE, sizeof(struct climber));

	for (int depth = 0; caller; depth++) {
		chain.is_open =
			depth == MAX_CALLER_DEPTH ||
			(double)value < MAIN_WAY_SHARE * (double)ranked_at(callers, at)->value ||
			!chain_append(&chain, caller);
		if (chain.is_open)
			break;
		chain.value = value;

		g_autoptr(GArray) next =
			callers_rank(ranking, depth ? branch : climbers, caller, branch);

		caller = caller_at(ranking, branch, next, 0);
		value = ranked_at(next, 0)->value;
	}
	return chain;
}

/* Puts in @trunk the callers that all of @climbers share. Returns those where they part, or NULL.
 */
static GArray *trunk_follow(const struct ranking *ranking, struct chain *trunk, GArray *climbers)
{
	for (int depth = 0; depth < MAX_CALLER_DEPTH; depth++) {
		g_autoptr(GArray) callers = callers_rank(ranking, climbers, NULL, climbers);
		const struct report_frame *caller = caller_at(ranking, climbers, callers, 0);

		if (callers->len > 1)
			return g_steal_pointer(&callers);
		if (!caller)
			return NULL;
		trunk->is_open = trunk->is_open || !chain_append(trunk, caller);
	}
	trunk->is_open = true;
	return NULL;
}

static void detail_print(const struct ranking *ranking, uint64_t value, const char *text,
			 bool is_open)
{
	fprintf(ranking->out, "%*s%10s%s%s\n", ENTRY_INDENT, "",
		measure_spell(ranking->measure, value).text, text, is_open ? " <- ..." : "");
}

static void branches_print(const struct ranking *ranking, const GArray *climbers,
			   const GArray *callers)
{
	uint64_t total = ranked_sum(callers, 0);
	uint64_t rest = total;
	bool is_large = ranking->site_bytes ||
			total >= measure_of(&ranking->table->total, ranking->measure) / 10;
	guint count = MIN(callers->len, is_large ? MAX_BRANCHES : 1);

	for (guint at = 0; at < count && (!at || ranked_at(callers, at)->value > total / 50);
	     at++) {
		struct chain chain = branch_follow(ranking, climbers, callers, at);

		detail_print(ranking, chain.value,
			     chain.text->len ? chain.text->str : " with no further caller",
			     chain.is_open);
		rest -= chain.value;
		chain_clear(&chain);
	}
	if (rest)
		detail_print(ranking, rest, " by other ways", false);
}

static void callers_print(const struct ranking *ranking, GArray *climbers)
{
	struct chain trunk = chain_make(0);
	g_autoptr(GArray) callers = climbers->len ? trunk_follow(ranking, &trunk, climbers) : NULL;

	if (trunk.text->len)
		fprintf(ranking->out, "%*s%s%s\n", ENTRY_INDENT + 1, "", trunk.text->str,
			trunk.is_open ? " <- ..." : "");
	if (callers)
		branches_print(ranking, climbers, callers);
	chain_clear(&trunk);
}

static void stacks_print(const struct ranking *ranking, const GArray *sites)
{
	guint count = ranking->options->top ? MIN(sites->len, MAX_BRANCHES) : sites->len;

	for (guint i = 0; i < count; i++) {
		if (sites->len > 1)
			detail_print(ranking, ranked_at(sites, i)->value, " from", false);
		text_print_stack(ranking->out, ranking->resolver,
				 site_at(ranking->table, ranked_at(sites, i)->index)->stack,
				 ENTRY_INDENT);
	}
	if (count < sites->len) {
		g_autofree char *rest =
			g_strconcat(" from ", COUNT_OF(sites->len - count, "other stack"), NULL);

		detail_print(ranking, ranked_sum(sites, count), rest, false);
	}
}

/* What a line calls, and how much went to each. */
struct callees {
	GPtrArray *names;
	/** Of struct ranked, by place in `names`. */
	GArray *shares;
	/** From all that a name depends on to its place plus one. */
	struct id_map places;
};

static guint callee_name(struct callees *callees, const struct blame *blame,
			 enum wire_op_type op_type)
{
	g_autoptr(GString) name = g_string_new(NULL);
	struct ranked fresh = {callees->names->len, 0};
	guint at;

	text_append_through(name, blame, op_type);
	if (g_ptr_array_find_with_equal_func(callees->names, name->str, g_str_equal, &at))
		return at;
	g_ptr_array_add(callees->names, g_strdup(name->str));
	g_array_append_val(callees->shares, fresh);
	return fresh.index;
}

static inline void callees_add(struct callees *callees, const struct blame *blame,
			       enum wire_op_type op_type, uint64_t value)
{
	uint64_t key = id_pair(blame->line ? blame->line->id : ID_NONE,
			       blame->through ? WIRE_OP_COUNT + blame->through->id : op_type);
	uint32_t place = id_map_find(&callees->places, key);

	if (!place) {
		place = callee_name(callees, blame, op_type) + 1;
		id_map_insert(&callees->places, key, place);
	}
	ranked_at(callees->shares, place - 1)->value += value;
}

/* Where there is more than one callee, each has its share. */
static void callees_append(const struct callees *callees, GString *text)
{
	GArray *shares = callees->shares;
	size_t end = text->len + CALLEES_WIDTH;
	guint shown = 0;

	ranked_sort(shares);
	for (; shown < MIN(shares->len, MAX_CALLEES) && text->len < end; shown++) {
		const struct ranked *callee = ranked_at(shares, shown);

		g_string_append_printf(text, "%s%s", shown ? ", " : "",
				       (char *)callees->names->pdata[callee->index]);
		if (shares->len > 1)
			g_string_append_printf(text, " %s",
					       SHARE(callee->value, ranked_sum(shares, 0)));
	}
	if (shown < shares->len)
		g_string_append_printf(text, " and %s more", COUNT(shares->len - shown));
}

/* Appends to @text what @line calls, and returns a climber for each of its @sites. */
static GArray *sites_blame(const struct ranking *ranking, const struct line *line,
			   const GArray *sites, GString *text)
{
	GArray *climbers = g_array_new(FALSE, FALSE, sizeof(struct climber));
	struct callees callees = {.names = g_ptr_array_new_with_free_func(g_free),
				  .shares = g_array_new(FALSE, FALSE, sizeof(struct ranked))};

	g_array_set_size(climbers, line->frame ? sites->len : 0);
	for (guint i = 0; i < MAX(sites->len, 1); i++) {
		struct ranked entry =
			sites->len ? *ranked_at(sites, i) : (struct ranked){line->first_site, 1};
		const struct site *site = site_at(ranking->table, entry.index);
		struct blame blame = resolver_blame(ranking->resolver, site->stack);

		callees_add(&callees, &blame, site->op_type, entry.value);
		if (i < climbers->len)
			*climber_at(climbers, i) = (struct climber){
				entry.value, blame.line->id, blame.callers.stack, blame.line->rank};
	}
	callees_append(&callees, text);
	g_ptr_array_unref(callees.names);
	g_array_unref(callees.shares);
	id_map_clear(&callees.places);
	return climbers;
}

void text_print_entry(const struct ranking *ranking, const struct line *line, GString *text,
		      const char *remark)
{
	GArray *sites = sites_rank(ranking, line);

	text_append_line(text, line->frame);

	g_autoptr(GArray) climbers =
		sites_blame(ranking, line, sites, g_string_append(text, "  via "));

	fprintf(ranking->out, "%s%s%s%s\n", text->str, *remark ? "  (" : "", remark,
		*remark ? ")" : "");
	if (line->frame && ranking->options->stacks)
		stacks_print(ranking, sites);
	g_array_unref(sites);
	if (!ranking->options->stacks)
		callers_print(ranking, climbers);
}
