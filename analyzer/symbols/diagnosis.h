/* Words for what a module's frames lack: why, what was tried, and what to do about it. */
#pragma once

#include "analyzer/symbols/module_image.h"

/** Returns false if nothing is lacking. Interns the text in the image's strings. */
bool diagnosis_make(const struct module_image *image, struct module_problem *problem);

/** Whether @frame, the outermost of a location in @problem's module, is one that suffers from it.
 */
bool diagnosis_shows_in(const struct module_problem *problem, const struct frame *frame);

/** The kind of warning for @state, or NULL for BINARY_FOUND. */
const char *diagnosis_kind_of(enum binary_state state);
