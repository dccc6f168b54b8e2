/* Causes that are wholly new: lines that have beneath them just what each account gained. */
#pragma once

#include "analyzer/compare/inquiry.h"

void new_lines_find(struct inquiry *inquiry, struct cost_pair pair);
