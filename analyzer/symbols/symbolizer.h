/* Turns locations into functions and source lines. A name is right, or it is absent. */
#pragma once

#include "analyzer/symbols/symbolizer_types.h"

typedef struct symbolizer Symbolizer;

/** Fails only where an option names something that cannot be read. */
struct symbolizer *symbolizer_create(const struct symbolizer_options *options, GError **error);
void symbolizer_destroy(struct symbolizer *symbolizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbolizer, symbolizer_destroy)

/**
 * Opens @module on another thread, since its locations will probably be resolved. This changes no
 * result, and does nothing once any module has been used. Do not fork until that thread has ended.
 */
void symbolizer_expect(struct symbolizer *symbolizer, const struct module *module);
/** Ends that thread. */
void symbolizer_expect_no_more(struct symbolizer *symbolizer);

/**
 * Returns the frames at @location, innermost first: at least one, and all but the last inlined.
 * Each distinct location is looked up once, and the result lives as long as the symbolizer.
 * @location's module must too.
 */
const struct frame *symbolizer_resolve(struct symbolizer *symbolizer,
				       const struct location *location, size_t *count);

/** Returns what went wrong in resolving @module's locations so far, or NULL. */
const struct module_problem *symbolizer_problem(struct symbolizer *symbolizer,
						const struct module *module);

/**
 * Returns "build-id-mismatch" or "file-changed" if @module was named from the copy that `record`
 * kept, because another file is at its path now. Otherwise NULL.
 */
const char *symbolizer_replacement(struct symbolizer *symbolizer, const struct module *module);

/** Why perf maps have left addresses without names so far. */
const struct perf_map_gaps *symbolizer_perf_map_gaps(const struct symbolizer *symbolizer);

/**
 * Returns the source file of @module's `main`, or "" if that has no lines. NULL for a module
 * without `main` or without debug data.
 */
const char *symbolizer_main_source(struct symbolizer *symbolizer, const struct module *module);

/** Returns the first file that @module was linked from and that is wanted, or NULL. */
const char *symbolizer_first_source(struct symbolizer *symbolizer, const struct module *module,
				    bool (*is_wanted)(const char *file));

/**
 * Visits the functions that @module defines: those in its symbol tables, then those that only its
 * debug data knows because they were inlined. A name may come more than once. Reads all of the
 * debug data, so stop early. Returns false if @visit stopped it.
 */
bool symbolizer_visit_functions(struct symbolizer *symbolizer, const struct module *module,
				function_visitor visit, void *data);

/**
 * Visits every name of the code that holds @location. It has several if it has aliases, or if equal
 * functions were merged. Returns false if @visit stopped it.
 */
bool symbolizer_visit_aliases(struct symbolizer *symbolizer, const struct location *location,
			      function_visitor visit, void *data);

/**
 * Leaves out the tracer's own frames and all from the first garbage on. @locations is a whole
 * kernel stack, innermost first. Call this before resolving any of them: the first stack also
 * decides whether the symbols are from the traced boot, and if they are not, nothing gets a name.
 */
struct kernel_span symbolizer_kernel_span(struct symbolizer *symbolizer,
					  const struct location *locations, size_t count);

/**
 * Copies all that was found of @module into the trace at @trace_dir, and adds what it wrote to
 * @totals. Fails only where it cannot write.
 */
bool symbolizer_bundle(struct symbolizer *symbolizer, const struct module *module,
		       const char *trace_dir, struct bundle_totals *totals, GError **error);

/** For this folder: all that is found of @module, which is a file. */
struct module_image *symbolizer_image(struct symbolizer *symbolizer, const struct module *module);
