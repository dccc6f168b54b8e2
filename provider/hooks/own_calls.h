/* Hooks for allocators' own entry points. loader/allocator_libraries.h says how they are reached.
 */
#pragma once

/** For the loader's calls of calloc, one of which comes between mapping a library and binding it.
 */
void own_calls_follow_load(void);
