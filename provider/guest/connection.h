/* Finds the collector's memory when a program starts. No descriptor stays open. */
#pragma once

#include "wire/shared_memory.h"

/** Returns the mapped header, or NULL if this process is not being recorded or cannot reach it. */
struct shared_header *connection_open(uint32_t *slot_count);

/** Likewise from a descriptor of the memory, which it leaves open. */
struct shared_header *connection_map(int fd, uint32_t *slot_count);
