/* The numbers on a baseline's lines. */
#pragma once

#include "analyzer/base/quantity.h"
#include "analyzer/compare/costs.h"

#define FIELD_UNSET COST_UNSET

/** A number that may be given once. A list of them ends with one that has no name. */
struct field {
	const char *name;
	quantity_parser parse;
	uint64_t *value;
};

static inline struct field field_of_cost(const char *name, enum cost cost, struct costs *costs)
{
	return (struct field){name,
			      cost_is_bytes(cost) ? quantity_parse_size : quantity_parse_count,
			      &costs->of[cost]};
}

const struct field *field_find(const struct field *fields, const char *name);

/** Sets @field, which must be FIELD_UNSET so far. */
bool field_parse(const struct field *field, const char *text, GError **error);

/**
 * Sets each of @fields from the `NAME=VALUE` pairs that end @text, or to FIELD_UNSET. Returns what
 * comes before the first pair, which the caller frees, or NULL.
 */
char *fields_parse(const struct field *fields, const char *text, GError **error);
