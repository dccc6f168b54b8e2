/*
 * Follows a process up to its census, and from there to its end. A graph needs more blocks than the
 * model counts: those that the selection leaves out, and those that a forked child inherits.
 */
#pragma once

#include "analyzer/heap/block_table.h"
#include "analyzer/heap/leak_findings.h"
#include "analyzer/heap/ledger.h"

/** What the books of all processes share. */
struct census_shelf {
	struct census_namer namer;
	const struct ledger *heap;
	struct leak_findings *findings;
	/** From the struct census_moment of a fork to its blocks, while an heir still needs them.
	 */
	GHashTable *bequests;
};

void census_shelf_init(struct census_shelf *shelf, const struct census_namer *namer,
		       const struct ledger *heap, struct leak_findings *findings);
void census_shelf_deinit(struct census_shelf *shelf);

/** For a @process that has `census`. */
struct census_book *census_book_create(struct census_shelf *shelf,
				       const struct trace_process *process);
void census_book_destroy(struct census_book *book);

void census_book_add_uncounted(struct census_book *book, uint64_t address, uint64_t size,
			       uint32_t stack);
/** For every block that is freed, or passed to realloc. */
void census_book_release(struct census_book *book, uint64_t address, bool was_counted);
/** A block that was released, and is not counted, has turned out to live on. */
void census_book_lose_track(struct census_book *book);

/** For a RECORD_CENSUS. @counted holds the process's other blocks. */
void census_book_take_moment(struct census_book *book, const struct block_table *counted);

/** Once the process is gone: adds what its census says of the blocks that are still unfreed. */
void census_book_close(struct census_book *book);
