/* Which implementation of an IFUNC this machine uses, known for the libraries that we use too. */
#pragma once

#include "analyzer/symbols/symbol_table.h"

enum ifunc_choice {
	IFUNC_UNKNOWN,
	IFUNC_IN_FILE,
	IFUNC_ELSEWHERE,
};

/** Loads nothing. With IFUNC_IN_FILE it sets @address, as the file at @path numbers it. */
enum ifunc_choice ifunc_choice_find(const char *path, const struct symbol *indirect,
				    uint64_t *address);
