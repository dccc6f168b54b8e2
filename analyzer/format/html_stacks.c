#include "analyzer/format/html_stacks.h"

#include "analyzer/base/printable.h"
#include "analyzer/format/frame_label.h"
#include "analyzer/format/html_list.h"

/* The bits below these hold the rank. */
#define FLAG_INLINED 4
#define FLAG_MARK 8

/* The first frames of every page. They stand for frames that it does not have. */
enum mark {
	MARK_NO_STACK,
	MARK_TRUNCATED,
	MARK_FOLDED,
	MARK_COUNT
};

static const struct report_frame marks[MARK_COUNT] = {
	{.name = "[no stack]"},
	{.name = "[truncated]"},
	{.name = "[folded]"},
};

void html_stacks_init(struct html_stacks *stacks, struct resolver *resolver)
{
	*stacks = (struct html_stacks){
		.resolver = resolver,
		.node_of_stack =
			g_new0(uint32_t, stack_table_count(resolver->stacks) + WIRE_FIRST_STACK),
		.string_numbers = g_hash_table_new(g_str_hash, g_str_equal),
		.strings = g_ptr_array_new_with_free_func(g_free),
		.frames = g_ptr_array_new(),
		.node_distances = html_list_create(),
		.node_frames = html_list_create(),
	};
	for (int mark = 0; mark < MARK_COUNT; mark++)
		g_ptr_array_add(stacks->frames, (void *)&marks[mark]);
}

int32_t html_stacks_string(struct html_stacks *stacks, GString *text)
{
	void *number;

	if (!g_hash_table_lookup_extended(stacks->string_numbers, text->str, NULL, &number)) {
		char *copy = g_strdup(text->str);

		number = GUINT_TO_POINTER(stacks->strings->len);
		g_ptr_array_add(stacks->strings, copy);
		g_hash_table_insert(stacks->string_numbers, copy, number);
	}
	g_string_truncate(text, 0);
	return GPOINTER_TO_INT(number);
}

int32_t html_stacks_frame(struct html_stacks *stacks, const struct report_frame *frame)
{
	if (!frame)
		return MARK_NO_STACK;

	uint32_t number = id_map_intern(&stacks->frame_numbers, frame->id, stacks->frames->len);

	if (number == stacks->frames->len)
		g_ptr_array_add(stacks->frames, (void *)frame);
	return (int32_t)number;
}

/* @caller is -1 for an outermost node. */
static int32_t node_add(struct html_stacks *stacks, int32_t caller, int32_t frame)
{
	int32_t node = (int32_t)stacks->node_frames->len;

	html_list_add(stacks->node_distances, node - caller);
	html_list_add(stacks->node_frames, frame);
	return node;
}

/* Adds the frames of @stack's innermost location under @node. Returns the last. */
static int32_t location_add(struct html_stacks *stacks, int32_t node, uint32_t stack)
{
	const struct report_frame *first = resolver_leaf(stacks->resolver, stack);
	size_t count = 1;

	while (first[count - 1].host)
		count++;
	for (size_t i = count; i--;)
		node = node_add(stacks, node, html_stacks_frame(stacks, &first[i]));
	return node;
}

/* Returns -1 for the empty outer part of a whole stack. */
static int32_t outer_node(struct html_stacks *stacks, uint32_t stack)
{
	uint32_t *known = stacks->node_of_stack;
	uint32_t pending[STACK_MAX_DEPTH];
	size_t count = 0;

	for (; stack_has_frames(stack) && !known[stack];
	     stack = stack_table_parent(stacks->resolver->stacks, stack))
		pending[count++] = stack;
	if (!known[stack] && stack != WIRE_STOP_WHOLE)
		known[stack] = node_add(stacks, -1, MARK_TRUNCATED) + 1;

	int32_t node = (int32_t)known[stack] - 1;

	while (count--) {
		node = location_add(stacks, node, pending[count]);
		known[pending[count]] = node + 1;
	}
	return node;
}

int32_t html_stacks_node(struct html_stacks *stacks, uint32_t stack)
{
	return stack_has_frames(stack) ? outer_node(stacks, stack)
				       : node_add(stacks, -1, MARK_NO_STACK);
}

int32_t html_stacks_folded(struct html_stacks *stacks, uint32_t stack,
			   const struct report_frame *frame)
{
	int32_t node = node_add(stacks, outer_node(stacks, stack), MARK_FOLDED);

	return frame ? node_add(stacks, node, html_stacks_frame(stacks, frame)) : node;
}

static void frames_write(struct html_stacks *stacks, struct json_writer *json)
{
	g_autoptr(GString) text = g_string_new(NULL);
	GArray *rows = html_list_create();

	for (guint i = 0; i < stacks->frames->len; i++) {
		const struct report_frame *frame = stacks->frames->pdata[i];
		const struct frame *symbol = &frame->symbol;

		frame_label_append(text, frame);
		html_list_add(rows, html_stacks_string(stacks, text));
		printable_append(text, symbol->file ?: "");
		html_list_add(rows, html_stacks_string(stacks, text));
		html_list_add(rows, symbol->file ? symbol->line : 0);
		printable_append(text, symbol->module ?: "");
		html_list_add(rows, html_stacks_string(stacks, text));
		html_list_add(rows, frame->rank | (symbol->inlined ? FLAG_INLINED : 0) |
					    (i < MARK_COUNT ? FLAG_MARK : 0));
	}
	html_list_write(json, "frames", rows);
}

void html_stacks_finish(struct html_stacks *stacks, struct json_writer *json)
{
	json_open(json, "stacks", '{');
	html_list_write(json, "nodeDistances", stacks->node_distances);
	html_list_write(json, "nodeFrames", stacks->node_frames);
	frames_write(stacks, json);
	json_open(json, "strings", '[');
	for (guint i = 0; i < stacks->strings->len; i++)
		json_string(json, NULL, stacks->strings->pdata[i]);
	json_close(json, ']');
	json_close(json, '}');

	g_free(stacks->node_of_stack);
	id_map_clear(&stacks->frame_numbers);
	g_hash_table_unref(stacks->string_numbers);
	g_ptr_array_unref(stacks->strings);
	g_ptr_array_unref(stacks->frames);
}
