/*
 * Watches functions for `ustack record --probe` and `--slow`. This is what the rest of the
 * provider sees of it. Nothing happens unless libustack-calls.so has started it.
 */
#pragma once

#include <stdbool.h>

#ifdef __x86_64__
/** From here to calls_resume(), what the calling thread does is the provider's own work. */
void calls_pause(void);
/** Under the guard, once LTTng knows the process: arms a new child, and emits what had to wait. */
void calls_resume(void);
/** In a forked child, which has none of its parent's breakpoints. Pauses. */
void calls_reset_in_child(void);

/** For each block that the loader frees. */
void calls_note_unload(const void *block);
/** While the process ends: tells `ustack record` what was missed. */
void calls_account(void);

bool calls_own_descriptor(int fd);
#else
#define calls_pause() ((void)0)
#define calls_resume() ((void)0)
#define calls_reset_in_child() ((void)0)
#define calls_note_unload(block) ((void)(block))
#define calls_account() ((void)0)
#define calls_own_descriptor(fd) false
#endif
