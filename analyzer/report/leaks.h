/* What a report says of leaks: whether its censuses can be trusted, and what they found, by site.
 */
#pragma once

#include "analyzer/heap/profile.h"
#include "analyzer/report/keepers.h"
#include "analyzer/report/sites.h"

/** The blocks of one site that one keeper is charged with. */
struct kept_blocks {
	uint32_t site;
	/** For keepers_get(). */
	uint32_t keeper;
	struct block_sum all;
	/** Those that another keeper reaches too. */
	struct block_sum shared;
	/** The way by which most of the bytes come, and how many those are. */
	uint32_t way;
	uint64_t way_bytes;
};

/** The leaked blocks of one site that hang from blocks of one site, or are those first blocks. */
struct leak_part {
	uint32_t first_site;
	uint32_t site;
	struct block_sum all;
	struct block_sum indirect;
};

struct leaks {
	/** Whether some process has a census. Only then do the figures by class mean anything. */
	bool has_census;
	/** Whether the trace was recorded with `--leaks`. */
	bool is_wanted;
	/** Whether the free memory of some process counted as a root, which may hide leaks. */
	bool is_lenient;
	/** Why some or all of the unfreed blocks have no class. Empty if all have one. */
	struct warning_list gaps;
	/** Whether, besides, every program that ran is in the trace. It may still be incomplete. */
	bool is_enough;
	/** Of struct kept_blocks, by site and then largest first, and of struct leak_part. */
	GArray *holdings;
	GArray *parts;
	struct keepers *keepers;
	const struct leak_findings *findings;
	/** By the index of a process. */
	bool *is_counted;
};

/**
 * Gives the heap's cells their runtime blocks and their classes, and so comes before the site
 * tables. Adds to @notes what the reader should know.
 */
void leaks_init(struct leaks *leaks, const struct profile *profile, const struct reader *reader,
		struct resolver *resolver, struct keepers *keepers, struct warning_list *notes);
void leaks_group(struct leaks *leaks, const struct site_table *heap);
void leaks_deinit(struct leaks *leaks);

/** Fails, with the reason, if there is no census. */
bool leaks_require(const struct leaks *leaks, GError **error);

/** Returns the first of @site's @count holdings. */
const struct kept_blocks *leaks_of_site(const struct leaks *leaks, uint32_t site, guint *count);

/** Returns the sites on @holding's way as an array of uint32_t, from its keeper on. */
GArray *holding_way(const struct leaks *leaks, const struct site_table *heap,
		    const struct kept_blocks *holding);
