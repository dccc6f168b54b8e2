/*
 * The breakpoints that all threads share. Each is on a watched function's entry, or, while one is
 * spare, on the function that the loader calls when its list of modules changes. Changes come only
 * from the one thread at a process's start, or under the loader's lock.
 */
#pragma once

#include "loader/elf_image.h"
#include "watch/plan.h"

/** A breakpoint's tag is this plus its slot's index. The one after the last is for returns. */
#define SLOT_TAG 0x75737461636b00ULL
#define RETURN_TAG (SLOT_TAG + CALLS_MAX_SLOTS)

struct slot {
	int fd;
	/** 0 while it is spare. */
	uintptr_t address;
	/** NULL unless it is on an entry. */
	const struct link_map *module;
	/** The watches of that entry. */
	uint32_t watches;
	/** The provider calls this function too, and perhaps stands in front of it. */
	bool is_in_libc, is_hooked;
	/** The function can jump back to that entry. */
	bool is_loop_head;
	/** Its debug register has gone to the threads' breakpoints for returns. */
	bool is_ceded;
	/** The traps that were handled in time, and the others that have been reported. */
	uint64_t handled, reported;
};

extern struct slot slots[CALLS_MAX_SLOTS] HIDDEN;

/** The loader counts as part of it. */
bool image_is_libc(const struct elf_image *image);

/** Gives the calling thread, and those that it starts, the breakpoints. */
void slots_open(void);
/** In a forked child. The slots keep their addresses for slots_open(). */
void slots_close(void);

/** Whether a debug register is left for each thread's breakpoint for returns. */
bool slots_leave_room(void);

/** Follows the loader's list: frees the slots of modules that are gone, and searches new ones. */
void slots_update(void);
/** Frees the slots of @module, which may be any block that the loader frees. */
void slots_forget(const void *module);
/** Takes all breakpoints away for good. */
void slots_disarm(void);

/** Reports the hits that the kernel has counted and the handler has not. */
void slots_account(void);
