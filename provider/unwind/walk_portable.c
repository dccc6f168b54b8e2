/* The walker of architectures that have no fast walk. */
#include "unwind/shortcuts.h"
#include "unwind/walk_library.h"

bool walker_capture(struct walker *walker, const void *frame, uint32_t max_depth)
{
	(void)frame;
	return walk_library(walker, false, max_depth);
}

bool walker_capture_context(struct walker *walker, const ucontext_t *context, uint32_t max_depth)
{
	(void)context;
	return walk_library(walker, true, max_depth);
}

bool walker_may_be_below_hook(struct walker *walker)
{
	walk_library(walker, false, WIRE_MAX_DEPTH);
	return walker->may_be_below_hook;
}

void shortcut_learn(const struct walker *walker, struct shortcut *shortcut, uint32_t stack_id)
{
	/* This walk does not know which words it has read. */
	(void)walker;
	(void)shortcut;
	(void)stack_id;
}

void walker_forget(struct range code)
{
	/* This walk caches nothing. */
	(void)code;
}

/* The compiler's unwinder has been told of these itself. */
void walker_register_frames(const void *frames)
{
	(void)frames;
}

void walker_deregister_frames(const void *frames)
{
	(void)frames;
}
