/* The runtimes that can list their generated code in a perf map. */
#pragma once

#include "analyzer/symbols/symbolizer_types.h"

struct interpreter {
	/** A glob for the name of its module's file. */
	const char *module;
	const char *language;
	/** How to run it so that it writes a map, or NULL if this version cannot. */
	const char *options;
};

/** Returns the runtime that the module at @path is, or NULL. */
const struct interpreter *interpreter_of_module(const char *path);

/** Whether a generated @frame with the short @name is its runtime's, and not the program's. */
bool interpreter_owns_frame(const struct frame *frame, const char *name);
