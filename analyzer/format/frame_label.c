#include "analyzer/format/frame_label.h"

#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"

void frame_label_append(GString *text, const struct report_frame *frame)
{
	if (frame->name)
		printable_append(text, frame->name);
	else
		text_append_place(text, frame);
}

const char *stack_root_label(const struct resolver *resolver, uint32_t stack)
{
	if (!stack_has_frames(stack))
		return "[no stack]";
	return stack_table_stop(resolver->stacks, stack) == WIRE_STOP_WHOLE ? NULL : "[truncated]";
}
