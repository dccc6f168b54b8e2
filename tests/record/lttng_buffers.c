#include <string.h>

#include "analyzer/record/lttng_buffers.h"

#define MIB (UINT64_C(1) << 20)

static void test_default_fits_any_machine(void)
{
	const uint64_t shared_sizes[] = {64 * MIB, 1000 * MIB, UINT64_MAX};

	for (uint64_t cpus = 1; cpus <= 128; cpus++) {
		for (size_t i = 0; i < 2 * G_N_ELEMENTS(shared_sizes); i++) {
			const struct buffer_limits limits = {cpus, shared_sizes[i / 2], UINT64_MAX};
			struct lttng_buffers ring;

			g_assert_true(lttng_buffers_choose(&limits, i % 2, 0, &ring, NULL));
			g_assert_cmpint(__builtin_popcountll(ring.subbuffer_bytes), ==, 1);
			g_assert_cmpint(__builtin_popcountll(ring.subbuffer_count), ==, 1);
			g_assert_cmpuint(ring.subbuffer_count, >=, 2);
			g_assert_cmpuint((ring.subbuffer_count + 1) * ring.subbuffer_bytes * cpus,
					 <, MIN(limits.shared_memory_bytes, 600 * MIB));
		}
	}
}

static void test_wanted_size_is_rounded_up(void)
{
	const struct buffer_limits limits = {4, 1000 * MIB, UINT64_MAX};
	struct lttng_buffers ring;

	g_assert_true(lttng_buffers_choose(&limits, false, 10 * MIB, &ring, NULL));
	g_assert_cmpuint(ring.subbuffer_count * ring.subbuffer_bytes, ==, 16 * MIB);
}

static void test_too_many_cpus_name_the_cause(void)
{
	const struct buffer_limits limits = {4096, 64 * MIB, UINT64_MAX};
	g_autoptr(GError) error = NULL;
	struct lttng_buffers ring;

	g_assert_false(lttng_buffers_choose(&limits, false, 0, &ring, &error));
	g_assert_nonnull(strstr(error->message, "/dev/shm has 65536 KiB free"));
	g_assert_nonnull(strstr(error->message, "4096 CPUs"));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/ring/default-fits-any-machine", test_default_fits_any_machine);
	g_test_add_func("/ring/wanted-size-is-rounded-up", test_wanted_size_is_rounded_up);
	g_test_add_func("/ring/too-many-cpus-name-the-cause", test_too_many_cpus_name_the_cause);
	return g_test_run();
}
