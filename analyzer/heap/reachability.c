#include "analyzer/heap/reachability.h"

#define LOOKAHEAD 8

struct graph_search {
	const struct pointer_graph *graph;
	const struct ledger *heap;
	struct leak_findings *findings;
	uint32_t count;
	struct block_fate *fates;
	uint32_t *origins;
	/** Every block enters it once at most, between two resets. */
	uint32_t *queue;
	uint32_t head, tail;
	/** Of uint32_t: shared blocks that have not yet passed that on. */
	GArray *shared;
	/** Whether a structure has turned out to hang from a later one. */
	bool has_false_start;
};

/* Those of @block end where those of the next begin. */
static inline const uint32_t *pointers_of(const struct graph_search *search, uint32_t block)
{
	return search->graph->pointers + search->graph->firsts[block];
}

/* Starts to fetch what the blocks behind the queue's entry @index will need, each a step further.
 */
static inline void queue_prefetch(const struct graph_search *search, uint32_t index)
{
	const struct pointer_graph *graph = search->graph;

	if (search->tail - index <= 3 * LOOKAHEAD)
		return;
	__builtin_prefetch(&graph->firsts[search->queue[index + 3 * LOOKAHEAD]]);
	__builtin_prefetch(&graph->pointers[graph->firsts[search->queue[index + 2 * LOOKAHEAD]]]);

	uint32_t block = search->queue[index + LOOKAHEAD];

	for (const uint32_t *at = pointers_of(search, block); at < pointers_of(search, block + 1);
	     at++) {
		__builtin_prefetch(&search->fates[pointer_block(*at)]);
		__builtin_prefetch(&search->origins[pointer_block(*at)]);
	}
}

static uint32_t keeper_of(const struct graph_search *search, uint32_t way)
{
	return keeper_way_at(search->findings, way)->keeper;
}

static void block_share(struct graph_search *search, uint32_t block, enum root_rank rank)
{
	struct block_fate *fate = &search->fates[block];

	if (fate->rank == rank && !fate->is_in_part) {
		fate->is_in_part = true;
		g_array_append_val(search->shared, block);
	}
}

static void block_reach(struct graph_search *search, uint32_t block, uint32_t way,
			enum root_rank rank)
{
	if (search->fates[block].class != CLASS_REACHABLE) {
		search->fates[block] = (struct block_fate){.class = CLASS_REACHABLE, .rank = rank};
		search->origins[block] = way;
		search->queue[search->tail++] = block;
	} else if (keeper_of(search, search->origins[block]) != keeper_of(search, way)) {
		block_share(search, block, rank);
	}
}

static void reach_spread(struct graph_search *search, enum root_rank rank)
{
	while (search->head < search->tail) {
		queue_prefetch(search, search->head);
		if (search->tail - search->head > LOOKAHEAD)
			__builtin_prefetch(listed_block_at(
				search->graph->list, search->queue[search->head + LOOKAHEAD]));

		uint32_t block = search->queue[search->head++];
		uint32_t way = ID_NONE;

		for (const uint32_t *at = pointers_of(search, block);
		     at < pointers_of(search, block + 1); at++) {
			if (*at & POINTER_IS_INTERIOR)
				continue;
			if (way == ID_NONE)
				way = keeper_way_extend(
					search->findings, search->heap, search->origins[block],
					listed_block_at(search->graph->list, block)->cell);
			block_reach(search, pointer_block(*at), way, rank);
		}
	}
	while (search->shared->len) {
		uint32_t block = g_array_index(search->shared, uint32_t, search->shared->len - 1);

		g_array_set_size(search->shared, search->shared->len - 1);
		for (const uint32_t *at = pointers_of(search, block);
		     at < pointers_of(search, block + 1); at++)
			if (!(*at & POINTER_IS_INTERIOR))
				block_share(search, pointer_block(*at), rank);
	}
}

