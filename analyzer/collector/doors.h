/*
 * Hands the rings' memory to a new program that cannot open it through /proc, because it runs as
 * another user or in another namespace. Anyone can connect, but must know the recording's token.
 */
#pragma once

#include "wire/shared_memory.h"

struct doors {
	char name[SHARED_NAME_BYTES];
	/** By enum shared_door. -1 where that socket could not be made. */
	int listeners[DOOR_COUNT];
	uint64_t token;
	int memory_fd;
};

void doors_open(struct doors *doors, uint64_t token, int memory_fd);
void doors_close(struct doors *doors);

/** Answers one process that waits at @listener. */
void doors_serve(const struct doors *doors, int listener);
