/* The heap model against a naive one, and on the orders of records that are easy to get wrong. */
#include <math.h>
#include <string.h>

#include "analyzer/heap/block_table.h"
#include "tests/heap/script.h"

#define STACKS 12
#define ADDRESSES 200

/* Copies every site at each new peak, and keeps blocks in plain arrays. */
struct naive {
	struct figures sites[STACKS];
	uint64_t live[STACKS];
	uint64_t peak_bytes;
	struct naive_block {
		uint64_t serial;
		uint64_t size;
		uint32_t stack;
	} blocks[SCRIPT_PROCESSES][ADDRESSES];
	uint64_t last_serial[SCRIPT_THREADS];
	uint64_t serial;
};

static void naive_allocate(struct naive *naive, int thread, uint32_t stack, uint64_t ptr,
			   uint64_t size)
{
	uint64_t total = 0;

	naive->last_serial[thread] = ++naive->serial;
	naive->blocks[thread / SCRIPT_THREADS_EACH][ptr] =
		(struct naive_block){naive->serial, size, stack};
	naive->sites[stack].allocations++;
	naive->sites[stack].allocated_bytes += size;
	naive->live[stack] += size;
	for (int i = 0; i < STACKS; i++)
		total += naive->live[i];
	for (int i = 0; total > naive->peak_bytes && i < STACKS; i++)
		naive->sites[i].peak_bytes = naive->live[i];
	naive->peak_bytes = MAX(naive->peak_bytes, total);
}

static void naive_fail(struct naive *naive, uint32_t stack, uint64_t size)
{
	struct figures *site = &naive->sites[stack];

	site->failed_allocations += size != 0;
	site->largest_failed_bytes = MAX(site->largest_failed_bytes, size);
}

static void naive_free(struct naive *naive, int thread, uint64_t ptr)
{
	struct naive_block *block = &naive->blocks[thread / SCRIPT_THREADS_EACH][ptr];

	if (block->serial) {
		naive->sites[block->stack].frees++;
		naive->sites[block->stack].temporary += block->serial == naive->last_serial[thread];
		naive->live[block->stack] -= block->size;
	}
	block->serial = naive->last_serial[thread] = 0;
}

static void both_end(struct script *script, struct naive *naive, int process, enum process_end end)
{
	script_end(script, process, end);
	for (int ptr = 0; ptr < ADDRESSES; ptr++) {
		const struct naive_block *block = &naive->blocks[process][ptr];

		if (!block->serial)
			continue;
		naive->live[block->stack] -= block->size;
		if (end != PROCESS_EXECED) {
			naive->sites[block->stack].unfreed_blocks++;
			naive->sites[block->stack].unfreed_bytes += block->size;
		}
	}
}

static void both_reallocate(struct script *script, struct naive *naive, GRand *rand, int thread,
			    uint32_t stack, struct wire_op op)
{
	int outcome = g_rand_int_range(rand, 0, 8);
	uint64_t elsewhere = g_rand_int_range(rand, 1, ADDRESSES);

	op.type = WIRE_OP_REALLOC;
	op.other = op.ptr;
	op.size = outcome ? op.size + 1 : 0;
	if (outcome <= 1)
		op.ptr = 0;
	else if (!naive->blocks[thread / SCRIPT_THREADS_EACH][elsewhere].serial)
		op.ptr = elsewhere;
	if (g_rand_boolean(rand))
		script_op(script, thread, 0,
			  (struct wire_op){.type = WIRE_OP_REALLOC_RELEASE, .ptr = op.other});
	script_op(script, thread, stack, op);
	if (outcome != 1)
		naive_free(naive, thread, op.other);
	if (op.ptr)
		naive_allocate(naive, thread, stack, op.ptr, op.size);
	else
		naive_fail(naive, stack, op.size);
}

static void both_step(struct script *script, struct naive *naive, GRand *rand, int threads,
		      uint64_t *last_ptr)
{
	int thread = g_rand_int_range(rand, 0, threads);
	uint32_t stack = g_rand_int_range(rand, 0, STACKS);
	int choice = g_rand_int_range(rand, 0, 10);
	uint64_t ptr =
		g_rand_boolean(rand) ? *last_ptr : (uint64_t)g_rand_int_range(rand, 1, ADDRESSES);
	uint64_t size = g_rand_int_range(rand, 0, choice % 2 ? 100 : 200000);
	bool is_live = naive->blocks[thread / SCRIPT_THREADS_EACH][ptr].serial;

	*last_ptr = ptr;
	if (choice == 0) {
		script_malloc(script, thread, stack, 0, size);
		naive_fail(naive, stack, size);
		script_free(script, thread, 0);
	} else if (choice == 1 || (is_live && choice < 6)) {
		script_free(script, thread, ptr);
		naive_free(naive, thread, ptr);
	} else if (is_live) {
		both_reallocate(script, naive, rand, thread, stack,
				(struct wire_op){.ptr = ptr, .size = size});
	} else {
		script_op(script, thread, stack,
			  (struct wire_op){
				  .type = WIRE_OP_CALLOC, .ptr = ptr, .size = size, .detail = 3});
		naive_allocate(naive, thread, stack, ptr, size * 3);
	}
}

