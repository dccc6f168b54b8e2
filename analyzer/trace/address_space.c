#include "analyzer/trace/address_space.h"

#include "analyzer/trace/trace_clock.h"

struct orphan {
	uint64_t address;
	uint32_t location;
	int64_t first_ns;
	int64_t last_ns;
};

struct address_space *address_space_create(struct stack_table *stacks, int32_t pid)
{
	struct address_space *space = g_new0(struct address_space, 1);

	space->stacks = stacks;
	space->pid = pid;
	space->orphans = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
	space->last_orphan_ns = TIME_MIN_NS;
	module_map_init(&space->map);
	return space;
}

void address_space_destroy(struct address_space *space)
{
	module_map_deinit(&space->map);
	id_map_clear(&space->locations);
	g_hash_table_unref(space->orphans);
	g_free(space);
}

static void caches_clear(struct address_space *space)
{
	id_map_clear(&space->locations);
	space->last_count = 0;
}

static struct location mapping_location(const struct mapping *mapping, uint64_t address)
{
	return (struct location){.module = mapping->module, .address = address - mapping->base};
}

void address_space_recall(struct address_space *space, const struct mapping *mapping,
			  int64_t since_ns, int64_t until_ns)
{
	GHashTableIter iterator;
	struct orphan *orphan;

	g_hash_table_iter_init(&iterator, space->orphans);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&orphan)) {
		if (orphan->address < mapping->start || orphan->address >= mapping->end ||
		    orphan->first_ns < since_ns || orphan->last_ns > until_ns)
			continue;

		struct location location = mapping_location(mapping, orphan->address);

		stack_table_change_location(space->stacks, orphan->location, &location);
		g_hash_table_iter_remove(&iterator);
	}
}

void address_space_map(struct address_space *space, const struct mapping *mapping, int64_t since_ns)
{
	address_space_recall(space, mapping, since_ns, TIME_MAX_NS);
	space->has_provider_modules |= mapping->source == MAPPING_FROM_PROVIDER;
	if (module_map_add(&space->map, mapping))
		caches_clear(space);
}

void address_space_abandon(struct address_space *space, uint64_t start, uint64_t end)
{
	GHashTableIter iterator;
	struct orphan *orphan;

	g_hash_table_iter_init(&iterator, space->orphans);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&orphan)) {
		if (orphan->address >= start && orphan->address < end) {
			g_hash_table_iter_remove(&iterator);
			space->abandoned++;
		}
	}
}

void address_space_unmap(struct address_space *space, const struct mapping *mapping)
{
	address_space_abandon(space, mapping->start, mapping->end);
	module_map_remove(&space->map, mapping);
	caches_clear(space);
}

void address_space_unmap_stale(struct address_space *space, int64_t time_ns)
{
	module_map_remove_stale(&space->map, time_ns);
	caches_clear(space);
}

static uint32_t orphan_location(struct address_space *space, uint64_t address, int64_t time_ns)
{
	struct orphan *orphan = g_hash_table_lookup(space->orphans, &address);

	if (!orphan) {
		struct location location = {.address = address, .pid = space->pid};

		orphan = g_new(struct orphan, 1);
		orphan->address = address;
		orphan->location = stack_table_add_location(space->stacks, &location);
		orphan->first_ns = space->last_orphan_ns = time_ns;
		g_hash_table_insert(space->orphans, &orphan->address, orphan);
	}
	orphan->last_ns = time_ns;
	return orphan->location;
}

static bool mapped_location(struct address_space *space, uint64_t address, uint32_t *id)
{
	uint32_t cached = id_map_find(&space->locations, address);

	if (cached) {
		*id = cached - 1;
		return true;
	}

	const struct mapping *mapping = module_map_find(&space->map, address);

	if (!mapping)
		return false;

	struct location location = mapping_location(mapping, address);

	*id = stack_table_intern_location(space->stacks, &location);
	id_map_insert(&space->locations, address, *id + 1);
	return true;
}

uint32_t address_space_stack(struct address_space *space, const uint64_t *addresses, size_t count,
			     enum wire_stop stop, int64_t time_ns)
{
	size_t reusable = space->last_root == stop ? MIN(space->last_count, count) : 0;
	size_t level = 0;

	while (level < reusable && space->last_addresses[level] == addresses[count - 1 - level])
		level++;

	uint32_t stack = level ? space->last_stacks[level - 1] : stop;

	space->last_root = stop;
	space->last_count = level;
	for (; level < count; level++) {
		uint64_t address = addresses[count - 1 - level];
		uint32_t location;
		bool mapped = mapped_location(space, address, &location);

		/* Generated code is in no module, whatever is loaded at its address later. */
		if (!mapped && level == 0 && stop == WIRE_STOP_NO_UNWIND_INFO)
			location = stack_table_intern_location(
				space->stacks,
				&(struct location){.address = address, .pid = space->pid});
		else if (!mapped)
			location = orphan_location(space, address, time_ns);
		stack = stack_table_push(space->stacks, stack, location);
		if (mapped && space->last_count == level && level < REUSED_FRAMES) {
			space->last_addresses[level] = address;
			space->last_stacks[level] = stack;
			space->last_count++;
		}
	}
	return stack;
}

bool address_space_awaits(const struct address_space *space, uint32_t stack, int64_t since_ns)
{
	if (space->last_orphan_ns <= since_ns || !g_hash_table_size(space->orphans))
		return false;
	for (; stack_has_frames(stack); stack = stack_table_parent(space->stacks, stack)) {
		uint32_t id = stack_table_leaf(space->stacks, stack);
		const struct location *location = stack_table_location(space->stacks, id);
		const struct orphan *orphan =
			location->module ? NULL
					 : g_hash_table_lookup(space->orphans, &location->address);

		if (orphan && orphan->location == id && orphan->first_ns > since_ns)
			return true;
	}
	return false;
}

uint64_t address_space_unknown_count(const struct address_space *space)
{
	return space->abandoned + g_hash_table_size(space->orphans);
}
