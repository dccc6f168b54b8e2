#include "analyzer/heap/pools.h"

#include "analyzer/heap/block_table.h"

struct pool {
	uint64_t handle;
	struct block_table blocks;
};

static void pool_destroy(void *item)
{
	struct pool *pool = item;

	block_table_clear(&pool->blocks);
	g_free(pool);
}

void pools_clear(struct pools *pools)
{
	g_clear_pointer(&pools->by_handle, g_hash_table_unref);
}

static struct pool *pool_find(const struct pools *pools, uint64_t handle)
{
	return pools->by_handle ? g_hash_table_lookup(pools->by_handle, &handle) : NULL;
}

static struct pool *pool_add(struct pools *pools, uint64_t handle)
{
	struct pool *pool = g_new0(struct pool, 1);

	if (!pools->by_handle)
		pools->by_handle =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, pool_destroy, NULL);
	pool->handle = handle;
	g_hash_table_add(pools->by_handle, pool);
	return pool;
}

static void block_release(G_GNUC_UNUSED uint64_t address, const struct block *block, void *ledger)
{
	ledger_release(ledger, block->cell, weight_of(block->size, 0));
}

void pools_allocate(struct pools *pools, struct ledger *ledger, const struct wire_op *op,
		    uint32_t cell)
{
	struct block block = {.size = op->size, .cell = cell};
	struct block old;

	/* An arena may hand an address out again without a word: the old block ends here. */
	pools_free(pools, ledger, op);
	if (cell == ID_NONE)
		return;

	struct pool *pool = pool_find(pools, op->detail) ?: pool_add(pools, op->detail);

	block_table_put(&pool->blocks, op->ptr, &block, &old);
	ledger_acquire(ledger, cell, weight_of(block.size, 0));
}

void pools_free(struct pools *pools, struct ledger *ledger, const struct wire_op *op)
{
	struct pool *pool = pool_find(pools, op->detail);
	struct block block;

	if (!pool)
		return;
	if (!op->ptr) {
		block_table_each(&pool->blocks, block_release, ledger);
		g_hash_table_remove(pools->by_handle, pool);
	} else if (block_table_take(&pool->blocks, op->ptr, &block)) {
		block_release(op->ptr, &block, ledger);
	}
}
