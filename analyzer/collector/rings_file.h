/* The collector's hold on the shared memory, whose layout is in provider/wire/shared_memory.h. */
#pragma once

#include <glib.h>

#include "wire/shared_memory.h"

struct rings_file {
	int fd;
	struct shared_header *header;
	/** A multiple of 64. */
	uint32_t slot_count;
	/** Each slot's mapping, or NULL until it is first needed. */
	struct shared_ring **slots;
};

/** Makes the memory. Guests take the calling thread's end for the collector's. */
bool rings_file_create(struct rings_file *file, uint64_t token, bool is_blocking, GError **error);
void rings_file_deinit(struct rings_file *file);

/** Returns NULL if the collector has no address space left. */
struct shared_ring *rings_file_slot(struct rings_file *file, uint32_t slot);

/** Clears a slot and lets a guest claim it again. With @frees_pages its memory is given back. */
void rings_file_release(struct rings_file *file, uint32_t slot, bool frees_pages);
