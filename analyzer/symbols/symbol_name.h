/* From the name that a linker sees to the one that the programmer wrote. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** What a compiler's suffix says about a symbol. Each kind is further from the function's entry. */
enum symbol_role {
	/** The function itself, perhaps renamed: `.lto_priv.0`, `.llvm.123`. */
	SYMBOL_WHOLE,
	/** A copy that some callers use, with other arguments: `.isra.0`, `.constprop.0`. */
	SYMBOL_CLONE,
	/** The rest of a function whose first lines were inlined into its callers: `.part.0`. */
	SYMBOL_TAIL,
	/** Unlikely paths, which are jumped to and never called: `.cold`. */
	SYMBOL_COLD,
	/** An OpenMP region in the function, which its runtime calls: `._omp_fn.0`. */
	SYMBOL_REGION,
};

/** Returns the length of @symbol without its version and compiler's suffixes. @role may be NULL. */
size_t symbol_name_stem(const char *symbol, enum symbol_role *role);

/** Whether it stands for an OpenMP region or task. */
bool symbol_name_is_region(const char *symbol);
/** Whether it is a region's name that, before Clang 17, does not tell whose region it is. */
bool symbol_name_is_bare_region(const char *symbol);

bool symbol_name_is_mangled(const char *symbol);

/** Returns the stem of @symbol, demangled if it is C++ or Rust. The caller frees it. */
char *symbol_name_demangle(const char *symbol);

/** Returns a demangled @function without arguments and parameters. The caller frees it. */
char *symbol_name_of_template(const char *function);

/** How the toolchain's code is known, by a demangled name, where it was linked in without lines. */
bool symbol_name_is_runtime(const char *function);
