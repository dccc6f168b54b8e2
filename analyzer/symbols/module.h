/* What a trace says about one executable, library or kernel: enough to find its files. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum module_kind {
	/** Addresses are as the file numbers them. */
	MODULE_FILE,
	/**
	 * Addresses count from the file's first PT_LOAD segment, whose own address only the file
	 * can tell. LTTng's statedump and lib events describe modules this way.
	 */
	MODULE_FILE_FROM_FIRST_LOAD,
	/** The kernel with its modules. Addresses are those at run time. */
	MODULE_KERNEL,
};

/** Immutable, and interned: equal modules of different processes are one object. */
struct module {
	enum module_kind kind;
	/** As the traced process saw it. Any bytes. In brackets if there is no file, as the vDSO.
	 */
	const char *path;
	/** Lower-case hexadecimal, or NULL if the trace gives none. */
	const char *build_id;
	/** From LTTng's debug_link events, or NULL. */
	const char *debug_link;
	uint32_t debug_link_crc;
	/**
	 * The file's size and modification time when it was traced, or 0 if unknown. They stand
	 * in for a build ID where the file has none.
	 */
	uint64_t file_bytes;
	uint64_t file_mtime_ns;
};

/** One place in code. Interned by the stack table. */
struct location {
	/** NULL if no known module was there, and then @address is the one at run time. */
	const struct module *module;
	uint64_t address;
	/**
	 * Whether @address is that of the instruction itself. Otherwise it is a return address,
	 * and the call is the instruction before it.
	 */
	bool is_instruction;
	/** Whether a function is only being entered, so that nothing inlined in it has begun. */
	bool is_entry;
};
