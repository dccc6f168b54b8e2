/* Reads a loaded module's headers from memory, without the loader's lock or its file. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct range {
	uintptr_t start;
	uintptr_t end;
};

static inline bool range_has(struct range range, uintptr_t address)
{
	return address - range.start < range.end - range.start;
}

struct elf_image {
	const struct link_map *link_map;
	uintptr_t bias;
	struct range range;
	const ElfW(Phdr) * segments;
	unsigned segment_count;
	bool is_executable;
};

/** The module that holds @address, or NULL. It reads nothing, so the module may be on its way out.
 */
const struct link_map *link_map_at(uintptr_t address);

/** Finds the module that holds @address. No other thread may be unloading it. */
bool elf_image_at(uintptr_t address, struct elf_image *image);
/** In a callback of dl_iterate_phdr(). It also finds a module that is mapped but not yet bound. */
bool elf_image_of_listed(const struct dl_phdr_info *info, struct elf_image *image);
bool elf_image_of_executable(struct elf_image *image);
/** The library that this code is in: the provider or the guest. */
bool elf_image_of_provider(struct elf_image *image);
/** Whether it is this library or another of ustack's. A process may have several. */
bool elf_image_is_ustacks(const struct elf_image *image);

/**
 * The loader's own state. An executable that refers to _r_debug has a copy of it, taken while it
 * was being loaded: `r_map` and `r_brk` hold there, but not `r_state` or the later namespaces.
 */
const struct r_debug_extended *loader_debug(void);

bool link_map_is_libc(const struct link_map *map);
/** If so, it came with the program, and so did the libraries that it needs. */
bool provider_precedes_libc(void);

/** The first segment of that type, or an empty range. */
struct range elf_image_segment(const struct elf_image *image, uint32_t type);
/** The readable PT_LOAD segment that holds @address, or an empty range. */
struct range elf_image_segment_at(const struct elf_image *image, uintptr_t address);
/** The bytes of the build ID, or an empty range. */
struct range elf_image_build_id(const struct elf_image *image);

/** The first dynamic entry with @tag, or NULL. */
const ElfW(Dyn) * elf_image_dynamic(const struct elf_image *image, int64_t tag);
/** Its DT_SONAME, or "". */
const char *elf_image_soname(const struct elf_image *image);
/** Whether one of its DT_NEEDED entries starts with @prefix. */
bool elf_image_needs(const struct elf_image *image, const char *prefix);
/** The dynamic symbol that it defines under @name, or NULL. */
const ElfW(Sym) * elf_image_symbol(const struct elf_image *image, const char *name);

/** The dynamic symbols that a lookup can find are those from @first to before @end. */
struct dynamic_symbols {
	const ElfW(Sym) * symbols;
	const char *names;
	size_t first, end;
};

struct dynamic_symbols elf_image_symbols(const struct elf_image *image);

/** Is given the name of a symbol that a relocation refers to, and the word that it fills. */
typedef bool (*binding_test)(const char *name, const uintptr_t *slot);

bool elf_image_has_binding(const struct elf_image *image, binding_test test);

/** The PROT_ flags that the loader has left the page of @address with. 0 outside the module. */
int elf_image_protection(const struct elf_image *image, uintptr_t address);

/** Overwrites a word in a segment that holds no code, even a read-only one. */
bool elf_image_patch(const struct elf_image *image, const void *word, uintptr_t value);
/** Likewise for one or more words of the same table, with as few system calls. */
bool elf_image_patch_words(const struct elf_image *image, const void *const *words, size_t count,
			   uintptr_t value);
