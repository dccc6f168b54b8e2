/* Where a self-contained trace keeps each file. Bundles that exist rely on this for ever. */
#pragma once

#include "analyzer/symbols/module.h"

/** The folder of a trace that `ustack bundle` fills. */
#define BUNDLE_FOLDER "debug"
/** Inside it, and laid out alike: the copies that `ustack record` keeps unasked. */
#define BUNDLE_KEPT_FOLDER "kept"

/** These return paths within a bundle, which the caller frees. @suffix may be "". */
char *bundle_path_of_module(const struct module *module, const char *suffix);
char *bundle_path_of_build_id(const char *build_id, const char *suffix);
char *bundle_path_of_split_unit(uint64_t id);
char *bundle_path_of_perf_map(int32_t pid);

/** A larger perf map is neither saved nor read. */
#define PERF_MAP_MAX_BYTES (UINT64_C(256) << 20)
