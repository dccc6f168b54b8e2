#include "analyzer/symbols/dwarf_view.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/symbols/compression.h"

/* ELFCOMPRESS_ZSTD, which older headers lack. */
#define COMPRESSION_ZSTD 2
/* A .zdebug section starts with "ZLIB" and a big-endian size. */
#define ZDEBUG_HEADER_BYTES 12
#define PREFIX_LENGTH (sizeof(".debug_") - 1)

/* The view's table of section names, in the order of enum dwarf_section. */
static const char section_names[SECTION_COUNT + 1][20] = {
	".debug_info",
	".debug_types",
	".debug_abbrev",
	".debug_str",
	".debug_str_offsets",
	".debug_line",
	".debug_line_str",
	".debug_addr",
	".debug_ranges",
	".debug_rnglists",
	"",
};

static GBytes *zdebug_read(const struct elf_file *file, const char *name)
{
	g_autofree char *full_name = g_strconcat(".zdebug_", name, NULL);
	size_t size;
	const uint8_t *bytes = elf_file_section_bytes(file, full_name, &size);
	uint64_t unpacked;

	if (!bytes || size < ZDEBUG_HEADER_BYTES || memcmp(bytes, "ZLIB", 4) != 0)
		return NULL;
	memcpy(&unpacked, bytes + 4, sizeof(unpacked));
	return compression_unpack_zlib(bytes + ZDEBUG_HEADER_BYTES, size - ZDEBUG_HEADER_BYTES,
				       GUINT64_FROM_BE(unpacked));
}

GBytes *dwarf_section_read(const struct elf_file *file, const char *name)
{
	g_autofree char *full_name = g_strconcat(".debug_", name, NULL);
	size_t size;
	const uint8_t *bytes = elf_file_section_bytes(file, full_name, &size);
	Elf_Scn *section = elf_file_section(file, full_name);
	size_t skip = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	GElf_Shdr header;
	GElf_Chdr packing;

	if (!bytes || !gelf_getshdr(section, &header))
		return zdebug_read(file, name);
	if (!(header.sh_flags & SHF_COMPRESSED))
		return g_bytes_new_from_bytes(file->content, header.sh_offset, size);
	if (size < skip || !gelf_getchdr(section, &packing))
		return NULL;
	if (packing.ch_type == COMPRESSION_ZSTD)
		return compression_unpack_zstd(bytes + skip, size - skip, packing.ch_size);
	return compression_unpack_zlib(bytes + skip, size - skip, packing.ch_size);
}

static bool is_terminated(GBytes *strings)
{
	size_t size;
	const char *bytes = g_bytes_get_data(strings, &size);

	return size && !bytes[size - 1];
}

void dwarf_view_read(struct dwarf_view *view, const struct elf_file *file, const char *suffix)
{
	for (int i = 0; i < SECTION_COUNT; i++) {
		g_autofree char *name = g_strconcat(section_names[i] + PREFIX_LENGTH, suffix, NULL);
		GBytes *content = dwarf_section_read(file, name);

		/* Older versions of libdw trust the last string to end. */
		if (content && (i == SECTION_STR || i == SECTION_LINE_STR) &&
		    !is_terminated(content))
			g_clear_pointer(&content, g_bytes_unref);
		view->sections[i] = content;
	}
}

static bool section_add(Elf *elf, size_t name, uint32_t type, const void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);
	GElf_Shdr header = {
		.sh_name = name * sizeof(section_names[0]),
		.sh_type = type,
		.sh_size = size,
	};

	if (!data)
		return false;
	data->d_buf = (void *)bytes;
	data->d_size = size;
	return gelf_update_shdr(section, &header);
}

static bool view_lay_out(struct dwarf_view *view, const struct elf_file *file)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(file->elf, &header) || !gelf_newehdr(view->elf, gelf_getclass(file->elf)))
		return false;
	header.e_shstrndx = 1;
	if (!gelf_update_ehdr(view->elf, &header) ||
	    !section_add(view->elf, SECTION_COUNT, SHT_STRTAB, section_names,
			 sizeof(section_names)))
		return false;
	for (int i = 0; i < SECTION_COUNT; i++) {
		GBytes *content = view->sections[i];

		if (content &&
		    !section_add(view->elf, i, SHT_PROGBITS, g_bytes_get_data(content, NULL),
				 g_bytes_get_size(content)))
			return false;
	}
	return true;
}

bool dwarf_view_begin(struct dwarf_view *view, const struct elf_file *file)
{
	/* libelf wants a descriptor for a new file, though this one is never written. */
	int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	view->elf = elf_begin(fd, ELF_C_WRITE, NULL);
	if (view->elf && view_lay_out(view, file))
		view->dwarf = dwarf_begin_elf(view->elf, DWARF_C_READ, NULL);
	elf_cntl(view->elf, ELF_C_FDDONE);
	close(fd);
	return view->dwarf;
}

void dwarf_view_deinit(struct dwarf_view *view)
{
	dwarf_end(view->dwarf);
	elf_end(view->elf);
	for (int i = 0; i < SECTION_COUNT; i++)
		g_bytes_unref(view->sections[i]);
	*view = (struct dwarf_view){0};
}
