#include "analyzer/format/text.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/base/printable.h"
#include "analyzer/report/backtrace.h"
#include "analyzer/report/function_name.h"

#define MAX_NAME_LENGTH 72
#define MAX_RECURSION_PERIOD 16
#define MAX_COLUMNS 8

static void name_append(GString *text, const char *name)
{
	size_t length = strlen(name);

	if (length <= MAX_NAME_LENGTH) {
		printable_append(text, name);
		return;
	}
	g_string_append(text, "...");
	printable_append(text, g_utf8_find_next_char(name + length - MAX_NAME_LENGTH, NULL));
}

void text_append_place(GString *text, const struct report_frame *frame)
{
	if (!frame) {
		g_string_append(text, "(no stack)");
		return;
	}

	const struct frame *symbol = &frame->symbol;

	if (symbol->file && symbol->line) {
		printable_append(text, path_base(symbol->file));
		g_string_append_printf(text, ":%" PRIu32, symbol->line);
		return;
	}
	if (symbol->module)
		printable_append(text, path_base(symbol->module));
	if (!frame->name || !symbol->module)
		g_string_append_printf(text, "%s0x%" PRIx64, symbol->module ? "+" : "",
				       symbol->address);
}

void text_append_function(GString *text, const struct report_frame *frame, int parts)
{
	name_append(text, function_name_tail(frame->name, parts));
}

void text_append_line(GString *text, const struct report_frame *frame)
{
	text_append_place(text, frame);
	if (frame && frame->name)
		text_append_function(g_string_append_c(text, ' '), frame, 2);
}

void text_append_caller(GString *text, const struct report_frame *frame)
{
	if (!frame->name) {
		text_append_place(text, frame);
		return;
	}
	text_append_function(text, frame, 1);
	if (frame->symbol.line)
		g_string_append_printf(text, ":%" PRIu32, frame->symbol.line);
}

static const char *allocator_name(enum wire_op_type op_type, bool is_cxx)
{
	switch (op_type) {
	case WIRE_OP_MALLOC:
		return is_cxx ? "new or malloc" : "malloc";
	case WIRE_OP_FREE:
		return is_cxx ? "delete or free" : "free";
	case WIRE_OP_CALLOC:
		return "calloc";
	case WIRE_OP_REALLOC:
		return "realloc";
	case WIRE_OP_MEMALIGN:
		return "memalign";
	case WIRE_OP_POSIX_MEMALIGN:
		return "posix_memalign";
	case WIRE_OP_ALIGNED_ALLOC:
		return is_cxx ? "aligned new or aligned_alloc" : "aligned_alloc";
	case WIRE_OP_POOL_ALLOC:
		return "ustack_pool_alloc";
	case WIRE_OP_MREMAP:
		return "mremap";
	default:
		return "mmap";
	}
}

static bool frame_is_cxx(const struct report_frame *frame)
{
	if (frame->symbol.file)
		return !g_str_has_suffix(frame->symbol.file, ".c") &&
		       (!g_str_has_suffix(frame->symbol.file, ".h") ||
			(frame->name && strchr(frame->symbol.function, '(')));
	return frame->name && strchr(frame->symbol.function, '(');
}

/* A constructor goes by its class, and what `throw` and `catch` compile to by those words. */
static void api_append(GString *text, const char *name)
{
	const char *method = function_name_tail(name, 1);
	g_autofree char *type = g_strndup(name, method > name ? method - name - 2 : 0);
	const char *bare = method + (*method == '~');

	if (g_str_has_prefix(bare, "basic_"))
		bare += g_str_has_suffix(type, bare) ? 0 : strlen("basic_");
	if (!strcmp(name, "__cxa_allocate_exception")) {
		g_string_append(text, "throw");
	} else if (!strcmp(name, "__cxa_end_catch")) {
		g_string_append(text, "catch");
	} else if (*type && !strcmp(function_name_tail(type, 1), bare)) {
		g_string_append(text, *method == '~' ? "~" : "");
		name_append(text, type);
	} else {
		name_append(text, name);
	}
}

void text_append_through(GString *text, const struct blame *blame, enum wire_op_type op_type)
{
	if (!blame->through)
		g_string_append(text,
				allocator_name(op_type, blame->line && frame_is_cxx(blame->line)));
	else if (blame->through->name)
		api_append(text, blame->through->name);
	else if (!blame->through->symbol.module)
		g_string_append(text, "generated code");
	else if (blame->through->symbol.module != blame->line->symbol.module)
		printable_append(text, path_base(blame->through->symbol.module));
	else
		text_append_place(text, blame->through);
}

