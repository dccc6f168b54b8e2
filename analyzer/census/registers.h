/* All that the census knows of a processor. Registers go by their numbers in DWARF. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#if defined(__aarch64__)
#define REGISTER_COUNT 32
#define REGISTER_SP 31
#define CALLEE_SAVED_REGISTERS 0x3ff80000U
#define RED_ZONE_BYTES 0
/** Takes the signature off a return address. */
#define CODE_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)
/** Whether static thread-local data lies above the thread's pointer, and its descriptor below. */
#define TLS_IS_ABOVE_POINTER 1
/** From the thread's pointer to the address of its vector of modules' thread-local data. */
#define TLS_VECTOR_OFFSET 0
#else
#define REGISTER_COUNT 17
#define REGISTER_SP 7
#define CALLEE_SAVED_REGISTERS 0xf048U
#define RED_ZONE_BYTES 128
#define CODE_ADDRESS_MASK UINT64_MAX
#define TLS_IS_ABOVE_POINTER 0
#define TLS_VECTOR_OFFSET 8
#endif

struct thread_registers {
	uint64_t general[REGISTER_COUNT];
	uint64_t pc;
	uint64_t thread_pointer;
	bool is_in_system_call;
};

/* Each is for a thread that the calling one has stopped with ptrace. */

/** Fails, with errno set, also on a processor that is not known here. */
bool registers_read(pid_t tid, struct thread_registers *registers);

/** Appends the words of its vector registers to @values, an array of uint64_t. */
void registers_read_vectors(pid_t tid, GArray *values);

/** If the stop has made its system call fail with EINTR, has the kernel start that call again. */
void registers_undo_interruption(pid_t tid);
