/*
 * Turns one process's run-time addresses into stacks, by the modules that it has at that moment.
 *
 * An address outside every known module is an orphan. It gets a location of its own, which is
 * changed in place if a module is later announced that was there whenever the address was seen.
 */
#pragma once

#include "analyzer/base/id_map.h"
#include "analyzer/symbols/module_map.h"
#include "analyzer/trace/stack_table.h"

/** How many outer frames a stack can take over from the one before. */
#define REUSED_FRAMES 64

struct address_space {
	struct stack_table *stacks;
	int32_t pid;
	struct module_map map;
	/** From an address in a module to its location plus one. Emptied when the map changes. */
	struct id_map locations;
	/** From an address to its struct orphan. */
	GHashTable *orphans;
	/** The orphans that can no longer get a module. */
	uint64_t abandoned;
	/** Whether the provider has told of a module, as it does of each before its first frame. */
	bool has_provider_modules;
	/** When the newest orphan was first seen. */
	int64_t last_orphan_ns;

	/** The last stack, outermost first, as far as its frames were in modules. */
	uint32_t last_root;
	uint32_t last_count;
	uint64_t last_addresses[REUSED_FRAMES];
	uint32_t last_stacks[REUSED_FRAMES];
};

struct address_space *address_space_create(struct stack_table *stacks, int32_t pid);
void address_space_destroy(struct address_space *space);

/** Adds @mapping, which has been there from @since_ns, unless a more trusted one is in its way. */
void address_space_map(struct address_space *space, const struct mapping *mapping,
		       int64_t since_ns);

/** Gives orphans the module of a @mapping that is gone. */
void address_space_recall(struct address_space *space, const struct mapping *mapping,
			  int64_t since_ns, int64_t until_ns);

/** @mapping is one of the map's own. */
void address_space_unmap(struct address_space *space, const struct mapping *mapping);
void address_space_unmap_stale(struct address_space *space, int64_t time_ns);

/** Gives up on the orphans from @start up to @end: what was there has gone unannounced. */
void address_space_abandon(struct address_space *space, uint64_t start, uint64_t end);

/** Returns the stack of the @count return @addresses, innermost first, that ends with @stop. */
uint32_t address_space_stack(struct address_space *space, const uint64_t *addresses, size_t count,
			     enum wire_stop stop, int64_t time_ns);

/** Whether @stack has an orphan, first seen after @since_ns, that may still get a module. */
bool address_space_awaits(const struct address_space *space, uint32_t stack, int64_t since_ns);

/** How many distinct addresses have no module. */
uint64_t address_space_unknown_count(const struct address_space *space);
