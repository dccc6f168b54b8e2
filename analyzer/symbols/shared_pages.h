/*
 * Bytes that can appear at a second address without being copied. libdw reads one contiguous image,
 * and a section of gigabytes, or one that a thousand split units share, must be part of that.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/** Returns @size writable zeroes, or NULL if there is no room. */
GBytes *shared_pages_allocate(size_t size);

/** Returns the first @size bytes of the file @fd, read-only, or NULL with errno set. */
GBytes *shared_pages_map_file(int fd, size_t size);

/** Returns where @content will lie in a whole that is taken up to *@end, and moves that past it. */
size_t shared_pages_reserve(GBytes *content, size_t *end);

/**
 * Makes @content appear at @place, which is what shared_pages_reserve() gave, within the result of
 * shared_pages_allocate(). What is small, or does not come from this file's functions, is copied.
 */
void shared_pages_place(GBytes *content, uint8_t *place);
