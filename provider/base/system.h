/*
 * System calls made directly: none is a cancellation point, and no hook acts on one.
 * They may change errno.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define NS_PER_MS 1000000LL

/** Zeroed private memory, or NULL. */
void *pages_map(size_t bytes);
/** Likewise, but shared with forked children. */
void *pages_map_shared(size_t bytes);
/** Returns where the grown pages now are, or NULL and leaves them. @pages may be NULL. */
void *pages_grow(void *pages, size_t old_bytes, size_t bytes);
void pages_unmap(void *pages, size_t bytes);

/** Opens for reading. */
int file_open(const char *path);
/** Reads at most @size - 1 bytes from @offset, and ends them with a NUL. */
ssize_t file_read_text(int fd, char *text, size_t size, off_t offset);
void file_close(int fd);

/** Sleeps while *@word is @value, for at most @timeout_ns. */
void futex_wait(uint32_t *word, uint32_t value, int64_t timeout_ns);
void futex_wake(uint32_t *word);
void sleep_ns(int64_t duration_ns);
/** How often the calling thread has slept outside sleep_ns(), or 0 if the kernel does not say. */
long thread_count_sleeps(void);

/** A monotonic time that is cheap to read and good to a few milliseconds. */
int64_t coarse_now_ns(void);

/** A signal that signals_block() leaves alone, or 0. */
extern int signals_spared;

/** Blocks every signal that a program can handle, and returns the mask to restore. */
uint64_t signals_block(void);
void signals_restore(uint64_t mask);
/** Runs the handlers of the signals that signals_block() has kept waiting. */
void signals_admit(void);

/** Whether the eight bytes at @address can be read. Leaves errno alone. */
bool address_is_readable(uintptr_t address);
