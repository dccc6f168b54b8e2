/*
 * The machine code that a borrowed thread runs. Left alone, it always runs on to its end, where it
 * undoes all and goes back to the program: that is why ustack may be killed at any moment. At each
 * halt it sends itself a signal that the program ignores, so that a tracer can step in.
 *
 *   begin:   keep errno; try to take the loader's locks   ─▶ halt
 *   call:    r13 = r12(rdi, rsi, rdx, rcx)                ─▶ halt
 *   finish:  drop the locks; close descriptors; set errno ─▶ last halt
 *            restore the registers and the signal mask    ─▶ the program
 *
 * rbx points at the frame throughout.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/user.h>

#include "analyzer/attach/safe_point.h"

#define TRAMPOLINE_DESCRIPTORS 2

/** On the thread's stack. */
struct trampoline_frame {
	/** Its first 15 words are popped, and then `iretq` takes the five from `rip` on. */
	struct user_regs_struct registers;
	uint64_t signal_mask;
	/** The address of what XRSTOR restores. */
	uint64_t extended_state;
	uint64_t halt_signal;
	/** Addresses in libc. */
	uint64_t errno_location, mutex_trylock, mutex_unlock;
	uint64_t locks[LOADER_LOCK_COUNT];
	/** Where socketpair() may put its descriptors. Like the next, each is closed unless -1. */
	int32_t sockets[TRAMPOLINE_DESCRIPTORS];
	/** Room for a struct cmsghdr, so that recvmsg() can put its descriptors behind it. */
	uint64_t control[2];
	int32_t received[TRAMPOLINE_DESCRIPTORS];
	/** These are the code's own. */
	uint64_t errno_address;
	int32_t errno_value;
};

struct trampoline {
	const uint8_t *code;
	/** Offsets in @code. It begins at 0, and the first halt leaves the thread at @finish. */
	size_t call, finish, last_halt, bytes;
};

struct trampoline trampoline_get(void);
