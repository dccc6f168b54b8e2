#include "analyzer/compare/cause_text.h"

#include "analyzer/format/text.h"

#define MAX_OTHER_LINES 5

void cause_append_function(GString *text, const struct cause *cause)
{
	if (cause->frame->name)
		text_append_function(text, cause->frame, 2);
	else
		text_append_place(text, cause->frame);
}

void cause_append_origin(GString *text, struct resolver *resolver, const struct cause *cause)
{
	struct blame blame = resolver_blame(resolver, cause->site->stack);

	text_append_through(g_string_append(text, "through "), &blame, cause->site->op_type);
	if (blame.line->line_id != cause->frame->line_id)
		text_append_line(g_string_append(text, " in "), blame.line);
}

void cause_note_doubts(struct outcome *outcome, const struct cause *cause)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < MIN(cause->other_lines->len, MAX_OTHER_LINES); i++)
		text_append_place(g_string_append(text, i ? ", " : ""),
				  cause->other_lines->pdata[i]);
	if (text->len)
		outcome_note(outcome, "with blocks from %s%s", text->str,
			     cause->other_lines->len > MAX_OTHER_LINES ? " and more" : "");
	if (cause->frame && !cause->is_exact)
		outcome_note(outcome,
			     "no line matches the increase exactly, and this one fits it best");
}

char *cause_spell_change(enum cost cost, uint64_t before, uint64_t after)
{
	static const char *const endings[COST_COUNT] = {"", " allocated", " at the peak",
							" unfreed", " unfreed"};

	return g_strdup_printf("%c%s%s (baseline: %s)", after < before ? '-' : '+',
			       cost_spell(cost, MAX(before, after) - MIN(before, after), 0).text,
			       endings[cost], cost_is_bytes(cost) ? SIZE(before) : COUNT(before));
}

enum cost cause_cost_for(const struct cause *cause, const struct account *account)
{
	if (cost_is_leak(cause->cost) && account->growth[COST_UNFREED] > 0)
		return COST_UNFREED;
	if (account->growth[cause->cost] > 0)
		return cause->cost;
	for (enum cost cost = 0; cost < COST_COUNT; cost++)
		if (account_exceeds(account, cost))
			return cost;
	return cause->cost;
}
