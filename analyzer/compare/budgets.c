#include "analyzer/compare/budgets.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/base/text_file.h"
#include "analyzer/compare/baseline_fields.h"

#define PLAIN_NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./:-~{}[]"

static void budget_destroy(void *item)
{
	struct budget *budget = item;

	g_free(budget->name);
	g_free(budget);
}

void budgets_init(struct budgets *budgets)
{
	budgets->list = g_ptr_array_new_with_free_func(budget_destroy);
	budgets->by_name = g_hash_table_new(g_str_hash, g_str_equal);
}

void budgets_deinit(struct budgets *budgets)
{
	g_hash_table_unref(budgets->by_name);
	g_ptr_array_unref(budgets->list);
}

struct budget *budgets_add(struct budgets *budgets, const char *name)
{
	struct budget *budget = g_new0(struct budget, 1);

	budget->name = g_strdup(name);
	g_ptr_array_add(budgets->list, budget);
	g_hash_table_insert(budgets->by_name, budget->name, budget);
	return budget;
}

const char *budget_keyword(enum budget_kind kind)
{
	static const char *const keywords[BUDGET_KIND_COUNT] = {"test", "share", "once", "leak"};

	return keywords[kind];
}

/* As a C string, with octal escapes for all that an editor or the file's comments might touch. */
static void name_write(FILE *out, const char *name)
{
	if (*name && *name != ':' && !name[strspn(name, PLAIN_NAME_CHARACTERS)]) {
		fputs(name, out);
		return;
	}
	fputc('"', out);
	for (const char *at = name; *at;) {
		gunichar c = g_utf8_get_char_validated(at, -1);
		bool is_plain = c == ' ' || (g_unichar_validate(c) && g_unichar_isgraph(c) &&
					     !g_unichar_isspace(c) && c != '#');
		const char *next = is_plain ? g_utf8_next_char(at) : at + 1;

		if (is_plain)
			fprintf(out, "%s%.*s", c == '"' || c == '\\' ? "\\" : "", (int)(next - at),
				at);
		else
			fprintf(out, "\\%03o", (unsigned char)*at);
		at = next;
	}
	fputc('"', out);
}

static void budget_write(FILE *out, enum budget_kind kind, const struct budget *budget)
{
	fprintf(out, "%s ", budget_keyword(kind));
	name_write(out, budget->name);
	fputc(' ', out);
	for (enum cost cost = 0; cost < COST_COUNT; cost++) {
		uint64_t value = budget->costs.of[cost];

		if (kind == BUDGET_TEST
			    ? value != COST_UNSET && (value || cost != COST_UNFREED_BLOCKS)
			    : value && cost != COST_PEAK)
			fprintf(out, " %s=%" PRIu64, cost_name(cost), value);
	}
	for (enum cost cost = 0; cost < COST_COUNT; cost++)
		if (budget->once.of[cost] && cost != COST_PEAK)
			fprintf(out, " once-%s=%" PRIu64, cost_name(cost), budget->once.of[cost]);
	if (budget->times > 1)
		fprintf(out, " times=%" PRIu64, budget->times);
	fputc('\n', out);
}

static int budget_compare(const void *left, const void *right)
{
	const struct budget *a = *(struct budget *const *)left;
	const struct budget *b = *(struct budget *const *)right;

	return strcmp(a->name, b->name) ?: memcmp(&a->costs, &b->costs, sizeof(a->costs));
}

void budgets_write(FILE *out, enum budget_kind kind, const struct budgets *budgets)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();

	g_ptr_array_extend(sorted, budgets->list, NULL, NULL);
	g_ptr_array_sort(sorted, budget_compare);
	for (guint i = 0; i < sorted->len; i++)
		if (kind == BUDGET_TEST ||
		    ((struct budget *)sorted->pdata[i])->costs.of[COST_ALLOCATIONS])
			budget_write(out, kind, sorted->pdata[i]);
}

/* Returns the name that @text starts with, or NULL, and moves @text past it. */
static char *name_parse(const char **text, GError **error)
{
	const char *start = *text;
	const char *end = start + 1;

	if (*start != '"') {
		*text += strcspn(start, " \t");
		if (*text > start && !memchr(start, '=', *text - start))
			return g_strndup(start, *text - start);
		text_refuse(error, "a name must come first, in double quotes if it has a '='");
		return NULL;
	}
	while (*end && *end != '"')
		end += 1 + (*end == '\\' && end[1]);
	if (!*end) {
		text_refuse(error, "the name lacks its closing quote");
		return NULL;
	}

	g_autofree char *escaped = g_strndup(start + 1, end - start - 1);

	*text = end + 1;
	return g_strcompress(escaped);
}

static bool figures_parse(struct budget *budget, enum budget_kind kind, const char *text,
			  GError **error)
{
	struct field fields[2 * COST_COUNT + 1] = {0};
	char once_names[COST_COUNT][32];
	struct field *field = fields;

	for (enum cost cost = 0; cost < COST_COUNT; cost++)
		if (kind == BUDGET_TEST || cost != COST_PEAK)
			*field++ = field_of_cost(cost_name(cost), cost, &budget->costs);

	const struct field *zero_by_default = kind == BUDGET_TEST ? field : fields;

	for (enum cost cost = 0; kind == BUDGET_TEST && cost < COST_COUNT; cost++) {
		g_snprintf(once_names[cost], sizeof(once_names[cost]), "once-%s", cost_name(cost));
		if (cost != COST_PEAK)
			*field++ = field_of_cost(once_names[cost], cost, &budget->once);
	}
	if (kind == BUDGET_ONCE)
		*field = (struct field){"times", quantity_parse_count, &budget->times};

	g_autofree char *rest = fields_parse(fields, text, error);

	if (!rest)
		return false;
	if (*g_strstrip(rest))
		return text_refuse(
			error, "'%s' is no figure; a name with spaces needs double quotes", rest);
	if (budget->times == FIELD_UNSET)
		budget->times = 1;
	for (; zero_by_default->name; zero_by_default++)
		if (*zero_by_default->value == FIELD_UNSET)
			*zero_by_default->value = 0;
	/* A block may have no bytes. */
	if (!budget->costs.of[COST_UNFREED] && budget->costs.of[COST_UNFREED_BLOCKS] == COST_UNSET)
		budget->costs.of[COST_UNFREED_BLOCKS] = 0;
	return true;
}

bool budgets_parse(struct budgets *budgets, enum budget_kind kind, const char *text, GError **error)
{
	g_autofree char *name = name_parse(&text, error);

	if (!name)
		return false;
	if (kind != BUDGET_ONCE && budgets_find(budgets, name)) {
		g_autofree char *shown = printable_dup(name);

		return text_refuse(error, "the %s '%s' is given twice: keep one",
				   budget_keyword(kind), shown);
	}
	return figures_parse(budgets_add(budgets, name), kind, text, error);
}
