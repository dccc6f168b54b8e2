#include "unwind/file_tables.h"

#include <string.h>

#include "base/system.h"

/* The headers and the build ID are in this much of a file. */
#define COMPARED_BYTES 1024
#define MAX_SECTIONS 1024

static bool file_read_exactly(int fd, void *bytes, size_t size, uint64_t offset)
{
	return SYSTEM_CALL(SYS_pread64, fd, bytes, size, offset) == (long)size;
}

static bool file_is_loaded_one(int fd, const struct elf_image *image)
{
	const ElfW(Phdr) *first = image->segments;
	char bytes[128];

	while (first < image->segments + image->segment_count && first->p_type != PT_LOAD)
		first++;
	if (first == image->segments + image->segment_count || first->p_offset ||
	    !(first->p_flags & PF_R))
		return false;
	for (size_t at = 0; at < COMPARED_BYTES && at + sizeof(bytes) <= first->p_filesz;
	     at += sizeof(bytes))
		if (!file_read_exactly(fd, bytes, sizeof(bytes), at) ||
		    memcmp(bytes, (const char *)image->bias + first->p_vaddr + at, sizeof(bytes)) !=
			    0)
			return false;
	return true;
}

static int module_open(const struct loaded_module *module)
{
	int fd = file_open(module->image.is_executable ? "/proc/thread-self/exe" : module->path);

	if (fd >= 0 && !file_is_loaded_one(fd, &module->image)) {
		file_close(fd);
		return -1;
	}
	return fd;
}

static bool section_read(int fd, const ElfW(Ehdr) * header, unsigned number, ElfW(Shdr) * section)
{
	return file_read_exactly(fd, section, sizeof(*section),
				 header->e_shoff + number * sizeof(*section));
}

static void eh_frame_take(const struct elf_image *image, const ElfW(Shdr) * section,
			  struct file_tables *tables)
{
	uintptr_t start = image->bias + section->sh_addr;
	struct range segment = elf_image_segment_at(image, start);

	if (segment.start && section->sh_size <= segment.end - start)
		tables->eh_frame = (struct cfi_tables){.frames = {start, start + section->sh_size},
						       .first = start};
}

static void debug_frame_take(int fd, const struct elf_image *image, const ElfW(Shdr) * section,
			     struct file_tables *tables)
{
	char last;

	/* A copy, since a mapping would fault if the file were cut short by a rebuild. */
	if (section->sh_flags & SHF_COMPRESSED || !section->sh_size || tables->mapped.start ||
	    !file_read_exactly(fd, &last, 1, section->sh_offset + section->sh_size - 1))
		return;

	uintptr_t start = (uintptr_t)pages_map(section->sh_size);

	if (!start)
		return;
	tables->mapped = (struct range){start, start + section->sh_size};
	if (file_read_exactly(fd, (void *)start, section->sh_size, section->sh_offset))
		tables->debug_frame = (struct cfi_tables){
			.frames = tables->mapped,
			.first = start,
			.is_debug_frame = true,
			.bias = image->bias,
		};
}

static void sections_take(int fd, const struct elf_image *image, struct file_tables *tables)
{
	ElfW(Ehdr) header;
	ElfW(Shdr) names, section;

	if (!file_read_exactly(fd, &header, sizeof(header), 0) ||
	    !section_read(fd, &header, header.e_shstrndx, &names))
		return;
	for (unsigned i = 1; i < header.e_shnum && i < MAX_SECTIONS; i++) {
		char name[sizeof(".debug_frame") + 1];

		if (!section_read(fd, &header, i, &section) || section.sh_type == SHT_NOBITS ||
		    file_read_text(fd, name, sizeof(name), names.sh_offset + section.sh_name) <= 0)
			continue;
		if (!strcmp(name, ".eh_frame"))
			eh_frame_take(image, &section, tables);
		else if (!strcmp(name, ".debug_frame"))
			debug_frame_take(fd, image, &section, tables);
	}
}

void file_tables_read(const struct loaded_module *module, struct file_tables *tables)
{
	int fd = module->path[0] == '[' || LOAD_RELAXED(is_sandboxed) ? -1 : module_open(module);

	*tables = (struct file_tables){0};
	if (fd < 0)
		return;
	sections_take(fd, &module->image, tables);
	file_close(fd);
}
