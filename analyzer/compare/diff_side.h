/* One of the two runs that a diff compares. */
#pragma once

#include "analyzer/compare/call_paths.h"

struct diff_side {
	const struct report *report;
	const struct call_paths *paths;
};
