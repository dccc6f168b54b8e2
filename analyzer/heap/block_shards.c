#include "analyzer/heap/block_shards.h"

#include "analyzer/heap/prefetch.h"

#define SIZE_IS_LARGE UINT16_MAX
#define MIN_CAPACITY 16
/* Below this a shard is kept sparse, which is faster and costs a bounded amount. */
#define SPARSE_CAPACITY 1024

struct __attribute__((packed, aligned(4))) block_slot {
	/** 0 in an empty slot. */
	uint64_t address;
	uint64_t birth_tick : 48;
	uint64_t size : 16;
	uint32_t cell;
};

struct large_size {
	uint64_t address;
	uint64_t size;
};

static inline uint64_t address_hash(uint64_t address)
{
	uint64_t hash = address * UINT64_C(0x9e3779b97f4a7c15);

	return (hash ^ (hash >> 32)) * UINT64_C(0xd6e8feb86659fd93);
}

static inline struct block_shard *shard_of(struct block_shards *table, uint64_t hash)
{
	return &table->shards[hash >> (64 - BLOCK_SHARD_BITS)];
}

static inline uint32_t shard_home(const struct block_shard *shard, uint64_t hash)
{
	return ((uint64_t)(uint32_t)(hash >> (32 - BLOCK_SHARD_BITS)) * shard->capacity) >> 32;
}

static inline uint32_t shard_next(const struct block_shard *shard, uint32_t at)
{
	return at + 1 == shard->capacity ? 0 : at + 1;
}

/* Returns the slot that holds @address, or the empty one where it belongs. */
static inline uint32_t shard_find(const struct block_shard *shard, uint64_t address, uint64_t hash)
{
	uint32_t at = shard_home(shard, hash);

	while (shard->slots[at].address && shard->slots[at].address != address)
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
		shard->capacity += old.capacity / 3;
	shard->slots = g_new0(struct block_slot, shard->capacity);
	for (uint32_t i = 0; i < old.capacity; i++) {
		uint64_t address = old.slots[i].address;

		if (address)
			shard->slots[shard_find(shard, address, address_hash(address))] =
				old.slots[i];
	}
	g_free(old.slots);
}

/* Closes the gap by moving later slots back, so that churn leaves no tombstones behind. */
static inline void shard_remove(struct block_shard *shard, uint32_t gap)
{
	for (uint32_t at = shard_next(shard, gap); shard->slots[at].address;
	     at = shard_next(shard, at)) {
		uint32_t home = shard_home(shard, address_hash(shard->slots[at].address));

		/* Unsigned differences order the slots by how far they lie behind this one. */
		if (at - home >= at - gap) {
			shard->slots[gap] = shard->slots[at];
			gap = at;
		}
	}
	shard->slots[gap].address = 0;
	shard->count--;
}

static inline struct block slot_read(const struct block_shards *table,
				     const struct block_slot *slot)
{
	struct block block = {slot->size, slot->birth_tick, slot->cell};

	if (G_UNLIKELY(block.size == SIZE_IS_LARGE)) {
		uint64_t address = slot->address;
		const struct large_size *large = g_hash_table_lookup(table->large_sizes, &address);

		block.size = large->size;
	}
	return block;
}

static inline struct block slot_release(struct block_shards *table, const struct block_slot *slot)
{
	struct block block = slot_read(table, slot);
	uint64_t address = slot->address;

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
	uint64_t hash = address_hash(address);
	struct block_shard *shard = shard_of(table, hash);

	if (G_UNLIKELY(shard_is_full(shard)))
		shard_grow(shard);

	struct block_slot *slot = &shard->slots[shard_find(shard, address, hash)];
	bool was_taken = slot->address != 0;

	if (G_UNLIKELY(was_taken))
		*old = slot_release(table, slot);
	else
		shard->count++;
	if (G_UNLIKELY(block->size >= SIZE_IS_LARGE))
		large_size_add(table, address, block->size);
	*slot = (struct block_slot){address, block->birth_tick & BLOCK_TICK_MASK,
				    MIN(block->size, SIZE_IS_LARGE), block->cell};
	return was_taken;
}

bool block_shards_take(struct block_shards *table, uint64_t address, struct block *block)
{
	uint64_t hash = address_hash(address);
	struct block_shard *shard = shard_of(table, hash);

	if (!shard->count)
		return false;

	uint32_t at = shard_find(shard, address, hash);

	if (!shard->slots[at].address)
		return false;
	*block = slot_release(table, &shard->slots[at]);
	shard_remove(shard, at);
	return true;
}

void block_shards_prefetch(struct block_shards *table, uint64_t address)
{
	uint64_t hash = address_hash(address);
	const struct block_shard *shard = shard_of(table, hash);

	if (shard->capacity)
		prefetch_two_lines(&shard->slots[shard_home(shard, hash)]);
}

void block_shards_each(const struct block_shards *table, block_visitor visit, void *data)
{
	for (size_t i = 0; i < G_N_ELEMENTS(table->shards); i++) {
		const struct block_shard *shard = &table->shards[i];

		for (uint32_t at = 0; at < shard->capacity; at++) {
			if (!shard->slots[at].address)
				continue;

			struct block block = slot_read(table, &shard->slots[at]);

			visit(shard->slots[at].address, &block, data);
		}
	}
}

void block_shards_clear(struct block_shards *table)
{
	for (size_t i = 0; i < G_N_ELEMENTS(table->shards); i++)
		g_free(table->shards[i].slots);
	g_clear_pointer(&table->large_sizes, g_hash_table_unref);
	*table = (struct block_shards){0};
}
