#include "analyzer/top/standings.h"

#include "analyzer/base/text_file.h"

struct standings *standings_create(struct resolver *resolver)
{
	struct standings *standings = g_new0(struct standings, 1);

	standings->resolver = resolver;
	standings->lines = g_array_new(FALSE, FALSE, sizeof(struct standing));
	standings->stacks = g_array_new(FALSE, FALSE, sizeof(struct stack_standing));
	return standings;
}

void standings_destroy(struct standings *standings)
{
	g_array_unref(standings->lines);
	g_array_unref(standings->stacks);
	g_free(standings);
}

bool standing_order_parse(const char *name, enum standing_order *order, GError **error)
{
	static const char *const names[ORDER_COUNT] = {"held", "gain", "churn"};

	for (*order = 0; *order < ORDER_COUNT; (*order)++)
		if (g_str_equal(name, names[*order]))
			return true;
	return text_refuse(error, "unknown order '%s': use held, gain or churn", name);
}

int64_t standing_value(const struct standing *standing, enum standing_order order)
{
	if (order == ORDER_GAIN)
		return standing->gain_bytes_per_s;
	return (int64_t)(order == ORDER_HELD ? standing->held_bytes : standing->allocations_per_s);
}

/* Ties fall to the other orders and then to the older line, so that rows do not jump about. */
static int line_compare(const void *left, const void *right, void *first)
{
	for (int i = 0; i < ORDER_COUNT; i++) {
		enum standing_order order = (*(enum standing_order *)first + i) % ORDER_COUNT;
		int64_t a = standing_value(left, order);
		int64_t b = standing_value(right, order);

		if (a != b)
			return a < b ? 1 : -1;
	}
	return (int)((const struct standing *)left)->line -
	       (int)((const struct standing *)right)->line;
}

void standings_sort(struct standings *standings, enum standing_order order)
{
	g_array_sort_with_data(standings->lines, line_compare, &order);
}

static int stack_compare(const void *left, const void *right, void *order)
{
	const struct stack_standing *a = left;
	const struct stack_standing *b = right;

	if (*(enum standing_order *)order != ORDER_CHURN && a->held_bytes != b->held_bytes)
		return a->held_bytes < b->held_bytes ? 1 : -1;
	return (a->allocations < b->allocations) - (a->allocations > b->allocations);
}

GArray *standings_stacks(const struct standings *standings, uint32_t line,
			 enum standing_order order)
{
	GArray *stacks = g_array_new(FALSE, FALSE, sizeof(struct stack_standing));

	for (guint i = 0; i < standings->stacks->len; i++) {
		const struct stack_standing *stack =
			&g_array_index(standings->stacks, struct stack_standing, i);

		if (stack->line == line)
			g_array_append_vals(stacks, stack, 1);
	}
	g_array_sort_with_data(stacks, stack_compare, &order);
	return stacks;
}
