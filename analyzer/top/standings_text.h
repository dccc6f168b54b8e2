/* Standings as lines of printable text, for the screen and for --batch alike. */
#pragma once

#include <stdio.h>

#include "analyzer/top/standings.h"

/** Appends the two lines that say who is shown, and the totals, with a line break between. */
void standings_append_heading(GString *text, const struct standings *standings);

/** Appends the columns' titles, with a mark at the one of @order. */
void standings_append_titles(GString *text, enum standing_order order);
void standing_append(GString *text, const struct standing *standing);

/** Returns the stacks of @line, as lines that the caller frees. */
char **standings_describe_stacks(const struct standings *standings, uint32_t line,
				 enum standing_order order);

/** Prints the first @count lines in @order, and after them those that lead the other orders. */
void standings_print(FILE *out, struct standings *standings, enum standing_order order,
		     guint count);
