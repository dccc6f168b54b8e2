#include "analyzer/report/runtime_blocks.h"

/* A library's constructor has nothing but the loader above it. */
static bool rest_is_loaders(struct frame_cursor cursor)
{
	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));) {
		if (frame->runtime_part == RUNTIME_LOADER)
			return true;
		if (frame->runtime_part == RUNTIME_NONE ||
		    frame->runtime_part == RUNTIME_STATIC_POOL)
			return false;
	}
	return false;
}

bool stack_is_runtimes_own(struct resolver *resolver, uint32_t stack)
{
	struct frame_cursor cursor = frame_cursor_at(resolver, stack);

	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));) {
		/* Its strdup or its operator new may be at work for the program. */
		if (frame->runtime_part == RUNTIME_ALLOCATOR)
			return rest_is_loaders(cursor);
		if (frame->runtime_part != RUNTIME_LIBRARY)
			return frame->runtime_part != RUNTIME_NONE;
	}
	return false;
}
