#include "analyzer/format/html_stacks.h"

#include "analyzer/base/printable.h"
#include "analyzer/format/frame_label.h"

#define NODE_FIELDS 2
#define FRAME_FIELDS 5
/* The bits below it hold the rank. */
#define FLAG_INLINED 4

void html_stacks_init(struct html_stacks *stacks, struct resolver *resolver)
{
	*stacks = (struct html_stacks){
		.resolver = resolver,
		.node_of_stack =
			g_new0(uint32_t, stack_table_count(resolver->stacks) + WIRE_FIRST_STACK),
		.string_numbers = g_hash_table_new(g_str_hash, g_str_equal),
		.strings = g_ptr_array_new_with_free_func(g_free),
		.nodes = g_array_new(FALSE, FALSE, sizeof(int32_t)),
		.frames = g_array_new(FALSE, FALSE, sizeof(int32_t)),
	};
}

void html_stacks_deinit(struct html_stacks *stacks)
{
	g_free(stacks->node_of_stack);
	id_map_clear(&stacks->frame_numbers);
	g_hash_table_unref(stacks->string_numbers);
	g_ptr_array_unref(stacks->strings);
	g_array_unref(stacks->nodes);
	g_array_unref(stacks->frames);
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

static int32_t row_add(GArray *rows, const int32_t *row, guint fields)
{
	return (int32_t)(g_array_append_vals(rows, row, fields)->len / fields - 1);
}

int32_t html_stacks_frame(struct html_stacks *stacks, const struct report_frame *frame)
{
	if (!frame)
		return -1;

	uint32_t fresh = stacks->frames->len / FRAME_FIELDS;
	uint32_t number = id_map_intern(&stacks->frame_numbers, frame->id, fresh);

	if (number != fresh)
		return (int32_t)number;

	const struct frame *symbol = &frame->symbol;
	g_autoptr(GString) text = g_string_new(NULL);
	int32_t row[FRAME_FIELDS];

	frame_label_append(text, frame);
	row[0] = html_stacks_string(stacks, text);
	printable_append(text, symbol->file ?: "");
	row[1] = html_stacks_string(stacks, text);
	row[2] = symbol->file ? (int32_t)MIN(symbol->line, INT32_MAX) : 0;
	printable_append(text, symbol->module ?: "");
	row[3] = html_stacks_string(stacks, text);
	row[4] = (int32_t)frame->rank | (symbol->inlined ? FLAG_INLINED : 0);
	return row_add(stacks->frames, row, FRAME_FIELDS);
}

static int32_t root_add(struct html_stacks *stacks, const char *label)
{
	g_autoptr(GString) text = g_string_new(label);
	int32_t name = html_stacks_string(stacks, text);
	int32_t empty = html_stacks_string(stacks, text);
	int32_t frame =
		row_add(stacks->frames, (int32_t[]){name, empty, 0, empty, 0}, FRAME_FIELDS);

	return row_add(stacks->nodes, (int32_t[]){-1, frame}, NODE_FIELDS);
}

/* Adds the frames of @stack's innermost location under @node. Returns the last. */
static int32_t location_add(struct html_stacks *stacks, int32_t node, uint32_t stack)
{
	struct frame_cursor cursor = frame_cursor_at(stacks->resolver, stack);
	const struct report_frame *first = frame_cursor_next(&cursor);

	for (size_t i = cursor.end - first; i--;)
		node = row_add(stacks->nodes,
			       (int32_t[]){node, html_stacks_frame(stacks, &first[i])},
			       NODE_FIELDS);
	return node;
}

int32_t html_stacks_node(struct html_stacks *stacks, uint32_t stack)
{
	const char *label = stack_root_label(stacks->resolver, stack);
	uint32_t *known = stacks->node_of_stack;
	uint32_t pending[STACK_MAX_DEPTH];
	size_t count = 0;

	for (; stack_has_frames(stack) && !known[stack];
	     stack = stack_table_parent(stacks->resolver->stacks, stack))
		pending[count++] = stack;

	/* A whole stack has no node above it, though it starts from the id of "no stack". */
	if (label && !known[stack])
		known[stack] = root_add(stacks, label) + 1;

	int32_t node = label || stack_has_frames(stack) ? (int32_t)known[stack] - 1 : -1;

	while (count--) {
		node = location_add(stacks, node, pending[count]);
		known[pending[count]] = node + 1;
	}
	return node;
}

static void rows_write(struct json_writer *json, const char *key, const GArray *rows)
{
	json_open(json, key, '[');
	for (guint i = 0; i < rows->len; i++)
		json_signed(json, NULL, g_array_index(rows, int32_t, i));
	json_close(json, ']');
}

void html_stacks_write(const struct html_stacks *stacks, struct json_writer *json)
{
	rows_write(json, "nodes", stacks->nodes);
	rows_write(json, "frames", stacks->frames);
	json_open(json, "strings", '[');
	for (guint i = 0; i < stacks->strings->len; i++)
		json_string(json, NULL, stacks->strings->pdata[i]);
	json_close(json, ']');
}
