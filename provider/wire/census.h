/*
 * What a traced process and the census agree on: the guide, which the scanner reads out of the
 * process's memory, and the request of a process that is about to exit. Both ends come from one
 * build, so this may change, and CENSUS_GUIDE_MAGIC with it.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/** Holds the name of the abstract socket at which `ustack record --leaks` takes requests. */
#define CENSUS_SOCKET_VARIABLE "USTACK_CENSUS"

#define CENSUS_GUIDE_MAGIC UINT64_C(0x3265646975677375)
#define CENSUS_MAX_FORKS 16
#define CENSUS_FIRST_CLAIMS 128
#define CENSUS_MORE_CLAIMS (1 << 20)

enum census_owner {
	/** Nothing is known of the memory, so it may hold the program's pointers. */
	CENSUS_OWNER_PROGRAM = 1,
	CENSUS_OWNER_TRACER,
	CENSUS_OWNER_ALLOCATOR,
};

/** Says whose some memory is from now on. A later claim overrides an earlier one. */
struct census_claim {
	uint64_t start;
	uint64_t bytes;
	/** An enum census_owner, or 0 while the claim is being written. */
	uint64_t owner;
};

/** A fork that a process descends from: who made it, and when, on CLOCK_MONOTONIC. */
struct census_fork {
	uint64_t instance;
	uint64_t time_ns;
};

/** Lies among the library's variables, where its first two words give it away. */
struct census_guide {
	uint64_t magic;
	uint64_t own_address;
	uint64_t token;
	/** As in the `process` event. */
	uint64_t instance;
	uint64_t sample_bytes;
	/** As the process sees it. A child that is not recorded by itself has its parent's. */
	uint64_t pid;

	/** The addresses of `_r_debug`, of the first frame, and of an allocator other than libc. */
	uint64_t loader_state;
	uint64_t stack_end;
	uint64_t allocator;
	/** 0, or the `free` that the program called before it was attached to. */
	uint64_t earlier_free;

	/** From a thread's pointer to a byte that has `tracer_bit` set in the tracer's threads. */
	int64_t guard_offset;
	uint64_t tracer_bit;
	/** Likewise to one that is set while realloc has a block that the trace does not show. */
	int64_t moving_offset;
	/** Likewise to one that the census sets, to have the thread wait where realloc ends. */
	int64_t awaited_offset;

	/** The oldest first. Those that do not fit are only counted. */
	uint64_t fork_count;
	struct census_fork forks[CENSUS_MAX_FORKS];

	/** The claims after the first go to the array at `more_claims`, or are only counted. */
	uint64_t claim_count;
	uint64_t more_claims;
	struct census_claim first_claims[CENSUS_FIRST_CLAIMS];
};

/** The process waits until the connection is closed. */
struct census_request {
	uint64_t token;
	/** That of the thread which is ending the process. */
	uint64_t thread_pointer;
};
