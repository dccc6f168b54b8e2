/* The model of mappings, against one that keeps an owner for each page. */
#include "analyzer/heap/mappings.h"

#include <sys/mman.h>

#include "tests/heap/script.h"

#define PAGES 64
#define MAX_RUN 12
#define STEPS 300
#define BASE UINT64_C(0x7f0000000000)

/* Calls count from 1, and each has a stack of its own. */
struct naive {
	int owners[PAGES];
	enum memory_kind kinds[STEPS + 1];
	struct figures totals[MEMORY_KIND_COUNT];
	uint64_t unknown_remaps;
};

struct run {
	int first;
	int count;
	uint64_t address;
	uint64_t size;
};

static struct run run_draw(GRand *random)
{
	struct run run = {.first = g_rand_int_range(random, 0, PAGES - MAX_RUN),
			  .count = g_rand_int_range(random, 1, MAX_RUN)};

	run.address = BASE + (uint64_t)run.first * MAPPING_PAGE_BYTES;
	run.size = (uint64_t)run.count * MAPPING_PAGE_BYTES -
		   (g_rand_boolean(random) ? g_rand_int_range(random, 0, MAPPING_PAGE_BYTES) : 0);
	return run;
}

static void naive_assign(struct naive *naive, struct run run, int call)
{
	struct figures *total = &naive->totals[naive->kinds[call]];
	uint64_t held = 0;

	for (int i = 0; i < run.count; i++)
		naive->owners[run.first + i] = call;
	if (!call)
		return;
	for (int i = 0; i < PAGES; i++)
		if (naive->kinds[naive->owners[i]] == naive->kinds[call])
			held += MAPPING_PAGE_BYTES;
	total->allocations++;
	total->allocated_bytes += (uint64_t)run.count * MAPPING_PAGE_BYTES;
	total->peak_bytes = MAX(total->peak_bytes, held);
}

static struct wire_op naive_step(struct naive *naive, GRand *random, int call)
{
	struct run run = run_draw(random);
	struct run old = run_draw(random);
	struct wire_op op = {.ptr = run.address, .size = run.size};
	int source = naive->owners[old.first];

	op.type = g_rand_int_range(random, WIRE_OP_MMAP, WIRE_OP_MREMAP + 1);
	if (op.type == WIRE_OP_MMAP) {
		naive->kinds[call] =
			g_rand_int_range(random, MEMORY_FIRST_MAPPED, MEMORY_KIND_COUNT);
		op.other = naive->kinds[call] == MEMORY_RESERVED ? PROT_NONE : PROT_READ;
		op.detail = MAP_FIXED | (naive->kinds[call] == MEMORY_FILES ? 0 : MAP_ANONYMOUS);
	} else if (op.type == WIRE_OP_MREMAP) {
		naive->kinds[call] = naive->kinds[source];
		naive->unknown_remaps += !source;
		op.other = old.address;
		op.detail = g_rand_int_range(random, 0, 5) ? old.size : 0;
		if (op.detail)
			naive_assign(naive, old, 0);
	}
	naive_assign(naive, run, naive->kinds[call] == MEMORY_HEAP ? 0 : call);
	return op;
}

static void ledger_compare(const struct ledger *ledger, const struct naive *naive,
			   enum memory_kind kind)
{
	g_assert_cmpuint(ledger->total.allocations, ==, naive->totals[kind].allocations);
	g_assert_cmpuint(ledger->total.allocated_bytes, ==, naive->totals[kind].allocated_bytes);
	g_assert_cmpuint(ledger->total.peak_bytes, ==, naive->totals[kind].peak_bytes);
	for (int call = 1; call <= STEPS; call++) {
		struct figures figures = stack_figures(ledger, WIRE_FIRST_STACK + call);
		uint64_t pages = 0;

		for (int i = 0; i < PAGES; i++)
			pages += naive->owners[i] == call && naive->kinds[call] == kind;
		g_assert_cmpuint(figures.unfreed_bytes, ==, pages * MAPPING_PAGE_BYTES);
		g_assert_cmpuint(figures.unfreed_blocks, ==, pages > 0);
	}
}

static void test_against_pages(void)
{
	for (guint32 seed = 1; seed <= 200; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(Script) script = script_create(NULL);
		struct naive naive = {0};

		for (int call = 1; call <= STEPS; call++)
			script_op(script, call % SCRIPT_THREADS_EACH, WIRE_FIRST_STACK + call,
				  naive_step(&naive, random, call));

		const struct profile *profile = model_finish(script->model);

		for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
			ledger_compare(&profile->ledgers[kind], &naive, kind);
		g_assert_cmpuint(profile->unknown_remaps, ==, naive.unknown_remaps);
	}
}

static void test_huge_and_impossible_sizes(void)
{
	g_autoptr(Script) script = script_create(NULL);
	struct wire_op op = {.type = WIRE_OP_MMAP, .ptr = BASE, .size = 1, .other = PROT_READ};

	op.detail = MAP_ANONYMOUS | MAP_HUGETLB;
	script_op(script, 0, WIRE_FIRST_STACK, op);
	op.size = UINT64_MAX - BASE / 2;
	script_op(script, 0, WIRE_FIRST_STACK, op);
	g_assert_cmpuint(model_finish(script->model)->ledgers[MEMORY_ANONYMOUS].total.unfreed_bytes,
			 ==, 2 << 20);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/mappings/against-pages", test_against_pages);
	g_test_add_func("/mappings/huge-and-impossible-sizes", test_huge_and_impossible_sizes);
	return g_test_run();
}