static void history_verify(const struct ledger *ledger)
{
	uint64_t total = 0;
	uint64_t max = 0;

	for (uint32_t i = 0; i < ledger->history.count; i++) {
		const struct history_slice *slice = &ledger->history.slices[i];

		for (guint at = 0; at < slice->changes->len; at++)
			total += g_array_index(slice->changes, struct history_change, at).bytes;
		g_assert_cmpuint(total, ==, slice->end_bytes);
		max = MAX(max, slice->max_bytes);
	}
	g_assert_cmpuint(max, ==, ledger->total.peak_bytes);
}

static void test_agrees_with_naive_model(void)
{
	for (guint32 seed = 1; seed <= 60; seed++) {
		g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
		g_autoptr(Script) script = script_create(NULL);
		struct naive *naive = g_new0(struct naive, 1);
		uint64_t last_ptr = 1;

		for (guint32 step = 0; step < 200 * seed; step++)
			both_step(script, naive, rand, SCRIPT_THREADS, &last_ptr);
		both_end(script, naive, 1, seed % 2 ? PROCESS_EXECED : PROCESS_EXITED);
		for (int step = 0; step < 2000; step++)
			both_step(script, naive, rand, SCRIPT_THREADS_EACH, &last_ptr);
		both_end(script, naive, 0, PROCESS_EXITED);

		const struct profile *profile = model_finish(script->model);
		const struct ledger *heap = &profile->ledgers[MEMORY_HEAP];

		for (uint32_t stack = 0; stack < STACKS; stack++) {
			struct figures figures = stack_figures(heap, stack);

			g_assert_cmpmem(&figures, sizeof(figures), &naive->sites[stack],
					sizeof(figures));
		}
		g_assert_cmpuint(heap->total.peak_bytes, ==, naive->peak_bytes);
		g_assert_cmpuint(profile->missed_frees, ==, 0);
		history_verify(heap);
		g_free(naive);
	}
}

static void test_block_table_agrees_with_an_array(void)
{
	enum {
		COUNT = 300000
	};
	g_autoptr(GRand) rand = g_rand_new_with_seed(7);
	uint64_t *sizes = g_new0(uint64_t, COUNT);
	struct block_table table = {0};
	uint64_t slots = 0;
	uint64_t blocks = 0;

	for (int step = 0; step < 3 * COUNT; step++) {
		int at = g_rand_int_range(rand, 0, COUNT);
		/* More pages than get slots of their own, and some addresses not aligned. */
		uint64_t address =
			UINT64_C(0xf400007f00000000) + 208 * (uint64_t)at + (at % 9 ? 0 : 8);
		struct block fresh = {.size = step % 100 ? 1U + step % 65535 : UINT64_C(1) << 40,
				      .cell = at};
		struct block old = {.cell = at};
		bool was_there = step % 4 ? block_table_put(&table, address, &fresh, &old)
					  : block_table_take(&table, address, &old);

		g_assert_cmpint(was_there, ==, sizes[at] != 0);
		g_assert_cmpuint(old.size, ==, sizes[at]);
		g_assert_cmpuint(old.cell, ==, at);
		sizes[at] = step % 4 ? fresh.size : 0;
	}
	for (size_t i = 0; i < table.shards.count; i++) {
		slots += table.shards.shards[i].capacity;
		blocks += table.shards.shards[i].count;
	}
	g_assert_cmpuint(slots, <=, blocks * 2 + 20000);
	block_table_clear(&table);
	g_free(sizes);
}

