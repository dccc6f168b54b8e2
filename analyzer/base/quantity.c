#include "analyzer/base/quantity.h"

#include <string.h>

#define NS_PER_S UINT64_C(1000000000)
/* Later digits of a fraction cannot change the result, and would overflow. */
#define MAX_FRACTION_SCALE UINT64_C(1000000000000000000)

struct quantity_unit {
	/** Lowercase spellings, each between spaces. */
	const char *names;
	uint64_t factor;
};

struct measure {
	const char *name;
	const char *examples;
	/** Ends with a factor of 0. */
	const struct quantity_unit *units;
	/** Whether a bare number counts the smallest unit. */
	bool unit_optional;
};

static const struct quantity_unit size_units[] = {
	{" b byte bytes ", 1},
	{" k kb kib ", UINT64_C(1) << 10},
	{" m mb mib ", UINT64_C(1) << 20},
	{" g gb gib ", UINT64_C(1) << 30},
	{" t tb tib ", UINT64_C(1) << 40},
	{NULL, 0},
};

static const struct quantity_unit duration_units[] = {
	{" ns ", 1},
	{" us \u00b5s \u03bcs ", 1000},
	{" ms ", 1000000},
	{" s sec ", NS_PER_S},
	{" m min ", 60 * NS_PER_S},
	{" h ", 3600 * NS_PER_S},
	{NULL, 0},
};

static const struct measure size_measure = {"size", "4096, 512K, 10 MiB or 1.5G", size_units, true};
static const struct measure duration_measure = {"duration", "500us, 4ms, 30s or 2min",
						duration_units, false};

/** Returns 0 for an unknown @name. */
static uint64_t unit_factor(const struct measure *measure, const char *name)
{
	g_autofree char *lowercase = g_ascii_strdown(name, -1);
	g_autofree char *word = g_strconcat(" ", lowercase, " ", NULL);

	if (strchr(name, ' '))
		return 0;
	for (const struct quantity_unit *unit = measure->units; unit->factor; unit++)
		if (strstr(unit->names, word))
			return unit->factor;
	return 0;
}

/** Returns what is wrong with @text, or NULL. Exact: no floating point is involved. */
static const char *quantity_read(const struct measure *measure, const char *text, uint64_t *value)
{
	uint64_t whole = 0, fraction = 0, scale = 1, factor = 1;

	if (*text == '-')
		return "it is negative";
	if (!g_ascii_isdigit(text[*text == '.']))
		return "it does not start with a number";
	for (; g_ascii_isdigit(*text); text++)
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, *text - '0', &whole))
			return "it is too large";
	if (*text == '.' && g_ascii_isdigit(text[1])) {
		for (text++; g_ascii_isdigit(*text); text++) {
			if (scale < MAX_FRACTION_SCALE) {
				fraction = fraction * 10 + (*text - '0');
				scale *= 10;
			}
		}
	}
	if (*text == ',')
		return "a comma is ambiguous";
	while (g_ascii_isspace(*text))
		text++;

	if (*text)
		factor = unit_factor(measure, text);
	else if (!measure->unit_optional && (whole || fraction))
		return "it has no unit";
	if (!factor)
		return "its unit is unknown";
	if (factor == 1 && scale > 1 && (fraction || !*text))
		return "a fraction needs a larger unit";

	/* Long multiplication, from the last digit to the first, keeps one digit for rounding. */
	uint64_t tenths = 0;

	for (; scale > 1; scale /= 10, fraction /= 10)
		tenths = tenths / 10 + fraction % 10 * factor;
	if (__builtin_mul_overflow(whole, factor, &whole) ||
	    __builtin_add_overflow(whole, (tenths + 5) / 10, &whole))
		return "it is too large";
	*value = whole;
	return NULL;
}

static bool quantity_parse(const struct measure *measure, const char *text, uint64_t *value,
			   GError **error)
{
	g_autofree char *trimmed = g_strstrip(g_strdup(text));
	const char *fault = quantity_read(measure, trimmed, value);

	if (fault)
		g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
			    "'%s' is not a %s: %s (write, for example, %s)", trimmed, measure->name,
			    fault, measure->examples);
	return !fault;
}

bool quantity_parse_size(const char *text, uint64_t *bytes, GError **error)
{
	return quantity_parse(&size_measure, text, bytes, error);
}

bool quantity_parse_duration(const char *text, uint64_t *ns, GError **error)
{
	return quantity_parse(&duration_measure, text, ns, error);
}

bool quantity_parse_count(const char *text, uint64_t *count, GError **error)
{
	g_autoptr(GString) digits = g_string_new(text);

	g_string_replace(digits, ",", "", 0);
	if (g_regex_match_simple("^ *([0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+) *$", text, G_REGEX_RAW,
				 0) &&
	    g_ascii_string_to_unsigned(g_strstrip(digits->str), 10, 0, UINT64_MAX, count, NULL))
		return true;
	g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
		    "'%s' is not a count (write a whole number, such as 0 or 1900)", text);
	return false;
}

bool quantity_parse_option(const char *name, const char *text, quantity_parser parse,
			   uint64_t *value, GError **error)
{
	if (!text || parse(text, value, error))
		return true;
	g_prefix_error(error, "--%s: ", name);
	return false;
}
