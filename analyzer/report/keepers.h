/* Names the roots of a census. One variable, or one function, is one keeper in all processes. */
#pragma once

#include "analyzer/ctf/reader.h"
#include "analyzer/heap/leak_findings.h"
#include "analyzer/report/suppressions.h"
#include "analyzer/symbols/variables.h"

enum keeper_kind {
	KEEPER_GLOBAL,
	KEEPER_THREAD_LOCAL,
	KEEPER_STACK,
	KEEPER_MAPPING,
};

struct root_keeper {
	enum keeper_kind kind;
	/** The variable's or the function's, or NULL. */
	const char *name;
	/** What it is, for one without a name: "a variable". */
	const char *description;
	/** Its module's path, or NULL. */
	const char *module;
	/** Where the variable is defined, or where the function stood. NULL and 0 if unknown. */
	const char *file;
	uint32_t line;
};

/** Borrows all three. @suppressions may be NULL. */
struct keepers *keepers_create(const struct reader *reader, struct resolver *resolver,
			       const struct suppressions *suppressions);
void keepers_destroy(struct keepers *keepers);

/* The members of a struct census_namer whose data is the keepers. */
struct root_name keepers_name_root(const struct census_area *area,
				   const struct census_module *module, uint64_t address,
				   void *keepers);
bool keepers_excuse(uint32_t stack, void *keepers);

/** It lives as long as @keepers. The first for a module's variable reads that one's debug data. */
const struct root_keeper *keepers_get(struct keepers *keepers, uint32_t number);

/** "global", "thread-local", "stack" or "mapping". */
const char *keeper_kind_name(enum keeper_kind kind);
