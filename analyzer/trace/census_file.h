/*
 * The census of one process, as a file in the trace's folder: each word that may point into the
 * heap, and where it stands. It knows nothing of blocks. Its layout is in
 * docs/internals/trace-folder.md.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "provider/wire/census.h"

#define CENSUS_FOLDER_NAME "census"

enum census_flag {
	/** The process was not exiting. */
	CENSUS_IS_RUNNING = 1 << 0,
	/** It may have blocks that passed no hook, so no part of the heap is known to be free. */
	CENSUS_HAS_UNSEEN_BLOCKS = 1 << 1,
	/** It asks the allocator how large its blocks really are, and may use all of that. */
	CENSUS_USES_SLACK = 1 << 2,
	CENSUS_HAS_OTHER_ALLOCATOR = 1 << 3,
	/** It calls pvalloc(), whose blocks go on to the end of their last page. */
	CENSUS_USES_WHOLE_PAGES = 1 << 4,
};

struct census_header {
	uint64_t instance;
	/** On CLOCK_MONOTONIC: a moment at which every thread stood still. */
	uint64_t time_ns;
	/** Of enum census_flag. */
	uint64_t flags;
	uint64_t fork_count;
	struct census_fork forks[CENSUS_MAX_FORKS];
};

struct census_module {
	const char *path;
	/** Lower-case hexadecimal, or "". */
	const char *build_id;
};

enum census_area_kind {
	/** The allocator's. Outside the live blocks it is free memory, or metadata. */
	AREA_HEAP = 1,
	/** Memory of which nothing more is known. It may hold blocks too. */
	AREA_MAPPING,
	/** A module's variables. */
	AREA_DATA,
	/** Those of glibc, whose malloc points at the headers of chunks. */
	AREA_LIBC_DATA,
	/* These are roots even where they lie inside a block. */
	/** A module's thread-local variables, or with no module a thread's descriptor. */
	AREA_THREAD_LOCAL,
	/** A live frame, or registers. */
	AREA_STACK,
	/** What the kernel holds for the process: the data of its epoll sets. */
	AREA_KERNEL,
	/** No root. Its word is a pointer to `free` that the process holds, and that passes no
	 * hook. */
	AREA_COPY_OF_FREE,
	AREA_KIND_END,
};

/** Those in memory come in the order of their addresses. The others start at 0. */
struct census_area {
	enum census_area_kind kind;
	/** Its place among the modules plus one, or 0. */
	uint32_t module;
	uint64_t start;
	/**
	 * In the module's own numbering: the address of its start, that offset among the
	 * thread-local variables, or the instruction that a frame is at.
	 */
	uint64_t place;
};

struct census_word {
	uint64_t address;
	/** An address. For the start of a base class, how far that lies into its object. */
	uint64_t value;
	bool is_base_class;
};

struct census_writer {
	FILE *out;
	GByteArray *pending;
	uint32_t crc;
	struct census_area area;
	bool is_area_written;
	uint64_t last_address;
	uint64_t last_value;
};

/** @modules is an array of struct census_module. Errors stay in @out. */
void census_writer_begin(struct census_writer *writer, FILE *out,
			 const struct census_header *header, const GArray *modules);
/** An area that gets no word is left out. */
void census_writer_open_area(struct census_writer *writer, const struct census_area *area);
/** Words are aligned, and come in rising order. */
void census_writer_add(struct census_writer *writer, struct census_word word);
void census_writer_end(struct census_writer *writer);

/** A place in a file. May be copied. */
struct census_cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool is_damaged;
	uint32_t module_count;
	struct census_area area;
	uint64_t last_address;
	uint64_t last_value;
};

struct census_file {
	GMappedFile *mapped;
	struct census_header header;
	/** Of struct census_module. */
	GArray *modules;
	/** Before the first area. */
	struct census_cursor first;
};

typedef struct census_file CensusFile;

/** Checks the whole file, unless @wants_only_header. */
struct census_file *census_file_open(const char *path, bool wants_only_header, GError **error);
void census_file_close(struct census_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CensusFile, census_file_close)

/** Sets @cursor->area. Call it only when the last area has no more words. */
bool census_cursor_next_area(struct census_cursor *cursor);
bool census_cursor_next_word(struct census_cursor *cursor, struct census_word *word);
