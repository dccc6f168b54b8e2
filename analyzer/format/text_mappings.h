/* The sections of the text report on memory outside the heap. */
#pragma once

#include "analyzer/format/format.h"

/** Prints what the program mapped, and resident memory if the heap does not explain it. */
void text_print_mappings(FILE *out, const struct report *report,
			 const struct format_options *options);
