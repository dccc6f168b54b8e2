/* From a name that a user typed to the entry points of that function in one file, for probes. */
#pragma once

#include "analyzer/symbols/symbolizer_types.h"

enum function_search_outcome {
	FUNCTION_FOUND,
	FUNCTION_UNKNOWN,
	/** The name fits functions with different full names. */
	FUNCTION_AMBIGUOUS,
	/** Every call was inlined, so it has no entry. */
	FUNCTION_INLINED,
	/** An IFUNC: its symbol is only the code that picks an implementation at load time. */
	FUNCTION_INDIRECT,
};

struct function_entry {
	/** As the file numbers it. */
	uint64_t address;
	/** A compiler's variant of the function, whose registers may not hold the declared
	 * arguments. */
	bool is_clone;
	/** The function can jump back to it, so a pass need not be a call. */
	bool is_loop_head;
};

struct function_search {
	enum function_search_outcome outcome;
	/** FUNCTION_FOUND: its full name. */
	char *function;
	/**
	 * FUNCTION_FOUND: of struct function_entry, by address. Static functions of one name in
	 * several sources, a constructor's variants and clones each add one.
	 */
	GArray *entries;
	/** How many of its calls were inlined, and so pass no entry. 0 without debug data. */
	unsigned inlined_calls;
	/**
	 * Sorted names. Unknown: similar ones. Ambiguous: those that fit. Inlined: the functions
	 * that hold its code. Indirect: the implementation in use, or else all that it refers to.
	 */
	GPtrArray *candidates;
	/** Unless found, for the user: a line that says what is wrong, then the first candidates.
	 */
	char *message;
	/** Whether the name fits only once leading scopes are left out. */
	bool lacks_scopes;
	/** The file's build ID, or NULL. */
	char *build_id;
};

typedef struct function_search FunctionSearch;

/**
 * Looks for @name in the ELF file at @path and in its separate debug file. @name is a symbol, or a
 * demangled name that may leave out parameters, template arguments and leading scopes; the closest
 * fit wins. `.cold` parts are never entries, and a `.part` is one only if the function has no
 * other, since the whole function jumps to it. Fails only if the file or an option cannot be read.
 */
struct function_search *function_search_run(const struct symbolizer_options *options,
					    const char *path, const char *name, GError **error);
void function_search_destroy(struct function_search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FunctionSearch, function_search_destroy)
