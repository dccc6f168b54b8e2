/* The sites of an HTML report or diff, and their cells' figures over the whole trace. */
#pragma once

#include "analyzer/format/format.h"
#include "analyzer/format/html_fold.h"
#include "analyzer/format/html_stacks.h"

/** Returns the budget for folding one of @parts tables. `--top 0` lifts it. */
uint64_t html_sites_budget(const struct format_options *options, unsigned parts);

/** Writes the members of a `SiteTable`. */
void html_sites_write(struct json_writer *json, struct html_stacks *stacks,
		      const struct report *report, const struct html_fold *fold);
