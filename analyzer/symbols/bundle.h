/* Copies what names a trace's frames into the trace, where every symbolizer looks first. */
#pragma once

#include "analyzer/symbols/module_image.h"

/**
 * Copies the files of @image into @trace_dir's bundle, and adds to @totals. Files that are there
 * already stay. Fails only where it cannot write, and leaves no partial file.
 */
bool bundle_add(struct module_image *image, const char *trace_dir, struct bundle_totals *totals,
		GError **error);
