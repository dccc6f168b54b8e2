/*
 * System calls made without libc: none is a cancellation point, passes through a hook of ours or
 * of the program's, or changes errno. A failure returns the negated error number.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/types.h>

#include "compiler.h"

#define NS_PER_MS 1000000LL

/** Takes a call's number and up to six arguments. */
#define SYSTEM_CALL(...) SYSTEM_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_CALL_PADDED(number, a, b, c, d, e, f, ...) \
	system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/** The program has asked for a seccomp filter, so make no system call that can be done without. */
extern bool is_sandboxed HIDDEN;

long system_call(long number, long a, long b, long c, long d, long e, long f);

/** What mmap or mremap has returned, or NULL for an error. */
static inline void *system_call_address(long result)
{
	return (unsigned long)result > -4096UL ? NULL : (void *)result;
}

/** Zeroed private memory, or NULL. */
void *pages_map(size_t bytes);
/** For pages that will all be used: saves a fault or two for each. */
void pages_prepare(void *pages, size_t bytes);
/** As pages_map(), but shared with forked children. */
void *pages_map_shared(size_t bytes);
/** Returns where the grown pages now are, or NULL and leaves them. @pages may be NULL. */
void *pages_grow(void *pages, size_t old_bytes, size_t bytes);
void pages_unmap(void *pages, size_t bytes);

/** Opens for reading. */
int file_open(const char *path);
/** Reads at most @size - 1 bytes from @offset, and ends them with a NUL. */
ssize_t file_read_text(int fd, char *text, size_t size, off_t offset);
/** Maps the file's start, shared and writable, or returns NULL. */
void *file_map(int fd, size_t bytes);
void file_close(int fd);

/**
 * Opens another process's memfd for writing, through a @path below /proc. Its pid may since have
 * gone to another program, so @link is what the path must lead to.
 */
int memfd_open(const char *path, const char *link);
#define MEMFD_LINK(name) "/memfd:" name " (deleted)"

/** Sleeps while *@word is @value, for at most @timeout_ns. It may be in shared memory. */
long futex_wait(uint32_t *word, uint32_t value, int64_t timeout_ns);
void futex_wake(uint32_t *word, int count);

/** The inode of the calling process's pid namespace, or 0 without /proc. */
uint64_t pid_namespace_read(void);

/** A monotonic time that is cheap to read and good to a few milliseconds. */
int64_t coarse_now_ns(void);

/** Whether the eight bytes at @address can be read. */
bool address_is_readable(uintptr_t address);
