/* The text report's explanation of resident memory. */
#pragma once

#include "analyzer/format/format.h"

/**
 * Prints the parts of the process whose resident memory is far above its heap, with the remedy. At
 * a moment, the largest process stands in if there is none. Returns whether free heap is the cause.
 */
bool text_print_resident(FILE *out, const struct report *report);
