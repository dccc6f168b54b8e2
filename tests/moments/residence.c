/* Moments and the parts of resident memory, on heaps whose layout the test makes up. */
#include <sys/mman.h>

#include "tests/heap/script.h"

#define MIB (UINT64_C(1) << 20)
/* It crosses from one region of the page set into the next. */
#define HEAP (UINT64_C(0x555554000000) - 8 * MIB + 32)
#define LONE UINT64_C(0x7f0000000010)
#define CODE_BYTES (2 * MIB)
/* With its header, a block of this size takes a page. */
#define PAGE_BLOCK (4096 - 8)
#define PAGES 4096

enum {
	BULK = WIRE_FIRST_STACK,
	KEPT
};

static void resident_read(struct script *script, uint64_t bytes)
{
	script_record(
		script, 0,
		(struct record){.kind = RECORD_RESIDENT, .resident_bytes = CODE_BYTES + bytes});
}

/* Fills 16 MiB, and frees it all. */
static struct script *burst_create(void)
{
	struct script *script = script_create(NULL);

	resident_read(script, 0);
	for (uint64_t i = 0; i < PAGES; i++)
		script_malloc(script, 0, BULK, HEAP + i * 4096, PAGE_BLOCK);
	resident_read(script, 16 * MIB);
	for (uint64_t i = 0; i < PAGES; i++)
		script_free(script, 0, HEAP + i * 4096);
	return script;
}

static const struct profile *profile;

static struct resident_parts parts_at_end(struct script *script)
{
	script_end(script, 0, PROCESS_EXITED);
	profile = model_finish(script->model);

	struct resident_parts parts =
		g_array_index(profile->process_profiles, struct process_profile, 0).resident;

	g_assert_cmpuint(parts.heap_live_bytes + parts.heap_free_bytes + parts.mapped_bytes +
				 parts.other_bytes,
			 ==, parts.total_bytes);
	g_assert_cmpuint(profile->ledgers[MEMORY_HEAP].total.pinned_bytes, <=,
			 parts.heap_free_bytes);
	return parts;
}

static struct figures figures_of(uint32_t stack)
{
	return stack_figures(&profile->ledgers[MEMORY_HEAP], stack);
}

static void assert_near(uint64_t bytes, uint64_t expected_bytes)
{
	g_assert_cmpuint(bytes + 16384, >=, expected_bytes);
	g_assert_cmpuint(bytes, <=, expected_bytes + 16384);
}

static void test_block_pins_what_is_below(void)
{
	g_autoptr(Script) script = burst_create();

	script_malloc(script, 0, KEPT, HEAP + 12 * MIB, 100);
	assert_near(parts_at_end(script).heap_free_bytes, 16 * MIB);
	assert_near(figures_of(KEPT).pinned_bytes, 12 * MIB);
	g_assert_cmpuint(figures_of(BULK).pinned_bytes, ==, 0);
}

static void test_blocks_pin_their_pages(void)
{
	g_autoptr(Script) script = burst_create();

	for (uint64_t i = 0; i < PAGES; i++) {
		script_malloc(script, 0, KEPT, HEAP + i * 4096, 376);
		script_malloc(script, 0, BULK, HEAP + i * 4096 + 1024, 120);
	}
	assert_near(parts_at_end(script).heap_free_bytes, 14 * MIB);
	assert_near(figures_of(KEPT).pinned_bytes, 14 * MIB * 3 / 4);
	assert_near(figures_of(BULK).pinned_bytes, 14 * MIB / 4);
}

static void test_returned_heap_stays_returned(void)
{
	g_autoptr(Script) script = burst_create();

	script_malloc(script, 0, KEPT, HEAP + 16 * MIB, 100);
	resident_read(script, 0);
	resident_read(script, 16 * MIB);

	struct resident_parts parts = parts_at_end(script);

	assert_near(parts.heap_free_bytes, 0);
	assert_near(parts.other_bytes, CODE_BYTES + 16 * MIB);
}

