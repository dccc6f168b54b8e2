/*
 * The allocators that have entry points of their own beside the C library's, such as jemalloc's
 * mallocx. Ours cannot simply stand in front of those: programs test for them by weak references,
 * and would find ours where there is no such allocator. So each is redirected where it is defined.
 */
#pragma once

#include "loader/elf_image.h"

/** Whether @path is a shared jemalloc, tcmalloc, mimalloc or TBB allocator. */
bool library_is_allocator(const char *path);

bool library_is_cxx_runtime(const char *path);

bool name_is_operator_new(const char *name);

/** Whether @name is a function of one of those allocators that allocates or frees. */
bool name_is_allocators_own(const char *name);

/** Whether @name is one of the C library's functions that allocate or free. */
bool name_is_malloc_family(const char *name);

/** Whether lookups of @symbol in @image lead to this library. */
bool symbol_is_redirected(const struct elf_image *image, const ElfW(Sym) * symbol);

/** Makes lookups of @symbol in @image lead to @hook from now on. Slots that are bound stay so. */
bool symbol_redirect(const struct elf_image *image, const ElfW(Sym) * symbol, uintptr_t hook);

/**
 * A library that is opened with RTLD_DEEPBIND finds the C library's malloc ahead of ours. Where
 * that is what ours calls anyway, this makes the C library's own symbols lead to ours.
 */
void libc_redirect(void);
