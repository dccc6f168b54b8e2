/* Says what comes before a word that may be a return address, without trusting it. */
#pragma once

#include "loader/elf_image.h"

enum call_kind {
	/** No call, or no executable memory. */
	CALL_NONE,
	/** Through a pointer or a PLT, so it may have led anywhere. */
	CALL_INDIRECT,
	CALL_DIRECT,
	/** See instructions_are_trampoline(). */
	CALL_IN_TRAMPOLINE,
	/** No call: the kernel put the address there, for a signal handler to return to. */
	CALL_FROM_KERNEL,
};

struct call_site {
	enum call_kind kind;
	/** Of a CALL_DIRECT. */
	uintptr_t target;
};

/** The executable segment of @image that holds @address, or an empty range. */
struct range image_code_at(const struct elf_image *image, uintptr_t address);

/** CALL_NONE outside every module. Takes no lock and makes no system call. */
struct call_site call_site_in_module(uintptr_t return_address);

/**
 * Also for generated code, whose memory it looks up in /proc the first time. A cache of fixed size
 * remembers those answers.
 */
struct call_site call_site_anywhere(uintptr_t return_address);
