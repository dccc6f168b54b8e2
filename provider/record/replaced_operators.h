/*
 * Tells an operator new that just calls malloc, whose blocks are seen there, from one over an arena
 * of its own. Calling it to find out could change the program, so this reads its code.
 */
#pragma once

#include "loader/elf_image.h"

/** Whether the function at @address leads, by a few direct calls, to an allocator that is traced.
 */
bool operator_reaches_allocator(uintptr_t address);
