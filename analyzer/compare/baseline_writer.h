/* Writes what a good run allocated, in the form that baseline.h reads. */
#pragma once

#include <stdio.h>

#include "analyzer/compare/baseline.h"

/** Writes @report's tests if it has any, and otherwise its @paths. */
void baseline_write(FILE *out, const struct report *report, const struct call_paths *paths,
		    const struct scope *scope);