/* Thread 1 gets the address that thread 0's realloc gave up, and is recorded first. */
static void test_realloc_overtaken(gconstpointer has_release)
{
	g_autoptr(Script) script = script_create(NULL);

	script_malloc(script, 0, 10, 0x100, 48);
	if (has_release)
		script_op(script, 0, 0,
			  (struct wire_op){.type = WIRE_OP_REALLOC_RELEASE, .ptr = 0x100});
	script_malloc(script, 1, 11, 0x100, 40);
	script_op(script, 0, 12,
		  (struct wire_op){
			  .type = WIRE_OP_REALLOC, .other = 0x100, .ptr = 0x200, .size = 99});

	const struct profile *profile = model_finish(script->model);
	const struct ledger *heap = &profile->ledgers[MEMORY_HEAP];

	g_assert_cmpuint(profile->missed_frees, ==, 0);
	g_assert_cmpuint(stack_figures(heap, 10).unfreed_bytes, ==, 0);
	g_assert_cmpuint(stack_figures(heap, 11).unfreed_bytes, ==, 40);
	g_assert_cmpuint(stack_figures(heap, 12).unfreed_bytes, ==, 99);
}

static void test_peak_survives_the_last_epoch(void)
{
	g_autoptr(Script) script = script_create(NULL);
	struct ledger *heap = (struct ledger *)&model_profile(script->model)->ledgers[MEMORY_HEAP];

	script_malloc(script, 0, 10, 0x100, 1000);
	heap->peak_epoch = UINT32_MAX;
	script_malloc(script, 0, 11, 0x800, 10);
	script_free(script, 0, 0x100);
	model_finish(script->model);
	g_assert_cmpuint(stack_figures(heap, 10).peak_bytes, ==, 1000);
	g_assert_cmpuint(stack_figures(heap, 11).peak_bytes, ==, 10);
}

static void test_exec_frees_nothing(void)
{
	g_autoptr(Script) script = script_create(NULL);

	script_malloc(script, 0, 10, 0x100, 8);
	script_malloc(script, 0, 10, 0x200, 8);
	script_free(script, 0, 0x100);
	script_end(script, 0, PROCESS_EXECED);

	struct figures figures =
		stack_figures(&model_finish(script->model)->ledgers[MEMORY_HEAP], 10);

	g_assert_cmpuint(figures.allocations, ==, 2);
	g_assert_cmpuint(figures.frees, ==, 1);
	g_assert_cmpuint(figures.unfreed_blocks, ==, 0);
}

static void test_reused_address_is_a_missed_free(void)
{
	g_autoptr(Script) script = script_create(NULL);

	script_malloc(script, 0, 10, 0x100, 1000);
	script_malloc(script, 0, 11, 0x100, 10);
	script_op(script, 0, 12,
		  (struct wire_op){
			  .type = WIRE_OP_REALLOC, .other = 0x100, .ptr = 0x200, .size = 20});

	const struct profile *profile = model_finish(script->model);

	g_assert_cmpuint(profile->missed_frees, ==, 1);
	g_assert_cmpuint(profile->ledgers[MEMORY_HEAP].total.unfreed_bytes, ==, 20);
	g_assert_cmpuint(profile->ledgers[MEMORY_HEAP].total.peak_bytes, ==, 1000);
}

static void test_exit_handlers_still_count(void)
{
	g_autoptr(Script) script = script_create(NULL);

	script_malloc(script, 0, 10, 0x100, 100);
	script_record(script, 0, (struct record){.kind = RECORD_PROCESS_END});
	script_malloc(script, 0, 11, 0x200, 50);
	script_malloc(script, SCRIPT_THREADS_EACH, 12, 0x100, 120);
	script_free(script, 0, 0x100);

	const struct ledger *heap = &model_finish(script->model)->ledgers[MEMORY_HEAP];

	g_assert_cmpuint(heap->total.peak_bytes, ==, 150);
	g_assert_cmpuint(heap->total.unfreed_bytes, ==, 170);
	history_verify(heap);
}

static void test_survivor_counts_again(void)
{
	g_autoptr(Script) script = script_create(NULL);

	script_malloc(script, 0, 10, 0x100, 100);
	script_record(script, 0, (struct record){.kind = RECORD_PROCESS_END});
	script_malloc(script, SCRIPT_THREADS_EACH, 11, 0x100, 30);
	script_record(script, 0, (struct record){.kind = RECORD_PROCESS_RESUMED});
	script_free(script, 0, 0x100);

	const struct ledger *heap = &model_finish(script->model)->ledgers[MEMORY_HEAP];

	g_assert_cmpuint(heap->total.peak_bytes, ==, 130);
	g_assert_cmpuint(heap->total.unfreed_bytes, ==, 30);
	history_verify(heap);
}

