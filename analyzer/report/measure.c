#include "analyzer/report/measure.h"

#include <string.h>

#include "analyzer/base/text_file.h"

const char *measure_name(enum measure measure)
{
	static const char *const names[] = {"peak",      "unfreed",      "allocations", "bytes",
					    "temporary", "live",         "pinned",      "failed",
					    "leaked",    "maybe-leaked", "unfreed"};

	return names[measure];
}

bool measure_parse(const char *name, enum measure *measure, GError **error)
{
	for (*measure = 0; *measure < MEASURE_END; (*measure)++)
		if (!strcmp(name, measure_name(*measure)))
			return true;
	return text_refuse(
		error,
		"unknown measure '%s': use peak, unfreed, allocations, bytes, temporary, "
		"live, pinned, failed, leaked or maybe-leaked",
		name);
}

struct spelling measure_spell(enum measure measure, uint64_t value)
{
	return measure_is_bytes(measure) ? spell_size(value) : spell_count(value);
}

struct spelling measure_spell_against(enum measure measure, uint64_t value, uint64_t other)
{
	if (value != other &&
	    !strcmp(measure_spell(measure, value).text, measure_spell(measure, other).text))
		return spell_count_of(value, "byte");
	return measure_spell(measure, value);
}
