#include "plugins/stack_field.h"

#include <inttypes.h>

#include "analyzer/base/path.h"
#include "analyzer/base/printable.h"
#include "analyzer/ctf/saved_stack.h"
#include "plugins/class_copy.h"
#include "plugins/mip.h"

#define MAX_CACHED_FRAMES (4 << 20)

enum {
	MEMBER_BIN,
	MEMBER_FUNC,
	MEMBER_SRC,
	MEMBER_COUNT
};

struct frame_text {
	char *members[MEMBER_COUNT];
};

void stack_field_class_append(bt_trace_class *trace_class, bt_field_class *payload)
{
	static const char *const names[MEMBER_COUNT] = {"bin", "func", "src"};
	bt_field_class *frame = object_require(bt_field_class_structure_create(trace_class));

	for (int i = 0; i < MEMBER_COUNT; i++)
		structure_take_member(frame, names[i], bt_field_class_string_create(trace_class));
	structure_take_member(payload, STACK_FIELD_NAME,
			      mip_array_class_create(trace_class, frame));
	bt_field_class_put_ref(frame);
}

static void frame_text_destroy(void *item)
{
	struct frame_text *text = item;

	for (int i = 0; i < MEMBER_COUNT; i++)
		g_free(text->members[i]);
	g_free(text);
}

void stack_writer_init(struct stack_writer *writer, struct symbolizer *symbolizer,
		       const struct stack_table *stacks, bool has_full_paths)
{
	*writer = (struct stack_writer){
		.has_full_paths = has_full_paths,
		.frames = g_hash_table_new_full(NULL, NULL, NULL, frame_text_destroy),
		.stacks =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
	};
	backtracer_init(&writer->backtracer, symbolizer, stacks);
}

void stack_writer_deinit(struct stack_writer *writer)
{
	backtracer_deinit(&writer->backtracer);
	g_hash_table_unref(writer->stacks);
	g_hash_table_unref(writer->frames);
}

static void path_append(const struct stack_writer *writer, GString *out, const char *path)
{
	printable_append(out, writer->has_full_paths ? path : path_base(path));
}

static struct frame_text *frame_text_find(struct stack_writer *writer, const struct frame *frame)
{
	struct frame_text *text = g_hash_table_lookup(writer->frames, frame);

	if (text)
		return text;

	GString *bin = g_string_new(NULL);
	GString *func = g_string_new(NULL);
	GString *src = g_string_new(NULL);

	if (frame->module) {
		path_append(writer, bin, frame->module);
		g_string_append_c(bin, frame->is_kernel ? '@' : '+');
	}
	g_string_append_printf(bin, "0x%" PRIx64, frame->address);
	if (frame->function && frame->is_kernel)
		kernel_frame_append(func, frame);
	else
		printable_append(func, frame->function ?: SAVED_STACK_UNKNOWN);
	path_append(writer, src, frame->file ?: SAVED_STACK_UNKNOWN);
	if (frame->file && frame->line)
		g_string_append_printf(src, ":%" PRIu32, frame->line);

	text = g_new(struct frame_text, 1);
	*text = (struct frame_text){
		{g_string_free(bin, FALSE), g_string_free(func, FALSE), g_string_free(src, FALSE)}};
	g_hash_table_insert(writer->frames, (void *)frame, text);
	return text;
}

/* Returns a reference to the texts of @stack. One that ends early has NULL as its last. */
static GPtrArray *stack_texts(struct stack_writer *writer, uint32_t stack)
{
	GPtrArray *texts = g_hash_table_lookup(writer->stacks, GUINT_TO_POINTER(stack));

	if (texts)
		return g_ptr_array_ref(texts);

	const struct backtrace *backtrace = backtracer_resolve(&writer->backtracer, stack);

	texts = g_ptr_array_sized_new(backtrace->frames->len + 1);
	for (guint i = 0; i < backtrace->frames->len; i++)
		g_ptr_array_add(texts, frame_text_find(writer, backtrace->frames->pdata[i]));
	if (backtrace->stop != WIRE_STOP_WHOLE)
		g_ptr_array_add(texts, NULL);
	backtracer_warn(&writer->backtracer);
	if (writer->cached_frames > MAX_CACHED_FRAMES) {
		g_hash_table_remove_all(writer->stacks);
		writer->cached_frames = 0;
	}
	if (backtracer_is_final(&writer->backtracer, stack)) {
		g_hash_table_insert(writer->stacks, GUINT_TO_POINTER(stack),
				    g_ptr_array_ref(texts));
		writer->cached_frames += texts->len;
	}
	return texts;
}

static void frames_write(bt_field *field, uint64_t first, const GPtrArray *texts, guint count)
{
	static const struct frame_text cut_mark = {{"...", "...", "..."}};

	for (guint i = 0; i < count; i++) {
		const struct frame_text *text = texts->pdata[i] ?: &cut_mark;
		bt_field *frame = bt_field_array_borrow_element_field_by_index(field, first + i);

		for (int member = 0; member < MEMBER_COUNT; member++)
			status_require(bt_field_string_set_value(
				bt_field_structure_borrow_member_field_by_index(frame, member),
				text->members[member]));
	}
}

void stack_writer_fill(struct stack_writer *writer, const struct record *record, bt_field *field)
{
	g_autoptr(GPtrArray) kernel = record->kernel_stack != STACK_NONE
					      ? stack_texts(writer, record->kernel_stack)
					      : NULL;
	g_autoptr(GPtrArray) user = stack_texts(writer, record->stack);
	guint kernel_count = kernel ? kernel->len : 0;
	guint user_count = user->len;

	/* Other events have `truncated` to say so, or never had more than their `ip`. */
	if (user_count && !user->pdata[user_count - 1] && !record->has_callstack_context)
		user_count--;
	status_require(bt_field_array_dynamic_set_length(field, kernel_count + user_count));
	frames_write(field, 0, kernel, kernel_count);
	frames_write(field, kernel_count, user, user_count);
}
