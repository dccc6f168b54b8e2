/* The heap at one moment, line by line. It is a copy, so a paused screen can keep it. */
#pragma once

#include "analyzer/report/resolver.h"
#include "analyzer/trace/record.h"

enum standing_order {
	ORDER_HELD,
	ORDER_GAIN,
	ORDER_CHURN,
	ORDER_COUNT,
};

/** A line of source, or the whole heap. Rates are of the last few seconds. */
struct standing {
	/** Dense, and the same in all standings of a run. */
	uint32_t line;
	/** NULL for allocations without a stack. */
	const struct report_frame *frame;
	uint64_t held_bytes;
	uint64_t held_blocks;
	int64_t gain_bytes_per_s;
	uint64_t allocations_per_s;
	uint64_t failed_allocations;
};

struct stack_standing {
	uint32_t line;
	uint32_t stack;
	uint64_t held_bytes;
	uint64_t held_blocks;
	/** Since the start. */
	uint64_t allocations;
};

struct standings {
	struct resolver *resolver;
	/** Of struct standing: the lines that hold, gain, lose or allocate anything. */
	GArray *lines;
	/** Of struct stack_standing. */
	GArray *stacks;
	struct standing total;
	uint64_t peak_bytes;
	/** 0 if unknown. */
	uint64_t resident_bytes;
	uint64_t elapsed_ns;
	/** The first process, or NULL before there is one, and how many are running. */
	const struct trace_process *process;
	uint32_t running;
	uint64_t sample_bytes;
};

typedef struct standings Standings;

struct standings *standings_create(struct resolver *resolver);
void standings_destroy(struct standings *standings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Standings, standings_destroy)

static inline const struct standing *standing_at(const struct standings *standings, guint index)
{
	return &g_array_index(standings->lines, struct standing, index);
}

bool standing_order_parse(const char *name, enum standing_order *order, GError **error);

/** What @order ranks by. */
int64_t standing_value(const struct standing *standing, enum standing_order order);

void standings_sort(struct standings *standings, enum standing_order order);

/** Returns the struct stack_standing of @line, the largest first. */
GArray *standings_stacks(const struct standings *standings, uint32_t line,
			 enum standing_order order);
