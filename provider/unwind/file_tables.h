/* Finds a module's unwind data by the section headers, which only its file has. */
#pragma once

#include "loader/modules.h"
#include "unwind/cfi.h"

/** What the file lacks is zeroed. */
struct file_tables {
	/** In the module's own memory. */
	struct cfi_tables eh_frame;
	/** In @mapped, which the caller unmaps. A compressed section is of no use. */
	struct cfi_tables debug_frame;
	struct range mapped;
};

/** Finds nothing unless the file at the module's path is the one that was loaded. */
void file_tables_read(const struct loaded_module *module, struct file_tables *tables);