void text_append_source(GString *text, const struct report_frame *frame)
{
	g_autofree char *folder = g_get_current_dir();
	const char *file = frame->symbol.file;

	if (!file) {
		printable_append(text, frame->symbol.module ?: "?");
		return;
	}
	if (g_str_has_prefix(file, folder) && file[strlen(folder)] == '/')
		file += strlen(folder) + 1;
	printable_append(text, file);
	if (frame->symbol.line)
		g_string_append_printf(text, ":%" PRIu32, frame->symbol.line);
}

static void frame_print(FILE *out, const struct report_frame *frame, int indent)
{
	const struct frame *symbol = &frame->symbol;
	g_autoptr(GString) text = g_string_new(frame->rank == RANK_OWN ? "* " : "  ");

	if (!frame->name)
		text_append_place(text, frame);
	else if (symbol->is_kernel)
		kernel_frame_append(text, symbol);
	else
		printable_append(text, frame->name);
	if (symbol->file) {
		g_string_append(text, " at ");
		text_append_source(text, frame);
	} else if (frame->name && symbol->module && !symbol->is_kernel) {
		g_string_append(text, " in ");
		printable_append(text, path_base(symbol->module));
	}
	fprintf(out, "%*s%s%s\n", indent, "", text->str, symbol->inlined ? " (inlined)" : "");
}

/* Returns how many more times the @period frames from @at follow themselves. */
static guint repeats_count(const GPtrArray *frames, guint at, guint period)
{
	guint end = at + period;

	while (end < frames->len && frames->pdata[end] == frames->pdata[end - period])
		end++;
	return (end - at) / period - 1;
}

void text_print_stack(FILE *out, struct resolver *resolver, uint32_t stack, int indent)
{
	struct frame_cursor cursor = frame_cursor_at_event(resolver, stack);
	g_autoptr(GPtrArray) frames = g_ptr_array_new();
	enum wire_stop stop = stack_table_stop(resolver->stacks, stack);

	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));)
		g_ptr_array_add(frames, (void *)frame);
	for (guint at = 0; at < frames->len;) {
		guint period = 1;
		guint repeats = 0;

		while (period <= MAX_RECURSION_PERIOD && at + period < frames->len &&
		       !(repeats = repeats_count(frames, at, period)))
			period++;
		if (repeats * period < 2) {
			frame_print(out, frames->pdata[at++], indent);
			continue;
		}
		for (guint i = 0; i < period; i++)
			frame_print(out, frames->pdata[at + i], indent);
		fprintf(out, "%*s  ... the last %s %s\n", indent, "",
			period > 1 ? COUNT_OF(period, "frame") : "frame",
			COUNT_OF(repeats, "more time"));
		at += period * (repeats + 1);
	}
	if (stop != WIRE_STOP_WHOLE || stack_has_frames(cursor.end_stack))
		fprintf(out, "%*s  ... %s\n", indent, "",
			stop == WIRE_STOP_DEPTH ? "cut at the depth limit" : "the rest is unknown");
}

void text_print_warnings(FILE *out, const char *label, const struct warning_list *list)
{
	for (guint i = 0; i < list->items->len; i++) {
		g_autoptr(GString) text = g_string_new(NULL);

		printable_append_lines(text, warning_list_at(list, i)->message, "  ");
		fprintf(out, "%s: %s\n", label, text->str);
	}
}

struct text_table text_table_make(const char *alignments)
{
	return (struct text_table){alignments,
				   g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
}

void text_table_deinit(struct text_table *table)
{
	g_ptr_array_unref(table->rows);
}

void text_table_add(struct text_table *table, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *row = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_ptr_array_add(table->rows, g_strsplit(row, "\t", strlen(table->alignments)));
}

void text_table_print(const struct text_table *table, FILE *out)
{
	long widths[MAX_COLUMNS] = {0};
	g_autoptr(GString) text = g_string_new(NULL);

	g_assert(strlen(table->alignments) <= MAX_COLUMNS);
	for (guint row = 0; row < table->rows->len; row++) {
		char **cells = table->rows->pdata[row];

		/* A row's last cell may run on past the columns that the row leaves empty. */
		for (int i = 0; cells[i]; i++)
			if (cells[i + 1] || (i && table->alignments[i] == 'r'))
				widths[i] = MAX(widths[i], g_utf8_strlen(cells[i], -1));
	}
	for (guint row = 0; row < table->rows->len; row++) {
		char **cells = table->rows->pdata[row];

		g_string_truncate(text, 0);
		for (int i = 0; cells[i]; i++) {
			int padding = MAX(0, widths[i] - g_utf8_strlen(cells[i], -1));
			int before = table->alignments[i] == 'r' && cells[1] ? padding : 0;

			g_string_append_printf(text, "%*s%s%*s", before, "", cells[i],
					       padding - before + (widths[i] ? 2 : 0), "");
		}
		fprintf(out, "%s\n", g_strchomp(text->str));
	}
}
