/*
 * Finds other people's code outside the system's folders: dependencies in the project's tree, and
 * SDKs and environments. They are known by the names of their folders. A whole project may lie
 * under such a name, so a folder that holds the program itself does not count.
 */
#pragma once

#include "analyzer/symbols/symbolizer.h"
#include "analyzer/trace/stack_table.h"

/** Borrows its arguments. The programs are the executables among the modules of @stacks. */
struct dependencies *dependencies_create(const struct stack_table *stacks,
					 struct symbolizer *symbolizer);
void dependencies_destroy(struct dependencies *dependencies);

/** Whether the source or the module of @frame, which has one, is in such a folder. */
bool dependencies_hold(struct dependencies *dependencies, const struct frame *frame);
