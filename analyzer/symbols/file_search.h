/* Where the files of a module may be. Nothing is returned that is not shown to be of that build. */
#pragma once

#include "analyzer/symbols/split_dwarf.h"
#include "analyzer/symbols/symbolizer_types.h"

enum binary_state {
	BINARY_FOUND,
	BINARY_MISSING,
	/** The file at its path has another build ID. */
	BINARY_OTHER_BUILD,
	/** It has no build ID, and the file at its path differs from what the trace tells. */
	BINARY_CHANGED,
};

/** What the searches for one module came across, for the message about it. Owns its strings. */
struct search_log {
	enum binary_state binary_state;
	/** Where a kept copy stands in for another file at its path: how that differs. */
	enum binary_state replacement;
	/** Why the file at the module's own path is of no use, or NULL. */
	char *binary_cause;
	/** A line for each other place that was tried: "PATH: CAUSE". */
	GPtrArray *attempts;
};

struct file_search *file_search_create(const struct symbolizer_options *options, GError **error);
void file_search_destroy(struct file_search *search);
bool file_search_has_server(const struct file_search *search);
/** Of char *: the folders that may be laid out as bundles. */
const GPtrArray *file_search_bundles(const struct file_search *search);

/** Each of these returns a file that the caller owns, or NULL. */
struct elf_file *file_search_binary(struct file_search *search, const struct module *module,
				    struct search_log *log);

/** Asks the debuginfod servers, if that is allowed. */
struct elf_file *file_search_download_binary(struct file_search *search,
					     const struct module *module, struct search_log *log);

/** @binary may be NULL. The result has DWARF, or else at least a full symbol table. */
struct elf_file *file_search_debug_file(struct file_search *search, const struct module *module,
					const struct elf_file *binary, struct search_log *log);

/** Finds the file that dwz moved part of @file's data to, by the link in @file. */
struct elf_file *file_search_supplement(struct file_search *search, const struct elf_file *file,
					const char *link, const char *build_id,
					struct search_log *log);

/**
 * Finds the rest of @skeleton, from @module's debug data in @file. @source is set to the file that
 * holds it, which lives as long as @search.
 */
struct split_unit *file_search_split_unit(struct file_search *search, const struct module *module,
					  const struct elf_file *file,
					  const struct skeleton *skeleton, struct search_log *log,
					  const struct split_file **source);
