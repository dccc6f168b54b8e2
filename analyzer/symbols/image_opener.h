/*
 * Opens modules on a thread of its own, while the trace is still being read. Unpacking the C
 * library's debug data alone takes longer than all the rest of a small report.
 */
#pragma once

#include "analyzer/symbols/module_image.h"

/** Borrows its arguments. No one else may use @search from the first add until the stop. */
struct image_opener *image_opener_create(struct file_search *search, GStringChunk *strings);
void image_opener_destroy(struct image_opener *opener);

/** Does nothing for a module that it has had before, or after the stop. */
void image_opener_add(struct image_opener *opener, const struct module *module);

/** Waits until all that was added is open, and ends the thread for good. */
void image_opener_stop(struct image_opener *opener);

/** Stops, and returns the image of @module, which the caller owns. Opens it now if need be. */
struct module_image *image_opener_take(struct image_opener *opener, const struct module *module);
