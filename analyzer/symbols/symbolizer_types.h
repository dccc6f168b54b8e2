/* What the symbolizer takes and gives, for it and for the parts that it is made of. */
#pragma once

#include <glib.h>

#include "analyzer/symbols/module.h"

/** The symbolizer copies these. Any pointer may be NULL. */
struct symbolizer_options {
	/** NULL-terminated. Searched by build ID in any layout, before the system's folder. */
	const char *const *debug_dirs;
	/** Put in front of the trace's paths. */
	const char *sysroot;
	/** A copy of /proc/kallsyms from the traced boot, plain or compressed. */
	const char *kallsyms;
	/** NULL-terminated. The trace folders, which may hold `debug/` and `kallsyms`. */
	const char *const *trace_dirs;
	/** Whether to ask the servers in DEBUGINFOD_URLS for what is not on disk. */
	bool debuginfod;
	/** The limit for each download. 0 picks the default. */
	unsigned debuginfod_timeout_s;
};

/** The `module` of a frame that a perf map names. */
#define GENERATED_MODULE "[jit]"

/** What a function's types say about its part in allocating. */
enum signature_trait {
	/** Without it the debug data has no types, and the other bits are 0. */
	SIGNATURE_IS_KNOWN = 1 << 0,
	SIGNATURE_RETURNS_POINTER = 1 << 1,
	/** The pointer is to void, or to characters or bytes. */
	SIGNATURE_RETURNS_UNTYPED = 1 << 2,
	SIGNATURE_RETURNS_BYTES = 1 << 3,
	SIGNATURE_TAKES_SIZE = 1 << 4,
	/** A pointer to something to work on, other than an old block or the allocator's state. */
	SIGNATURE_TAKES_DATA = 1 << 5,
};

/** Strings are interned, NULL where unknown, and live as long as the symbolizer. */
struct frame {
	/** Demangled, with its parameters but no return type and no compiler's suffix. */
	const char *function;
	/** The source file, as an absolute path where the debug data allows. */
	const char *file;
	/** The line of the call, or 0. */
	uint32_t line;
	/** Whether the compiler inlined this function into the next frame's. */
	bool inlined;
	/** The module's path; for the kernel "[kernel]" or "[name]". */
	const char *module;
	/** The location's address as the module's file numbers it. */
	uint64_t address;
	/** How far @address is into @function. Only kernel frames have it. */
	uint64_t function_offset;
	bool is_kernel;
	/** Start-up code that the toolchain put in, under a name that could be the program's. */
	bool is_start_up;
	/** Named by a perf map. Its @function is in its language's own notation. */
	bool is_generated;
	/** Of enum signature_trait. */
	uint8_t signature;
};

struct perf_map_gaps {
	/** Addresses for which a map has several names. */
	uint64_t reused_addresses;
	/** The path of a map that could not be read, and the cause, or NULL. */
	const char *refusal;
};

/** Why a module's frames lack names or lines. */
struct module_problem {
	const struct module *module;
	/**
	 * A warning kind. With "no-debug-info" every frame has a name, but lines or inlined calls
	 * are missing. With any other, some frames have no name: "missing-file",
	 * "build-id-mismatch", "file-changed", "no-symbols", "no-kernel-symbols",
	 * "kallsyms-mismatch".
	 */
	const char *kind;
	/** One line that names the module and the cause. */
	const char *headline;
	/** Further lines: what was tried, and what to install or pass. */
	const char *details;
};

/** Gets a name as a frame would have it, valid during the call only. Returns false to stop. */
typedef bool (*function_visitor)(const char *function, void *data);

/** The part of a kernel stack that is worth showing. */
struct kernel_span {
	size_t first;
	size_t count;
	/** Whether it ends early: at garbage, or at the mark of a stack that LTTng cut. */
	bool is_cut;
};

struct bundle_totals {
	unsigned files;
	uint64_t bytes;
};
