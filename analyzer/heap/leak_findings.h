/* What the censuses of a trace found, by the heap's cells. It has no names: the report adds them.
 */
#pragma once

#include "analyzer/base/id_map.h"
#include "analyzer/base/warning_list.h"
#include "analyzer/trace/census_file.h"

/** Where roots of several ranks reach a block, it is charged to the first. */
enum root_rank {
	ROOT_VARIABLE,
	ROOT_FRAME,
	ROOT_MAPPING,
	/** The runtimes' variables, and blocks that are excused. */
	ROOT_RUNTIME,
	ROOT_RANK_COUNT,
};

/** A variable, a function's frame or the like. The one who names them picks the numbers. */
struct root_name {
	uint32_t keeper;
	enum root_rank rank;
};

/** What only names can tell. */
struct census_namer {
	/** @module may be NULL. With no @area it is asked for the keeper of excused blocks. */
	struct root_name (*name_root)(const struct census_area *area,
				      const struct census_module *module, uint64_t address,
				      void *data);
	/** Whether the blocks of @stack are the runtime's, or suppressed, and so are roots. */
	bool (*excuses)(uint32_t stack, void *data);
	void *data;
};

/** The start of the shortest path to some blocks: a keeper, and then blocks of distinct stacks. */
struct keeper_way {
	uint32_t keeper;
	/** The way without its last step, and a cell with that step's stack. ID_NONE at the keeper.
	 */
	uint32_t parent;
	uint32_t cell;
	uint32_t length;
};

struct block_sum {
	uint64_t blocks;
	uint64_t bytes;
};

enum block_class {
	CLASS_LEAKED,
	CLASS_MAYBE_LEAKED,
	CLASS_REACHABLE,
};

/** The blocks of one cell that have the same fate. */
struct block_group {
	enum block_class class;
	uint32_t cell;
	/** If reachable, their way. If leaked, the cell of the first block of their structure. */
	uint32_t origin;
	struct block_sum all;
	/** If reachable, those that another keeper reaches too. If leaked, the indirect ones. */
	struct block_sum part;
};

struct leak_findings {
	/** Of struct keeper_way and of struct block_group. */
	GArray *ways;
	GArray *groups;
	/** By the index of a process, its enum census_outcome. May be shorter. */
	GByteArray *outcomes;
	/** Says which censuses could not be read. */
	struct warning_list faults;

	struct id_map way_ids;
	struct id_map group_ids[CLASS_REACHABLE + 1];
};

enum census_outcome {
	CENSUS_ABSENT,
	CENSUS_COUNTED,
	/** All of its heap outside the known blocks counted as a root, which may hide leaks. */
	CENSUS_COUNTED_LENIENTLY,
	/** Besides, it can free blocks unseen, so none is more than maybe leaked. */
	CENSUS_COUNTED_IN_DOUBT,
};

void leak_findings_init(struct leak_findings *findings);
void leak_findings_deinit(struct leak_findings *findings);

static inline const struct keeper_way *keeper_way_at(const struct leak_findings *findings,
						     uint32_t way)
{
	return &g_array_index(findings->ways, struct keeper_way, way);
}

/** Returns the way that is only @keeper. */
uint32_t keeper_way_begin(struct leak_findings *findings, uint32_t keeper);

struct ledger;

/** Returns @way continued through a block of @cell. A list or a tree adds one step in all. */
uint32_t keeper_way_extend(struct leak_findings *findings, const struct ledger *heap, uint32_t way,
			   uint32_t cell);

/** Valid until the next call. */
struct block_group *block_group_find(struct leak_findings *findings, enum block_class class,
				     uint32_t cell, uint32_t origin);

static inline void block_sum_add(struct block_sum *sum, struct block_sum part)
{
	sum->blocks += part.blocks;
	sum->bytes += part.bytes;
}
