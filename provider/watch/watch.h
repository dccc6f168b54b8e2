/*
 * Watches functions for `ustack record --probe` and `--slow`. This is what the rest of the
 * provider sees of it. Nothing happens unless libustack-calls.so has started it. The guest, and
 * the provider on other processors than x86-64, have absent.c in its place.
 */
#pragma once

/** From here to watch_resume(), what the calling thread does is the provider's own work. */
void watch_pause(void);
/** Under the guard, once LTTng knows the process: arms a new child, and emits what had to wait. */
void watch_resume(void);
/** In a forked child, which has none of its parent's breakpoints. Pauses. */
void watch_reset_in_child(void);

/** For each block that the loader frees. */
void watch_note_unload(const void *block);
