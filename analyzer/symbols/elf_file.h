/* An ELF file whose path and content are both untrusted. It is mapped, and holds no descriptor. */
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct elf_file {
	char *path;
	GBytes *content;
	Elf *elf;
	/** Lower-case hexadecimal, or NULL. For a DWARF 5 supplementary file, its checksum. */
	char *build_id;
	uint64_t mtime_ns;
};

typedef struct elf_file ElfFile;

/**
 * Opens nothing but a regular file, and never waits. The error's message is the bare cause, and
 * its code G_FILE_ERROR_NOENT where nothing is there.
 */
struct elf_file *elf_file_open(const char *path, GError **error);

/** Returns the build ID of a file that may be changing, and so must not be mapped, or NULL. */
char *elf_build_id_read(int fd);

/** Returns a copy of this process's vDSO, or NULL. */
struct elf_file *elf_file_open_vdso(void);

/** Returns the packed symbol table that some distributions leave in a stripped file, or NULL. */
struct elf_file *elf_file_open_mini_debug_info(const struct elf_file *file);

void elf_file_close(struct elf_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_close)

/** Returns the section of that name, or NULL if there is none or it has no content. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name);

/** Returns the section's bytes as stored, which live as long as @file, or NULL. */
const uint8_t *elf_file_section_bytes(const struct elf_file *file, const char *name, size_t *size);

bool elf_file_has_dwarf(const struct elf_file *file);

/** Returns the address of the first PT_LOAD segment. */
uint64_t elf_file_first_load(const struct elf_file *file);

/** Returns the address of the lowest section of code. Debug files keep that too. */
uint64_t elf_file_first_code(const struct elf_file *file);

/** Returns the name in .gnu_debuglink, or NULL. */
const char *elf_file_debug_link(const struct elf_file *file, uint32_t *crc);

/** Returns the path of the file that dwz moved shared debug data to, or NULL. Free @build_id. */
const char *elf_file_supplement_link(const struct elf_file *file, char **build_id);

/** Returns the checksum that a debug link to @file would hold. */
uint32_t elf_file_crc(const struct elf_file *file);
