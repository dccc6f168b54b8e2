#include "analyzer/report/backtrace.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/base/printable.h"

void backtracer_init(struct backtracer *backtracer, struct symbolizer *symbolizer,
		     const struct stack_table *stacks)
{
	*backtracer = (struct backtracer){
		.symbolizer = symbolizer,
		.stacks = stacks,
		.modules = g_ptr_array_new(),
		.seen = g_hash_table_new(NULL, NULL),
		.result.frames = g_ptr_array_new(),
	};
}

void backtracer_deinit(struct backtracer *backtracer)
{
	g_ptr_array_unref(backtracer->modules);
	g_hash_table_unref(backtracer->seen);
	g_ptr_array_unref(backtracer->result.frames);
}

static const struct location *leaf_location(const struct stack_table *stacks, uint32_t stack)
{
	return stack_table_location(stacks, stack_table_leaf(stacks, stack));
}

const struct backtrace *backtracer_resolve(struct backtracer *backtracer, uint32_t stack)
{
	struct backtrace *result = &backtracer->result;
	struct location locations[STACK_MAX_DEPTH];
	struct kernel_span span = {0};

	result->stop = stack_table_stop(backtracer->stacks, stack);
	for (; stack_has_frames(stack); stack = stack_table_parent(backtracer->stacks, stack))
		locations[span.count++] = *leaf_location(backtracer->stacks, stack);
	if (span.count && locations[0].module && locations[0].module->kind == MODULE_KERNEL)
		span = symbolizer_kernel_span(backtracer->symbolizer, locations, span.count);
	if (span.is_cut)
		result->stop = WIRE_STOP_BAD_STACK;

	g_ptr_array_set_size(result->frames, 0);
	for (size_t i = span.first; i < span.first + span.count; i++) {
		void *module = (void *)locations[i].module;
		size_t count;
		const struct frame *frames =
			symbolizer_resolve(backtracer->symbolizer, &locations[i], &count);

		for (size_t j = 0; j < count; j++)
			g_ptr_array_add(result->frames, (void *)&frames[j]);
		if (module && !frames[count - 1].function &&
		    g_hash_table_add(backtracer->seen, module))
			g_ptr_array_add(backtracer->modules, module);
	}
	return result;
}

bool backtracer_is_final(const struct backtracer *backtracer, uint32_t stack)
{
	for (; stack_has_frames(stack); stack = stack_table_parent(backtracer->stacks, stack))
		if (!leaf_location(backtracer->stacks, stack)->module)
			return false;
	return true;
}

void backtracer_warn(struct backtracer *backtracer)
{
	for (guint i = 0; i < backtracer->modules->len; i++) {
		const struct module_problem *problem =
			symbolizer_problem(backtracer->symbolizer, backtracer->modules->pdata[i]);
		g_autofree char *message =
			problem ? g_strjoin("\n", problem->headline, problem->details, NULL) : NULL;

		if (message)
			printable_warn(message);
	}
	g_ptr_array_set_size(backtracer->modules, 0);
}

void kernel_frame_append(GString *out, const struct frame *frame)
{
	printable_append(out, frame->function);
	g_string_append_printf(out, "+0x%" PRIx64, frame->function_offset);
	if (frame->module && strcmp(frame->module, "[kernel]") != 0) {
		g_string_append_c(out, ' ');
		printable_append(out, frame->module);
	}
}
