/* The functions that the hooks stand in front of: the next definition of each after ours. */
#pragma once

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler.h"
#include "loader/elf_image.h"
#include "loader/operators.h"

/* C23's, which the C library may not declare yet. */
void free_sized(void *ptr, size_t size);
void free_aligned_sized(void *ptr, size_t alignment, size_t size);

/* What pthread_atfork(), which is linked statically into each caller, calls. */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
		      void *owner);

/* Those that are always there. An allocator may call syscall() while the rest are looked up. */
/* clang-format off */
#define NEXT_FUNCTIONS(X)                                                                        \
	X(syscall) X(sbrk)                                                                       \
	X(malloc) X(free) X(calloc) X(realloc) X(posix_memalign) X(aligned_alloc) X(memalign)    \
	X(valloc) X(pvalloc)                                                                     \
	X(mmap) X(munmap) X(mremap)                                                              \
	X(execve) X(execvpe) X(fexecve) X(execveat) X(posix_spawn) X(posix_spawnp)               \
	X(system) X(popen) X(_exit) X(quick_exit) X(daemon) X(__register_atfork)                 \
	X(dlclose) X(pthread_setname_np)
/* clang-format on */

#define NEXT_MEMBER(name) __typeof__(name) *(name);

/** Every form of operator new or delete fits this: none has more than three word arguments. */
typedef void *(*operator_function)(uintptr_t, uintptr_t, uintptr_t);

/** What C++ calls around the initializer of a local static. */
enum guard_function {
	CXA_GUARD_ACQUIRE,
	CXA_GUARD_RELEASE,
	CXA_GUARD_ABORT,
	CXA_GUARD_FUNCTION_COUNT
};

static inline const char *guard_function_name(enum guard_function function)
{
	static const char *const names[] = {"__cxa_guard_acquire", "__cxa_guard_release",
					    "__cxa_guard_abort"};

	return names[function];
}

struct next {
	bool is_resolved;
	/** This is a guest that was loaded into a running process, behind all that it stands for.
	 */
	bool is_attached;
	/** The dynamic loader's addresses, and those of an allocator that is not libc. */
	struct range loader, allocator;
	NEXT_FUNCTIONS(NEXT_MEMBER)
	NEXT_MEMBER(free_sized)
	NEXT_MEMBER(free_aligned_sized)
	int (*prctl)(int option, ...);
	/** From glibc 2.39. They give a descriptor in place of the pid. */
	__typeof__(posix_spawn) *pidfd_spawn, *pidfd_spawnp;
	operator_function operators[OPERATOR_COUNT];
	/** Whether to record this operator new itself, rather than the calls that it makes. */
	bool records_new[OPERATOR_COUNT];
	/** Whether the operators are the C++ library's own, which only call our malloc and free. */
	bool operators_are_plain;
	/** NULL where no C++ library was loaded at the start. */
	void *guards[CXA_GUARD_FUNCTION_COUNT];
};

extern struct next next HIDDEN;

void next_resolve_now(void);
/** The hooks define this, for what must be done before the first of their calls goes on. */
void next_on_resolved(void);

/** The definition that the hook @name stands in front of. Use it in place of dlsym(RTLD_NEXT). */
void *next_find(const char *name);

/** As next_find(), for a name that may be missing: then it allocates no message. */
void *next_find_optional(const char *name);

/** For hooks that may be the first of ours to be called. */
ALWAYS_INLINE void next_resolve(void)
{
	if (UNLIKELY(!next.is_resolved))
		next_resolve_now();
}

/** Whether @address is in the allocator's library, where that is not libc. */
static inline bool next_is_allocators(const void *address)
{
	return range_has(next.allocator, (uintptr_t)address);
}

/** Finds a C++ function that was not loaded at the start, in any module. Aborts if none has it. */
void *next_find_cxx(const char *name);

/** Whether the program's calls of malloc are bound to a definition ahead of ours. */
bool next_malloc_is_overridden(void);
