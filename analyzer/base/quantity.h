/* Sizes and durations as people type them: on the command line, and in files edited by hand. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/**
 * Parses "4096", "10M", "10MB", "10 MiB" or "1.5g". Case does not matter, and K, M, G and T are
 * powers of 1024 however they are spelled. A fraction needs a unit, and rounds to the nearest
 * byte. The error quotes @text and gives the cause; the caller adds where it came from.
 */
bool quantity_parse_size(const char *text, uint64_t *bytes, GError **error);

/** Parses "4ms", "30s" or "1.5 min". Units are ns, us, ms, s, m or min, and h; only 0 needs none.
 */
bool quantity_parse_duration(const char *text, uint64_t *ns, GError **error);

/** Parses "43344", or "43,344" as the reports print it. */
bool quantity_parse_count(const char *text, uint64_t *count, GError **error);

typedef bool (*quantity_parser)(const char *text, uint64_t *value, GError **error);

/** Parses the argument of the option --@name. A NULL @text leaves @value as it is. */
bool quantity_parse_option(const char *name, const char *text, quantity_parser parse,
			   uint64_t *value, GError **error);
