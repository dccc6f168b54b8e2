/* What a trace says about one executable, library or kernel: enough to find its files. */
#pragma once

#include <glib.h>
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

/** Interned: equal modules of different processes are one object. Only @saved_places changes. */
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
	/** For module_saved_place(), or NULL. */
	GHashTable *saved_places;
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
	/** Without a module: the process, whose perf map may name the code. Otherwise 0. */
	int32_t pid;
};

/** For a GHashTable whose keys start with a struct location. */
guint location_hash(const void *key);
gboolean location_equal(const void *left, const void *right);

/** A frame as the filter named it when it wrote the trace. Strings are NULL where unknown. */
struct saved_frame {
	const char *function;
	const char *file;
	uint32_t line;
};

struct saved_place {
	struct location location;
	/** The location's address as the module's file numbers it. */
	uint64_t address;
	size_t count;
	/** Innermost first. */
	struct saved_frame frames[];
};

/** Returns the names that the trace itself has for @location, which has a module, or NULL. */
const struct saved_place *module_saved_place(const struct location *location);
