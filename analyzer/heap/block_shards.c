#include "analyzer/heap/block_shards.h"

#include "analyzer/heap/prefetch.h"

#define SIZE_IS_LARGE UINT16_MAX
#define SHARD_BYTES (128 << 10)
#define MIN_CAPACITY 4
/* Below this a shard is kept sparse, which is faster and costs little. */
#define SPARSE_CAPACITY 256

struct block_slot {
	uint64_t birth_tick : 48;
	uint64_t size : 16;
	/** Its offset in the shard plus one, or 0 in an empty slot. */
	uint32_t key;
	uint32_t cell;
};

struct large_size {
	uint64_t address;
	uint64_t size;
};

static inline uint32_t key_of(uint64_t address)
{
	return address % SHARD_BYTES + 1;
}

static inline struct block_shard *shard_of(const struct block_shards *table, uint64_t address)
{
	uint32_t place = id_map_find(&table->places, address - address % SHARD_BYTES);

	return place ? &table->shards[place - 1] : NULL;
}

/* Drops the empty shards, so that a heap that wanders does not leave them behind for good. */
static void shards_sweep(struct block_shards *table)
{
	uint32_t kept = 0;

	id_map_clear(&table->places);
	for (uint32_t i = 0; i < table->count; i++) {
		if (table->shards[i].count) {
			table->shards[kept++] = table->shards[i];
			id_map_insert(&table->places, table->shards[i].start, kept);
		} else {
			g_free(table->shards[i].slots);
		}
	}
	table->count = kept;
	table->capacity = 2 * kept + 8;
	table->shards = g_renew(struct block_shard, table->shards, table->capacity);
}

static struct block_shard *shard_add(struct block_shards *table, uint64_t address)
{
	if (!table->shards || table->count == table->capacity)
		shards_sweep(table);

	struct block_shard *shard = &table->shards[table->count++];

	*shard = (struct block_shard){.start = address - address % SHARD_BYTES};
	id_map_insert(&table->places, shard->start, table->count);
	return shard;
}

static inline uint32_t shard_home(const struct block_shard *shard, uint32_t key)
{
	/* Addresses are mostly multiples of 16, and those should take turns round the table. */
	uint32_t hash = (key >> 4 | key << 28) * UINT32_C(0x9e3779b9);

	return (uint64_t)hash * shard->capacity >> 32;
}

static inline uint32_t shard_next(const struct block_shard *shard, uint32_t at)
{
	return at + 1 == shard->capacity ? 0 : at + 1;
}

/* Returns the slot that holds @key, or the empty one where it belongs. */
static inline uint32_t shard_find(const struct block_shard *shard, uint32_t key)
{
	uint32_t at = shard_home(shard, key);

	while (shard->slots[at].key && shard->slots[at].key != key)
		at = shard_next(shard, at);
	return at;
}

static inline bool shard_is_full(const struct block_shard *shard)
{
	if (shard->capacity < SPARSE_CAPACITY)
		return shard->count >= shard->capacity / 2;
	return (uint64_t)shard->count * 5 >= (uint64_t)shard->capacity * 4;
}

static void shard_grow(struct block_shard *shard)
{
	struct block_shard old = *shard;

	if (old.capacity < SPARSE_CAPACITY)
		shard->capacity = MAX(MIN_CAPACITY, old.capacity * 2);
	else
		shard->capacity += old.capacity / 2;
	shard->slots = g_new0(struct block_slot, shard->capacity);
	for (uint32_t i = 0; i < old.capacity; i++)
		if (old.slots[i].key)
			shard->slots[shard_find(shard, old.slots[i].key)] = old.slots[i];
	g_free(old.slots);
}

/* Closes the gap by moving later slots back, so that churn leaves no tombstones behind. */
static inline void shard_remove(struct block_shard *shard, uint32_t gap)
{
	for (uint32_t at = shard_next(shard, gap); shard->slots[at].key;
	     at = shard_next(shard, at)) {
		uint32_t home = shard_home(shard, shard->slots[at].key);

		/* Unsigned differences order the slots by how far they lie behind this one. */
		if (at - home >= at - gap) {
			shard->slots[gap] = shard->slots[at];
			gap = at;
		}
	}
	shard->slots[gap].key = 0;
	shard->count--;
}

static inline struct block slot_read(const struct block_shards *table,
				     const struct block_slot *slot, uint64_t address)
{
	struct block block = {slot->size, slot->birth_tick, slot->cell};

	if (G_UNLIKELY(block.size == SIZE_IS_LARGE)) {
		const struct large_size *large = g_hash_table_lookup(table->large_sizes, &address);

		block.size = large->size;
	}
	return block;
}

static inline struct block slot_release(struct block_shards *table, const struct block_slot *slot,
					uint64_t address)
{
	struct block block = slot_read(table, slot, address);

	if (G_UNLIKELY(block.size >= SIZE_IS_LARGE))
		g_hash_table_remove(table->large_sizes, &address);
	return block;
}

static void large_size_add(struct block_shards *table, uint64_t address, uint64_t size)
{
	struct large_size large = {address, size};

	if (!table->large_sizes)
		table->large_sizes =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	g_hash_table_add(table->large_sizes, g_memdup2(&large, sizeof(large)));
}

bool block_shards_put(struct block_shards *table, uint64_t address, const struct block *block,
		      struct block *old)
{
	struct block_shard *shard = shard_of(table, address) ?: shard_add(table, address);

	if (G_UNLIKELY(shard_is_full(shard)))
		shard_grow(shard);

	struct block_slot *slot = &shard->slots[shard_find(shard, key_of(address))];
	bool was_taken = slot->key != 0;

	if (G_UNLIKELY(was_taken))
		*old = slot_release(table, slot, address);
	else
		shard->count++;
	if (G_UNLIKELY(block->size >= SIZE_IS_LARGE))
		large_size_add(table, address, block->size);
	*slot = (struct block_slot){block->birth_tick & BLOCK_TICK_MASK,
				    MIN(block->size, SIZE_IS_LARGE), key_of(address), block->cell};
	return was_taken;
}

bool block_shards_take(struct block_shards *table, uint64_t address, struct block *block)
{
	struct block_shard *shard = shard_of(table, address);

	if (!shard)
		return false;

	uint32_t at = shard_find(shard, key_of(address));

	if (!shard->slots[at].key)
		return false;
	*block = slot_release(table, &shard->slots[at], address);
	shard_remove(shard, at);
	return true;
}

void block_shards_prefetch(const struct block_shards *table, uint64_t address)
{
	const struct block_shard *shard = shard_of(table, address);

	if (shard)
		prefetch_two_lines(&shard->slots[shard_home(shard, key_of(address))]);
}

void block_shards_each(const struct block_shards *table, block_visitor visit, void *data)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct block_shard *shard = &table->shards[i];

		for (uint32_t at = 0; at < shard->capacity; at++) {
			if (!shard->slots[at].key)
				continue;

			uint64_t address = shard->start + shard->slots[at].key - 1;
			struct block block = slot_read(table, &shard->slots[at], address);

			visit(address, &block, data);
		}
	}
}

void block_shards_clear(struct block_shards *table)
{
	for (size_t i = 0; i < table->count; i++)
		g_free(table->shards[i].slots);
	g_free(table->shards);
	id_map_clear(&table->places);
	g_clear_pointer(&table->large_sizes, g_hash_table_unref);
	*table = (struct block_shards){0};
}
