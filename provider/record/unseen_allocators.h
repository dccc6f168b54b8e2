/* Finds the allocators whose calls never reach a hook, and adds a notice that names each. */
#pragma once

#include "loader/elf_image.h"

/** At the start of a recording: looks at the executable and at the libraries that are there. */
void unseen_allocators_survey(void);

/** Whether calls of the allocator's own function @name miss the hooks. */
bool own_call_is_unseen(const char *name);

/** The program, from @caller, has reserved memory as allocators do. Looks at that module, once. */
void unseen_allocators_note_reservation(uintptr_t caller);

/** Adds the notice that the allocations and frees of the module at @path were not seen. */
void unseen_allocator_tell(const char *path, const char *cause);

#define UNSEEN_OWN_CALL                                                                            \
	" were not all seen: it uses an allocator's own functions that are not traced here, such " \
	"as mimalloc's heaps; use malloc, or report them as a pool"
#define UNSEEN_OPERATOR                                                                         \
	" were not all seen: its operator new does not call malloc directly; make it so while " \
	"recording"
