/*
 * The modules that stacks have passed through. A record is never freed or reused: a session that
 * starts later needs those of unloaded modules too, to read the stacks defined with them.
 */
#pragma once

#include "compiler.h"
#include "loader/elf_image.h"

/** What a frame in some code means for the stack that it is in. */
enum frame_role {
	FRAME_PROGRAM,
	/** The provider's own: left out. */
	FRAME_PROVIDER,
	/** A shared library's operator new or delete: left out where the stack starts with it. */
	FRAME_OPERATOR,
	/** LTTng's: the allocation is not the program's. */
	FRAME_TRACER,
};

struct loaded_module {
	/** In order of id. Read with LOAD_ACQUIRE or under tables_lock. */
	struct loaded_module *next;
	struct loaded_module *next_loaded;
	/** From 1. */
	uint32_t id;
	enum frame_role role;
	bool is_loader;
	/** It has been seen to reserve memory as an allocator does. */
	bool has_reserved;
	/** Its pointers are good only while the module is loaded. */
	struct elf_image image;
	/** Spans the operators that it defines, to spare other frames the exact test. */
	struct range operators;
	/** Times of the trace's clock. @until is 0 while it is loaded. */
	uint64_t since, until;
	uint64_t file_bytes, file_mtime_ns;
	/** The first stack id with a frame in it, or 0. */
	uint32_t first_stack;
	uint8_t build_id_size;
	uint8_t build_id[64];
	char path[];
};

/** Changes at each unload, and so tells a thread that what it remembers may be stale. */
extern uint32_t modules_generation HIDDEN;
/** How many records there are. */
extern uint32_t modules_count HIDDEN;

/** The module at @address, recorded if it is new. NULL if there is none. */
struct loaded_module *module_at(uintptr_t address);
enum frame_role module_role_at(const struct loaded_module *module, uintptr_t address);

/** The role of a whole module, without making a record of it. */
enum frame_role image_role(const struct elf_image *image);

/** The record with id 1, or NULL. */
struct loaded_module *modules_first(void);

/** Under tables_lock: marks the module that had @link_map as gone. NULL if it has no record. */
struct loaded_module *module_unload(const void *link_map);

/**
 * Under tables_lock, once the constructors of LTTng's libraries have run: what libnuma does from
 * now on is the program's doing. Returns its code if stacks have passed through it, or an empty
 * range.
 */
struct range modules_end_tracer_setup(void);

/** Under tables_lock: the link map that a module had which is no longer there, or NULL. */
const void *modules_find_unloaded(void);

/** Records even those that never allocate: a reader may ask whether a function exists. */
void modules_survey(void);

/** Under tables_lock: forgets them all, and numbers them from 1 again. */
void modules_restart(void);
