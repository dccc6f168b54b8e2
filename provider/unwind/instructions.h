/*
 * Recognises the few instructions that tell something about a frame without unwind data. Each
 * function reads only inside @code, which must be readable.
 */
#pragma once

#include "loader/elf_image.h"

/** Whether a call ends at @return_address. Sets @target to where a direct one leads, or to 0. */
bool instructions_call_before(struct range code, uintptr_t return_address, uintptr_t *target);

/** Whether the code at @address only jumps on through a pointer, as an entry of a PLT does. */
bool instructions_are_stub(struct range code, uintptr_t address);

/** Whether the last prologue before @address sets the frame pointer. */
bool instructions_set_frame_pointer(struct range code, uintptr_t address);

/** Whether @return_address is in a function that is nothing but a call, with a 16-byte frame. */
bool instructions_are_trampoline(struct range code, uintptr_t return_address);

/** Whether HotSpot's interpreter goes on at @address after a call, which it makes with a jump. */
bool instructions_resume_interpreter(struct range code, uintptr_t address);

/** Whether signal handlers return to @address, where the kernel gives that code no unwind data. */
bool instructions_return_from_signal(struct range code, uintptr_t address);