static void test_mappings_beside_free_heap(void)
{
	g_autoptr(Script) script = burst_create();

	script_op(script, 0, KEPT,
		  (struct wire_op){.type = WIRE_OP_MMAP,
				   .ptr = LONE - 16,
				   .size = 1024 * MIB,
				   .other = PROT_READ,
				   .detail = MAP_ANONYMOUS});
	resident_read(script, 21 * MIB);

	struct resident_parts parts = parts_at_end(script);

	assert_near(parts.heap_free_bytes, 16 * MIB);
	assert_near(parts.mapped_bytes, 5 * MIB);
	assert_near(parts.other_bytes, CODE_BYTES);
}

static void test_lone_blocks(void)
{
	g_autoptr(Script) script = script_create(NULL);

	resident_read(script, 0);
	script_malloc(script, 0, BULK, LONE, 8 * MIB);
	resident_read(script, 8 * MIB);
	script_free(script, 0, LONE);
	g_assert_cmpuint(parts_at_end(script).heap_free_bytes, ==, 0);
}

static void test_untouched_block(void)
{
	g_autoptr(Script) script = script_create(NULL);

	script_malloc(script, 0, BULK, LONE, 1024 * MIB);
	script_malloc(script, 0, BULK, UINT64_MAX - 15, 4096);
	resident_read(script, 0);
	g_assert_cmpuint(parts_at_end(script).heap_live_bytes, ==, CODE_BYTES);
}

static void test_overhead(void)
{
	g_autoptr(Script) script = script_create(NULL);

	resident_read(script, 0);
	for (uint64_t i = 0; i < MIB / 32; i++)
		script_malloc(script, 0, BULK, HEAP + i * 32, 8);
	resident_read(script, MIB);

	struct resident_parts parts = parts_at_end(script);

	assert_near(parts.overhead_bytes, MIB * 3 / 4);
	g_assert_cmpuint(parts.heap_free_bytes, ==, 0);
}

/* Records come a microsecond apart, and the first is at 0. */
static void test_moments(void)
{
	g_autoptr(Script) script =
		script_create(&(struct selection){.moments_ns = {1000, 6500}, .moment_count = 2});

	script_malloc(script, 0, KEPT, HEAP, 10);
	script_malloc(script, SCRIPT_THREADS_EACH, BULK, HEAP, 200);
	script_malloc(script, 0, KEPT, HEAP + 32, 3000);
	resident_read(script, 0);
	script_end(script, 1, PROCESS_EXITED);
	script_free(script, 0, HEAP);
	script_free(script, 0, HEAP + 32);
	resident_read(script, MIB);
	g_assert_cmpuint(parts_at_end(script).total_bytes, ==, CODE_BYTES);
	g_assert_cmpuint(g_array_index(profile->earlier_holdings, struct weight, 0).bytes, ==, 10);
	g_assert_cmpuint(g_array_index(profile->earlier_holdings, struct weight, 1).bytes, ==, 200);
	g_assert_cmpuint(figures_of(KEPT).live_bytes, ==, 3000);
	g_assert_cmpuint(figures_of(KEPT).live_blocks, ==, 1);
	g_assert_cmpuint(figures_of(BULK).live_bytes, ==, 0);
	g_assert_cmpuint(figures_of(BULK).unfreed_bytes, ==, 200);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/residence/block-pins-what-is-below", test_block_pins_what_is_below);
	g_test_add_func("/residence/blocks-pin-their-pages", test_blocks_pin_their_pages);
	g_test_add_func("/residence/returned-heap-stays-returned",
			test_returned_heap_stays_returned);
	g_test_add_func("/residence/mappings-beside-free-heap", test_mappings_beside_free_heap);
	g_test_add_func("/residence/lone-blocks", test_lone_blocks);
	g_test_add_func("/residence/untouched-block", test_untouched_block);
	g_test_add_func("/residence/overhead", test_overhead);
	g_test_add_func("/residence/moments", test_moments);
	return g_test_run();
}