static void test_estimates_are_unbiased(void)
{
	static const uint64_t sizes[] = {0, 64, 1500, 4096, 100000};
	enum {
		RATE = 2048,
		ROUNDS = 400000
	};
	g_autoptr(GRand) rand = g_rand_new_with_seed(3);
	g_autoptr(Script) script = script_create(NULL);

	script->processes[0].sample_bytes = RATE;
	for (uint32_t stack = 0; stack < G_N_ELEMENTS(sizes); stack++) {
		double chance = -expm1(-fmax((double)sizes[stack], 1) / RATE);

		for (int i = 0; i < ROUNDS; i++) {
			if (g_rand_double(rand) >= chance)
				continue;
			script_malloc(script, 0, stack, 0x100, sizes[stack]);
			if (stack % 2)
				script_op(script, 0, 0,
					  (struct wire_op){.type = WIRE_OP_UNSAMPLED});
			script_free(script, 0, 0x100);
		}
	}

	const struct ledger *heap = &model_finish(script->model)->ledgers[MEMORY_HEAP];

	for (uint32_t stack = 0; stack < G_N_ELEMENTS(sizes); stack++) {
		struct figures figures = stack_figures(heap, stack);
		double margin = ROUNDS * (sizes[stack] ? 0.03 : 0.25);

		g_assert_cmpfloat_with_epsilon(figures.allocations, ROUNDS, margin);
		g_assert_cmpfloat_with_epsilon(figures.allocated_bytes, ROUNDS * sizes[stack],
					       margin * sizes[stack] + 1);
		g_assert_cmpfloat_with_epsilon(figures.temporary, stack % 2 ? 0 : ROUNDS, margin);
		g_assert_cmpuint(figures.unfreed_blocks + figures.unfreed_bytes, ==, 0);
	}
}

static void test_pools_stay_apart(void)
{
	g_autoptr(Script) script = script_create(NULL);

	script_malloc(script, 0, 10, 0x1000, 4096);
	for (uint64_t i = 0; i < 4; i++)
		script_op(script, 0, 11,
			  (struct wire_op){.type = WIRE_OP_POOL_ALLOC,
					   .detail = 1 + i / 3,
					   .ptr = 0x1000 + 64 * i,
					   .size = 64});
	script_op(script, 0, 0,
		  (struct wire_op){.type = WIRE_OP_POOL_FREE, .detail = 1, .ptr = 0x1000});
	script_op(script, 0, 0, (struct wire_op){.type = WIRE_OP_POOL_FREE, .detail = 1});

	const struct profile *profile = model_finish(script->model);

	g_assert_cmpuint(profile->ledgers[MEMORY_HEAP].total.peak_bytes, ==, 4096);
	g_assert_cmpuint(profile->ledgers[MEMORY_HEAP].total.unfreed_bytes, ==, 4096);
	g_assert_cmpuint(profile->ledgers[MEMORY_POOLS].total.peak_bytes, ==, 256);
	g_assert_cmpuint(profile->ledgers[MEMORY_POOLS].total.frees, ==, 3);
	g_assert_cmpuint(profile->ledgers[MEMORY_POOLS].total.unfreed_bytes, ==, 64);
}

static void test_histograms_and_a_long_silence(void)
{
	g_autoptr(Script) script = script_create(NULL);

	script_malloc(script, 0, 10, 0x100, 1024);
	script->time_ns += INT64_C(3) << 44;
	script_free(script, 0, 0x100);

	const struct profile *profile = model_finish(script->model);
	const struct history *history = &profile->ledgers[MEMORY_HEAP].history;

	g_assert_cmpuint(profile->sizes.buckets[11].bytes, ==, 1024);
	g_assert_cmpuint(profile->lifetimes.buckets[46].blocks, ==, 1);
	g_assert_cmpint(history->begin_ns + history->slice_ns * history->count, >=,
			script->time_ns);
	g_assert_cmpuint(history->slices[history->count - 2].end_bytes, ==, 1024);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/model/agrees-with-naive-model", test_agrees_with_naive_model);
	g_test_add_func("/model/block-table", test_block_table_agrees_with_an_array);
	g_test_add_data_func("/model/realloc-overtaken/with-release", "", test_realloc_overtaken);
	g_test_add_data_func("/model/realloc-overtaken/without", NULL, test_realloc_overtaken);
	g_test_add_func("/model/reused-address", test_reused_address_is_a_missed_free);
	g_test_add_func("/model/last-epoch", test_peak_survives_the_last_epoch);
	g_test_add_func("/model/exec-frees-nothing", test_exec_frees_nothing);
	g_test_add_func("/model/exit-handlers", test_exit_handlers_still_count);
	g_test_add_func("/model/survivor-counts-again", test_survivor_counts_again);
	g_test_add_func("/model/estimates", test_estimates_are_unbiased);
	g_test_add_func("/model/pools", test_pools_stay_apart);
	g_test_add_func("/model/histograms", test_histograms_and_a_long_silence);
	return g_test_run();
}
