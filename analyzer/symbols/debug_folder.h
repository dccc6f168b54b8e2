/* The ELF files below some folders, in any layout. The folders are read once, when first asked. */
#pragma once

#include <glib.h>

/** @folders is NULL-terminated, and must outlive the result. */
struct debug_folder *debug_folder_create(char *const *folders);
void debug_folder_destroy(struct debug_folder *index);

/** Each returns a list of paths that @index owns. */
const GSList *debug_folder_by_build_id(struct debug_folder *index, const char *build_id);
const GSList *debug_folder_by_name(struct debug_folder *index, const char *name);
const GSList *debug_folder_packages(struct debug_folder *index);
