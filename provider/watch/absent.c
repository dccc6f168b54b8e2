/* For the libraries that cannot watch functions. */
#include "watch/watch.h"

void watch_pause(void)
{
}

void watch_resume(void)
{
}

void watch_reset_in_child(void)
{
}

void watch_note_unload(const void *block)
{
	(void)block;
}
