/* Folded stacks, as flamegraph.pl and speedscope read them: "main;load;parse 4096". */
#include <inttypes.h>
#include <string.h>

#include "analyzer/format/format.h"
#include "analyzer/format/frame_label.h"

static void stack_fold(GString *text, struct resolver *resolver, uint32_t stack)
{
	struct frame_cursor cursor = frame_cursor_at(resolver, stack);
	g_autoptr(GPtrArray) frames = g_ptr_array_new();

	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));)
		g_ptr_array_add(frames, (void *)frame);
	g_string_assign(text, stack_root_label(resolver, stack) ?: "");
	for (guint i = frames->len; i--;) {
		size_t start = text->len ? g_string_append_c(text, ';')->len : 0;

		frame_label_append(text, frames->pdata[i]);
		/* The format has no escapes, and Rust's array types have a semicolon. */
		g_strdelimit(text->str + start, ";", ':');
	}
}

static gboolean line_print(void *stack, void *sum, void *out)
{
	fprintf(out, "%s %" PRIu64 "\n", (const char *)stack, *(const uint64_t *)sum);
	return FALSE;
}

static int line_compare(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
	return strcmp(left, right);
}

static void folded_write(const struct report *report, const struct format_options *options,
			 FILE *out)
{
	const struct site_table *heap = report_heap(report);
	enum measure measure = options->has_measure ? options->measure : MEASURE_BYTES;
	g_autoptr(GTree) sums = g_tree_new_full(line_compare, NULL, g_free, g_free);
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < heap->sites->len; i++) {
		const struct site *site = site_at(heap, i);
		uint64_t value = site_measure(site, measure);

		if (!value)
			continue;
		stack_fold(text, report->resolver, site->stack);

		uint64_t *sum = g_tree_lookup(sums, text->str);

		if (sum)
			*sum += value;
		else
			g_tree_insert(sums, g_strdup(text->str), g_memdup2(&value, sizeof(value)));
	}
	g_tree_foreach(sums, line_print, out);
}

const struct format format_folded = {
	.name = "folded", .write = folded_write, .has_any_measure = true};
