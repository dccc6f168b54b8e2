#include "analyzer/symbols/dwarf_view.h"

#include <string.h>

#include "analyzer/symbols/compression.h"
#include "analyzer/symbols/shared_pages.h"

/* ELFCOMPRESS_ZSTD, which older headers lack. */
#define COMPRESSION_ZSTD 2
/* A .zdebug section starts with "ZLIB" and a big-endian size. */
#define ZDEBUG_HEADER_BYTES 12
#define PREFIX_LENGTH (sizeof(".debug_") - 1)
#define FIRST_DEBUG_SECTION 2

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

/* The start of a view's image. Sections 0 and 1 are the null section and the names. */
struct image_head {
	Elf64_Ehdr file;
	Elf64_Shdr sections[FIRST_DEBUG_SECTION + SECTION_COUNT];
	char names[sizeof(section_names)];
};

/* Returns the size of the image. Units state their own word size, so one class serves all. */
static size_t image_lay_out(const struct dwarf_view *view, const GElf_Ehdr *original,
			    struct image_head *head)
{
	size_t end = sizeof(*head);

	*head = (struct image_head){
		.file.e_type = original->e_type,
		.file.e_machine = original->e_machine,
		.file.e_version = EV_CURRENT,
		.file.e_ehsize = sizeof(head->file),
		.file.e_shoff = offsetof(struct image_head, sections),
		.file.e_shentsize = sizeof(head->sections[0]),
		.file.e_shnum = G_N_ELEMENTS(head->sections),
		.file.e_shstrndx = 1,
		.sections[1].sh_name = SECTION_COUNT * sizeof(section_names[0]),
		.sections[1].sh_type = SHT_STRTAB,
		.sections[1].sh_offset = offsetof(struct image_head, names),
		.sections[1].sh_size = sizeof(head->names),
	};
	memcpy(head->file.e_ident, original->e_ident, EI_NIDENT);
	head->file.e_ident[EI_CLASS] = ELFCLASS64;
	memcpy(head->names, section_names, sizeof(head->names));
	for (int i = 0; i < SECTION_COUNT; i++) {
		GBytes *content = view->sections[i];

		head->sections[FIRST_DEBUG_SECTION + i] = (Elf64_Shdr){
			.sh_name = i * sizeof(section_names[0]),
			.sh_type = content ? SHT_PROGBITS : SHT_NOBITS,
			.sh_offset = content ? shared_pages_reserve(content, &end) : 0,
			.sh_size = content ? g_bytes_get_size(content) : 0,
		};
	}
	return end;
}

static bool headers_encode(void *headers, size_t size, Elf_Type type, unsigned byte_order)
{
	Elf_Data data = {.d_buf = headers, .d_size = size, .d_type = type, .d_version = EV_CURRENT};

	return elf64_xlatetof(&data, &data, byte_order);
}

bool dwarf_view_begin(struct dwarf_view *view, const struct elf_file *file)
{
	struct image_head head;
	GElf_Ehdr original;

	if (!gelf_getehdr(file->elf, &original))
		return false;
	view->image = shared_pages_allocate(image_lay_out(view, &original, &head));
	if (!view->image)
		return false;

	size_t size;
	uint8_t *image = (uint8_t *)g_bytes_get_data(view->image, &size);
	unsigned byte_order = original.e_ident[EI_DATA];

	for (int i = 0; i < SECTION_COUNT; i++) {
		const Elf64_Shdr *header = &head.sections[FIRST_DEBUG_SECTION + i];

		if (!view->sections[i])
			continue;
		shared_pages_place(view->sections[i], image + header->sh_offset);
		g_bytes_unref(view->sections[i]);
		view->sections[i] =
			g_bytes_new_from_bytes(view->image, header->sh_offset, header->sh_size);
	}
	if (!headers_encode(&head.file, sizeof(head.file), ELF_T_EHDR, byte_order) ||
	    !headers_encode(head.sections, sizeof(head.sections), ELF_T_SHDR, byte_order))
		return false;
	memcpy(image, &head, sizeof(head));
	view->elf = elf_memory((char *)image, size);
	view->dwarf = view->elf ? dwarf_begin_elf(view->elf, DWARF_C_READ, NULL) : NULL;
	return view->dwarf;
}

void dwarf_view_deinit(struct dwarf_view *view)
{
	dwarf_end(view->dwarf);
	elf_end(view->elf);
	g_bytes_unref(view->image);
	for (int i = 0; i < SECTION_COUNT; i++)
		g_bytes_unref(view->sections[i]);
	*view = (struct dwarf_view){0};
}
