/* The tree of stacks: each stack has one id, however many siblings it has. */
#include "analyzer/trace/stack_table.h"

#define CHILDREN 40

static void test_each_stack_has_one_id(void)
{
	struct stack_table *table = stack_table_create();
	uint32_t parents[] = {WIRE_STOP_WHOLE, stack_table_push(table, WIRE_STOP_DEPTH, 0)};
	uint32_t first = stack_table_count(table);

	for (int round = 0; round < 2; round++) {
		for (uint32_t i = 0; i < 2 * CHILDREN; i++) {
			uint32_t stack = stack_table_push(table, parents[i % 2], i / 2);

			g_assert_cmpuint(stack, ==, first + i);
			g_assert_cmpuint(stack_table_parent(table, stack), ==, parents[i % 2]);
			g_assert_cmpuint(stack_table_leaf(table, stack), ==, i / 2);
			g_assert_cmpuint(stack_table_stop(table, stack), ==,
					 i % 2 ? WIRE_STOP_DEPTH : WIRE_STOP_WHOLE);
		}
	}
	stack_table_destroy(table);
}

static void test_depth_is_limited(void)
{
	struct stack_table *table = stack_table_create();
	uint32_t stack = WIRE_STOP_WHOLE;

	for (int depth = 0; depth < STACK_MAX_DEPTH; depth++)
		stack = stack_table_push(table, stack, 0);
	g_assert_false(stack_table_overflowed(table));
	g_assert_cmpuint(stack_table_push(table, stack, 0), ==, WIRE_STOP_MISSING);
	g_assert_true(stack_table_overflowed(table));
	stack_table_destroy(table);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/stacks/one-id", test_each_stack_has_one_id);
	g_test_add_func("/stacks/depth", test_depth_is_limited);
	return g_test_run();
}
