/* Seeded properties of the unwind table parser, on this program's own tables. */
#include <glib.h>
#include <sys/mman.h>

#include "tests/provider/fuzz_targets.h"
#include "unwind/cfi.h"

#define PAGE_BYTES 4096

static struct cfi_tables own_tables(void)
{
	struct elf_image image;

	g_assert_true(elf_image_of_executable(&image));

	struct range index = elf_image_segment(&image, PT_GNU_EH_FRAME);

	return (struct cfi_tables){
		.index = index, .frames = elf_image_segment_at(&image, cfi_frames_address(index))};
}

static void test_row_at_entry(void)
{
	struct cfi_tables tables = own_tables();
	struct cfi_row row;

	g_assert_true(cfi_starts_function(&tables, (uintptr_t)own_tables));
	g_assert_true(cfi_find_row(&tables, (uintptr_t)own_tables, &row));
	g_assert_cmpint(row.cfa.source, ==, CFI_SP);
	g_assert_cmpint(row.cfa.value, ==, 8);
	g_assert_cmpint(row.registers[CFI_RETURN].value, ==, -8);
	g_assert_false(cfi_find_row(&tables, tables.index.start, &row));
}

static void test_damaged_tables(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	struct cfi_tables tables = own_tables();
	size_t size = tables.frames.end - tables.index.start;
	size_t room = (size / PAGE_BYTES + 1) * PAGE_BYTES;
	uint8_t *area =
		mmap(NULL, room + 2 * PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned accepted = 0;

	/* Each copy ends at a page that cannot be read. */
	g_assert_cmpint(mprotect(area + PAGE_BYTES, room, PROT_READ | PROT_WRITE), ==, 0);
	for (int round = 0; round < 4000; round++) {
		size_t kept = round % 4 ? size : (size_t)g_rand_int_range(random, 1, size);
		uint8_t *copy = area + PAGE_BYTES + room - kept;

		memcpy(copy, (const void *)tables.index.start, kept);
		for (int changes = round % 100; changes > 0; changes--)
			copy[g_rand_int_range(random, 0, kept)] = g_rand_int(random);
		accepted += fuzz_unwind_tables(copy, kept);
	}
	g_assert_cmpuint(accepted, >, 1000);
	g_assert_cmpuint(accepted, <, 4000);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/unwind-tables/row-at-entry", test_row_at_entry);
	g_test_add_func("/unwind-tables/damaged", test_damaged_tables);
	return g_test_run();
}
