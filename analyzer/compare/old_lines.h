/* Causes that were there before, and do more: the lines most nearly in proportion to the growth. */
#pragma once

#include "analyzer/compare/inquiry.h"

/** Takes the best line only if it fits beyond doubt. Returns whether it did. */
bool old_line_find_certain(struct inquiry *inquiry, enum cost cost);

/** Takes the best lines, until each account that exceeds @cost has one. */
void old_lines_find(struct inquiry *inquiry, enum cost cost);