static void reachable_find(struct graph_search *search, uint32_t excused_keeper)
{
	for (enum root_rank rank = 0; rank < ROOT_RANK_COUNT; rank++) {
		const GArray *roots = search->graph->roots[rank];

		for (guint i = 0; i < roots->len; i++) {
			struct root_pointer root = g_array_index(roots, struct root_pointer, i);

			if (!(root.pointer & POINTER_IS_INTERIOR))
				block_reach(search, pointer_block(root.pointer),
					    keeper_way_begin(search->findings, root.keeper), rank);
		}
		reach_spread(search, rank);
	}
	for (uint32_t block = 0; block < search->count; block++)
		if (search->fates[block].class != CLASS_REACHABLE &&
		    listed_block_at(search->graph->list, block)->is_excused)
			block_reach(search, block,
				    keeper_way_begin(search->findings, excused_keeper),
				    ROOT_RANK_COUNT);
	reach_spread(search, ROOT_RANK_COUNT);
}

static void block_doubt(struct graph_search *search, uint32_t pointer)
{
	struct block_fate *fate = &search->fates[pointer_block(pointer)];

	if (fate->class == CLASS_LEAKED) {
		fate->class = CLASS_MAYBE_LEAKED;
		search->queue[search->tail++] = pointer_block(pointer);
	}
}

/* The queue holds the reachable blocks, and goes on with all that any pointer leads to. */
static void doubtful_find(struct graph_search *search)
{
	for (enum root_rank rank = 0; rank < ROOT_RANK_COUNT; rank++) {
		const GArray *roots = search->graph->roots[rank];

		for (guint i = 0; i < roots->len; i++)
			block_doubt(search, g_array_index(roots, struct root_pointer, i).pointer);
	}
	for (uint32_t i = 0; i < search->tail && search->tail < search->count; i++) {
		queue_prefetch(search, i);
		for (const uint32_t *at = pointers_of(search, search->queue[i]);
		     at < pointers_of(search, search->queue[i] + 1); at++)
			block_doubt(search, *at);
	}
}

/* Gives @first all leaked blocks that it leads to, and whose `is_seen` is not yet @mark. */
static void structure_collect(struct graph_search *search, uint32_t first, bool mark)
{
	search->queue[0] = search->origins[first] = first;
	search->tail = 1;
	search->fates[first].is_seen = mark;
	search->fates[first].is_in_part = false;
	for (uint32_t i = 0; i < search->tail; i++) {
		queue_prefetch(search, i);
		for (const uint32_t *at = pointers_of(search, search->queue[i]);
		     at < pointers_of(search, search->queue[i] + 1); at++) {
			struct block_fate *fate = &search->fates[pointer_block(*at)];

			if (fate->class != CLASS_LEAKED)
				continue;
			if (fate->is_seen == mark) {
				search->has_false_start |=
					!fate->is_in_part && pointer_block(*at) != first;
				continue;
			}
			fate->is_seen = mark;
			fate->is_in_part = true;
			search->origins[pointer_block(*at)] = first;
			search->queue[search->tail++] = pointer_block(*at);
		}
	}
}

/*
 * A block at which the first round starts can be led to only from later such blocks. So the
 * second round, backwards, starts at exactly one block of each ring or root that nothing
 * else leads to.
 */
static void structures_find(struct graph_search *search)
{
	const struct block_fate *fates = search->fates;

	for (uint32_t block = 0; block < search->count; block++)
		if (fates[block].class == CLASS_LEAKED && !fates[block].is_seen)
			structure_collect(search, block, true);
	for (uint32_t block = search->count; search->has_false_start && block--;)
		if (fates[block].class == CLASS_LEAKED && fates[block].is_seen &&
		    !fates[block].is_in_part)
			structure_collect(search, block, false);
}

struct block_fates reachability_find(const struct pointer_graph *graph, uint32_t excused_keeper,
				     const struct ledger *heap, struct leak_findings *findings)
{
	uint32_t count = graph->list->blocks->len;
	g_autofree uint32_t *queue = g_new(uint32_t, count);
	g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct graph_search search = {
		.graph = graph,
		.heap = heap,
		.findings = findings,
		.count = count,
		.fates = g_new0(struct block_fate, count),
		.origins = g_new0(uint32_t, count),
		.queue = queue,
		.shared = shared,
	};

	reachable_find(&search, excused_keeper);
	doubtful_find(&search);
	structures_find(&search);
	return (struct block_fates){search.fates, search.origins};
}
