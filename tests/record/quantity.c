#include <inttypes.h>
#include <string.h>

#include "analyzer/base/quantity.h"

typedef bool (*parser)(const char *text, uint64_t *value, GError **error);

static void assert_reads(parser parse, const char *text, uint64_t expected)
{
	g_autoptr(GError) error = NULL;
	uint64_t value = 0;

	parse(text, &value, &error);
	g_assert_no_error(error);
	g_assert_cmpuint(value, ==, expected);
}

static void assert_refuses(parser parse, const char *text, const char *cause)
{
	g_autoptr(GError) error = NULL;
	uint64_t value;

	g_assert_false(parse(text, &value, &error));
	if (!strstr(error->message, cause))
		g_error("'%s' gave: %s", text, error->message);
}

static void test_sizes(void)
{
	const char *ten_mebibytes[] = {"10M",       "10MB",   "10 MiB",
				       " 10\tmb\r", "10240k", "10485760 B"};

	for (size_t i = 0; i < G_N_ELEMENTS(ten_mebibytes); i++)
		assert_reads(quantity_parse_size, ten_mebibytes[i], 10 << 20);
	assert_reads(quantity_parse_size, "0", 0);
	assert_reads(quantity_parse_size, "010", 10);
	assert_reads(quantity_parse_size, "1.5g", 3 << 29);
	assert_reads(quantity_parse_size, ".5K", 512);
	assert_reads(quantity_parse_size, "0.1K", 102);
	assert_reads(quantity_parse_size, "0.2K", 205);
	assert_reads(quantity_parse_size, "0.99999999999999999999999999T", UINT64_C(1) << 40);
	assert_reads(quantity_parse_size, "18446744073709551615", UINT64_MAX);
}

static void test_bad_sizes(void)
{
	assert_refuses(quantity_parse_size, "", "does not start with a number");
	assert_refuses(quantity_parse_size, "M", "does not start with a number");
	assert_refuses(quantity_parse_size, "-1", "negative");
	assert_refuses(quantity_parse_size, "1,5M", "comma");
	assert_refuses(quantity_parse_size, "1.000", "fraction");
	assert_refuses(quantity_parse_size, "1.5B", "fraction");
	assert_refuses(quantity_parse_size, "1e6", "unit is unknown");
	assert_refuses(quantity_parse_size, "0x10", "unit is unknown");
	assert_refuses(quantity_parse_size, "10 m mb", "unit is unknown");
	assert_refuses(quantity_parse_size, "18446744073709551616", "too large");
	assert_refuses(quantity_parse_size, "16777216T", "too large");
}

static void test_durations(void)
{
	assert_reads(quantity_parse_duration, "0", 0);
	assert_reads(quantity_parse_duration, "7ns", 7);
	assert_reads(quantity_parse_duration, "250 \u00b5s", 250000);
	assert_reads(quantity_parse_duration, "4ms", 4000000);
	assert_reads(quantity_parse_duration, "30s", 30000000000);
	assert_reads(quantity_parse_duration, "1.5 min", 90000000000);
	assert_reads(quantity_parse_duration, "2h", 7200000000000);
	assert_refuses(quantity_parse_duration, "30", "no unit");
	assert_refuses(quantity_parse_duration, "3 weeks", "unit is unknown");
}

static void test_fractions_are_exact(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int i = 0; i < 2000; i++) {
		uint64_t ns = (uint64_t)g_rand_int(random) * g_rand_int(random);
		g_autofree char *text = g_strdup_printf("%" PRIu64 ".%09" PRIu64 "s",
							ns / 1000000000, ns % 1000000000);

		assert_reads(quantity_parse_duration, text, ns);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/quantity/sizes", test_sizes);
	g_test_add_func("/quantity/bad-sizes", test_bad_sizes);
	g_test_add_func("/quantity/durations", test_durations);
	g_test_add_func("/quantity/fractions-are-exact", test_fractions_are_exact);
	return g_test_run();
}
