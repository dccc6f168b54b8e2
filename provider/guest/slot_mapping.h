/*
 * Maps a slot of the shared memory without a descriptor, so that no chroot, change of user or
 * namespace can cut a process off from it.
 */
#pragma once

#include "wire/shared_memory.h"

/** Maps @bytes from @offset of the file that @header is mapped from. NULL if there is no room. */
void *slot_map(struct shared_header *header, size_t offset, size_t bytes);
void slot_unmap(void *slot, size_t bytes);
