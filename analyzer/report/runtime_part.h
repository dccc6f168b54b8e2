/* Which part of the C and C++ runtimes a frame is in, as far as that tells who keeps its blocks. */
#pragma once

#include "analyzer/symbols/symbolizer_types.h"

enum runtime_part {
	RUNTIME_NONE,
	/** A library that allocates for its caller. */
	RUNTIME_LIBRARY,
	/** A function of such a library beneath which nothing is handed to the caller. */
	RUNTIME_KEEPER,
	RUNTIME_LOADER,
	RUNTIME_ALLOCATOR,
	/** What sets aside the emergency pool of a libstdc++ that is linked statically. */
	RUNTIME_STATIC_POOL,
};

/** @name is the function's short name, or NULL. */
enum runtime_part runtime_part_of(const struct frame *frame, const char *name);

/** Whether the module at @path is a runtime, the loader, an allocator or a part of LTTng. */
bool module_keeps_for_itself(const char *path);
