#include "analyzer/base/spelling.h"

#include <glib.h>
#include <inttypes.h>

struct spelling spell_count(uint64_t count)
{
	struct spelling spelling = {{0}};
	char digits[24];
	int length = g_snprintf(digits, sizeof(digits), "%" PRIu64, count);
	char *out = spelling.text;

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return spelling;
}

struct spelling spell_count_of(uint64_t count, const char *noun)
{
	struct spelling spelling;
	const char *plural = g_str_has_suffix(noun, "s") ? "es" : "s";

	g_snprintf(spelling.text, sizeof(spelling.text), "%s %s%s", COUNT(count), noun,
		   count == 1 ? "" : plural);
	return spelling;
}

/* Three significant digits, in the largest of @units that fits. */
static struct spelling spell_scaled(uint64_t value, double step, const char *const *units)
{
	struct spelling spelling;
	double scaled = (double)value;
	int decimals = 0;

	for (; scaled >= step && units[1]; units++) {
		scaled /= step;
		decimals = (scaled < 9.995) + (scaled < 99.95);
	}
	g_snprintf(spelling.text, sizeof(spelling.text), "%.*f %s", decimals, scaled, *units);
	return spelling;
}

struct spelling spell_size(uint64_t bytes)
{
	static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL};

	return spell_scaled(bytes, 1024, units);
}

struct spelling spell_duration(uint64_t ns)
{
	static const char *const units[] = {"ns", "us", "ms", "s", NULL};

	return spell_scaled(ns, 1000, units);
}

struct spelling spell_share(uint64_t part, uint64_t whole)
{
	struct spelling spelling;
	double percent = whole ? 100.0 * (double)part / (double)whole : 0;

	if (part && percent < 1)
		return (struct spelling){"<1%"};
	if (part < whole && percent > 99)
		return (struct spelling){">99%"};
	g_snprintf(spelling.text, sizeof(spelling.text), "%.0f%%", percent);
	return spelling;
}
