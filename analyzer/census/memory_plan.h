/* What each part of a process's memory is to the census. A later mark covers earlier ones. */
#pragma once

#include "analyzer/trace/census_file.h"

/** The kind of an area that keeps nothing alive, and is not read. */
#define AREA_IGNORED ((enum census_area_kind)0)

struct plan_mark {
	struct census_area area;
	uint64_t end;
};

/** A pointer that is not in memory. */
struct loose_value {
	struct census_area area;
	uint64_t value;
};

struct memory_plan {
	/** Of struct plan_mark and of struct loose_value. */
	GArray *marks;
	GArray *loose_values;
};

typedef struct memory_plan MemoryPlan;

void memory_plan_init(struct memory_plan *plan);
void memory_plan_deinit(struct memory_plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MemoryPlan, memory_plan_deinit)

/** Marks the memory from the start of @area up to @end. */
void memory_plan_mark(struct memory_plan *plan, struct census_area area, uint64_t end);

static inline void memory_plan_mark_as(struct memory_plan *plan, enum census_area_kind kind,
				       uint64_t start, uint64_t end)
{
	memory_plan_mark(plan, (struct census_area){.kind = kind, .start = start}, end);
}

void memory_plan_add_value(struct memory_plan *plan, struct census_area area, uint64_t value);

/** Leaves marks that are in order and do not overlap, and none that is ignored. */
void memory_plan_flatten(struct memory_plan *plan);
