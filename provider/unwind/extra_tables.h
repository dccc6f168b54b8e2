/*
 * Finds the unwind data for an instruction. Most is reached through a module's `.eh_frame_hdr`.
 * The extra tables are an `.eh_frame` without that, a `.debug_frame`, and what JIT compilers give
 * to
 * __register_frame(). A module's file is read only once a stack has passed through code that its
 * index does not cover.
 */
#pragma once

#include "loader/modules.h"
#include "unwind/cfi.h"

/** Those that its `.eh_frame_hdr` leads to, if it has one. */
struct cfi_tables module_tables(const struct loaded_module *module);

/** Sets @tables to those with an entry for @instruction, which is in @module or, if NULL, in none.
 */
bool tables_find(const struct loaded_module *module, uintptr_t instruction,
		 struct cfi_tables *tables);

/** @frames is a list of entries as libgcc takes it, or one FDE as LLVM's libunwind does. */
void extra_tables_register(const void *frames);

/** Under tables_lock: drops what was registered as @frames. Returns the code that it described. */
struct range extra_tables_deregister(const void *frames);

/** Under tables_lock: drops what was read for the module at @code. */
void extra_tables_forget_module(struct range code);
