/* The kernel's symbols for a trace, and whether its stacks bear them out. */
#pragma once

#include "analyzer/symbols/symbolizer_types.h"

/** Fails only if the file that @options names cannot be read. One in a trace is read when needed.
 */
struct kernel_image *kernel_image_create(const struct symbolizer_options *options,
					 GStringChunk *strings, GError **error);
void kernel_image_destroy(struct kernel_image *kernel);

void kernel_image_resolve(struct kernel_image *kernel, const struct location *location,
			  struct frame *frame);

/** See symbolizer_kernel_span(). */
struct kernel_span kernel_image_span(struct kernel_image *kernel, const struct location *locations,
				     size_t count);

/** Fills all of @problem but its module. Returns false if every frame so far had a name. */
bool kernel_image_diagnose(const struct kernel_image *kernel, struct module_problem *problem);
