/* Makes the sorted index that a linker would have, for tables that came without one. */
#pragma once

#include "unwind/cfi.h"

/** The addresses from the first function of @tables to the last, or an empty range. */
struct range cfi_index_span(const struct cfi_tables *tables);

/**
 * Sets the `sorted` of @tables to its entries for @code, in pages of its own. Tables with a few
 * entries are left to be searched one by one, and so are any for which there is no memory.
 */
void cfi_index_make(struct cfi_tables *tables, struct range code);
void cfi_index_drop(struct cfi_tables *tables);
