/*
 * Puts the hooks of a guest that was loaded late between the program and the functions that they
 * stand for. Each word that the loader has filled with such a function's address is changed. So is
 * the function's dynamic symbol, through which lazy calls and later libraries will be bound.
 *
 * Call these where no module can come or go: under the loader's locks, or in a forked child.
 */
#pragma once

#include <stdbool.h>

/** Once, as the guest is loaded: the rest must not call the loader, which may allocate. */
void rebind_prepare(void);

/** Returns false if some word could not be changed. */
bool rebind_to_hooks(void);

/** Undoes that, in the later libraries too. Copies of a hook's address stay good for ever. */
void rebind_to_originals(void);
