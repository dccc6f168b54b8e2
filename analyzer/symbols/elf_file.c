#include "analyzer/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "analyzer/symbols/compression.h"
#include "analyzer/symbols/shared_pages.h"

static char *hex_encode(const uint8_t *bytes, size_t size)
{
	GString *text = g_string_sized_new(2 * size);

	for (size_t i = 0; i < size; i++)
		g_string_append_printf(text, "%02x", bytes[i]);
	return g_string_free(text, false);
}

/* .debug_sup holds a 16-bit version, whether this is the supplement, a path and a checksum. */
static const char *debug_sup_read(const struct elf_file *file, bool of_supplement, char **checksum)
{
	size_t size;
	const uint8_t *bytes = elf_file_section_bytes(file, ".debug_sup", &size);

	if (!bytes || size < 5 || bytes[2] != of_supplement)
		return NULL;

	const uint8_t *path_end = memchr(bytes + 3, 0, size - 4);

	if (!path_end || !path_end[1] || path_end[1] > bytes + size - (path_end + 2))
		return NULL;
	*checksum = hex_encode(path_end + 2, path_end[1]);
	return (const char *)bytes + 3;
}

/* libelf takes a file that is cut before its section headers for one that has none. */
static bool is_cut_short(const GElf_Ehdr *header, size_t size)
{
	return header->e_shoff > size ||
	       (uint64_t)header->e_shnum * header->e_shentsize > size - header->e_shoff;
}

/* Takes @content. @path is only for messages. */
static struct elf_file *elf_file_from_bytes(const char *path, GBytes *content, GError **error)
{
	struct elf_file *file = g_new0(struct elf_file, 1);
	size_t size;
	char *bytes = (char *)g_bytes_get_data(content, &size);
	bool has_magic = size >= SELFMAG && !memcmp(bytes, ELFMAG, SELFMAG);
	GElf_Ehdr header;
	const void *id;

	elf_version(EV_CURRENT);
	file->path = g_strdup(path);
	file->content = content;
	file->elf = has_magic ? elf_memory(bytes, size) : NULL;
	if (!file->elf || !gelf_getehdr(file->elf, &header) || is_cut_short(&header, size)) {
		g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
				    has_magic ? "a damaged or truncated ELF file"
					      : "not an ELF file");
		elf_file_close(file);
		return NULL;
	}

	ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);

	if (id_size > 0)
		file->build_id = hex_encode(id, id_size);
	else
		debug_sup_read(file, true, &file->build_id);
	return file;
}

static struct elf_file *fail_with_errno(int number, GError **error)
{
	g_set_error_literal(error, G_FILE_ERROR,
			    g_file_error_from_errno(number == ENOTDIR ? ENOENT : number),
			    g_strerror(number));
	return NULL;
}

struct elf_file *elf_file_open(const char *path, GError **error)
{
	struct stat status;

	/* Look before opening: merely opening a device can have effects. */
	if (stat(path, &status))
		return fail_with_errno(errno, error);
	if (!S_ISREG(status.st_mode)) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "not a regular file");
		return NULL;
	}

	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (fd < 0)
		return fail_with_errno(errno, error);

	GBytes *content = fstat(fd, &status) ? NULL : shared_pages_map_file(fd, status.st_size);
	int cause = errno;

	close(fd);
	if (!content)
		return fail_with_errno(cause, error);

	struct elf_file *file = elf_file_from_bytes(path, content, error);

	if (file)
		file->mtime_ns =
			status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
	return file;
}

char *elf_build_id_read(int fd)
{
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	const void *id;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	char *build_id = size > 0 ? hex_encode(id, size) : NULL;

	elf_end(elf);
	return build_id;
}

struct elf_file *elf_file_open_vdso(void)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;
	return elf_file_from_bytes(
		"this machine's vDSO",
		g_bytes_new(header, header->e_shoff + header->e_shnum * header->e_shentsize), NULL);
}

struct elf_file *elf_file_open_mini_debug_info(const struct elf_file *file)
{
	size_t size;
	const uint8_t *packed = elf_file_section_bytes(file, ".gnu_debugdata", &size);
	GBytes *content = packed ? compression_unpack_file(packed, size) : NULL;

	return content ? elf_file_from_bytes(file->path, content, NULL) : NULL;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	g_bytes_unref(file->content);
	g_free(file->build_id);
	g_free(file->path);
	g_free(file);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name)
{
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    header.sh_size &&
		    !g_strcmp0(elf_strptr(file->elf, names, header.sh_name), name))
			return section;
	}
	return NULL;
}

const uint8_t *elf_file_section_bytes(const struct elf_file *file, const char *name, size_t *size)
{
	Elf_Data *data = elf_rawdata(elf_file_section(file, name), NULL);

	*size = data ? data->d_size : 0;
	return data ? data->d_buf : NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info");
}

uint64_t elf_file_first_load(const struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			return segment.p_vaddr;
	}
	return 0;
}

uint64_t elf_file_first_code(const struct elf_file *file)
{
	uint64_t first = UINT64_MAX;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			first = MIN(first, header.sh_addr);
	}
	return first;
}

const char *elf_file_debug_link(const struct elf_file *file, uint32_t *crc)
{
	return dwelf_elf_gnu_debuglink(file->elf, crc);
}

const char *elf_file_supplement_link(const struct elf_file *file, char **build_id)
{
	size_t size;
	const uint8_t *bytes = elf_file_section_bytes(file, ".gnu_debugaltlink", &size);

	if (!bytes)
		return debug_sup_read(file, false, build_id);

	const uint8_t *path_end = memchr(bytes, 0, size - 1);

	if (!path_end)
		return NULL;
	*build_id = hex_encode(path_end + 1, bytes + size - (path_end + 1));
	return (const char *)bytes;
}

uint32_t elf_file_crc(const struct elf_file *file)
{
	size_t size;
	const uint8_t *bytes = g_bytes_get_data(file->content, &size);

	return crc32_z(0, bytes, size);
}
