/* Finds a loaded module's unwind data. */
#pragma once

#include "loader/modules.h"
#include "unwind/cfi.h"

static inline struct cfi_tables module_tables(const struct loaded_module *module)
{
	struct range index = elf_image_segment(&module->image, PT_GNU_EH_FRAME);

	if (index.end > elf_image_segment_at(&module->image, index.start).end)
		index = (struct range){0, 0};
	return (struct cfi_tables){index,
				   elf_image_segment_at(&module->image, cfi_frames_address(index))};
}
