#include "loader/elf_image.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/system.h"
#include "compiler.h"

#define VERSION_IS_NOT_DEFAULT 0x8000

static struct range segment_range(const struct elf_image *image, const ElfW(Phdr) * segment)
{
	uintptr_t start = image->bias + segment->p_vaddr;

	return (struct range){start, start + segment->p_memsz};
}

static bool image_find_segments(struct elf_image *image, const ElfW(Ehdr) * header)
{
	/* An executable's segments may be mapped apart, and then its header is not at hand. */
	if (image->is_executable) {
		image->segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
		image->segment_count = getauxval(AT_PHNUM);
		return true;
	}
	/* The lookup may give just one segment of a module whose segments have gaps. */
	if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) {
		if (image->bias != getauxval(AT_BASE))
			return false;
		header = (const ElfW(Ehdr) *)image->bias;
	}
	image->segments = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);
	image->segment_count = header->e_phnum;
	/* A tool such as patchelf may have moved the table, but then it loads it too. */
	return header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) <=
	       image->range.end - (uintptr_t)header;
}

static void image_span_segments(struct elf_image *image)
{
	for (unsigned i = 0; i < image->segment_count; i++) {
		struct range range = segment_range(image, &image->segments[i]);

		if (image->segments[i].p_type != PT_LOAD)
			continue;
		if (range.start < image->range.start)
			image->range.start = range.start;
		if (range.end > image->range.end)
			image->range.end = range.end;
	}
}

const struct link_map *link_map_at(uintptr_t address)
{
	struct dl_find_object found;

	return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

bool elf_image_at(uintptr_t address, struct elf_image *image)
{
	struct dl_find_object found;

	if (_dl_find_object((void *)address, &found) != 0)
		return false;
	*image = (struct elf_image){
		.link_map = found.dlfo_link_map,
		.bias = found.dlfo_link_map->l_addr,
		.range = {(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end},
		.is_executable = found.dlfo_link_map == _r_debug.r_map,
	};
	if (!image_find_segments(image, found.dlfo_map_start))
		image->segment_count = 0;
	image_span_segments(image);
	return true;
}

bool elf_image_of_listed(const struct dl_phdr_info *info, struct elf_image *image)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && map->l_name != info->dlpi_name)
		map = map->l_next;
	*image = (struct elf_image){
		.link_map = map,
		.bias = info->dlpi_addr,
		.range = {UINTPTR_MAX, 0},
		.segments = info->dlpi_phdr,
		.segment_count = info->dlpi_phnum,
		.is_executable = map == _r_debug.r_map,
	};
	image_span_segments(image);
	return map && map->l_ld && image->segment_count;
}

bool elf_image_of_executable(struct elf_image *image)
{
	return elf_image_at(getauxval(AT_ENTRY), image);
}

bool elf_image_of_provider(struct elf_image *image)
{
	return elf_image_at((uintptr_t)elf_image_of_provider, image);
}

const struct r_debug_extended *loader_debug(void)
{
	for (const ElfW(Dyn) *entry = _r_debug.r_map->l_ld; entry && entry->d_tag; entry++)
		if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
			return (const void *)entry->d_un.d_ptr;
	return (const void *)&_r_debug;
}

struct range elf_image_segment(const struct elf_image *image, uint32_t type)
{
	for (unsigned i = 0; i < image->segment_count; i++)
		if (image->segments[i].p_type == type)
			return segment_range(image, &image->segments[i]);
	return (struct range){0, 0};
}

static const ElfW(Phdr) * load_segment_at(const struct elf_image *image, uintptr_t address)
{
	for (unsigned i = 0; i < image->segment_count; i++) {
		const ElfW(Phdr) *segment = &image->segments[i];

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) &&
		    range_has(segment_range(image, segment), address))
			return segment;
	}
	return NULL;
}

struct range elf_image_segment_at(const struct elf_image *image, uintptr_t address)
{
	const ElfW(Phdr) *segment = load_segment_at(image, address);

	return segment ? segment_range(image, segment) : (struct range){0, 0};
}

static struct range notes_find_build_id(struct range notes, uintptr_t alignment)
{
	uintptr_t at = notes.start;

	while (at + sizeof(ElfW(Nhdr)) <= notes.end) {
		const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
		const char *name = (const char *)(note + 1);
		uintptr_t value = ((uintptr_t)name + note->n_namesz + alignment - 1) & -alignment;

		if (!name || value + note->n_descsz > notes.end)
			break;
		if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof("GNU") &&
		    !memcmp(name, "GNU", sizeof("GNU")))
			return (struct range){value, value + note->n_descsz};
		at = (value + note->n_descsz + alignment - 1) & -alignment;
	}
	return (struct range){0, 0};
}

struct range elf_image_build_id(const struct elf_image *image)
{
	struct range id = {0, 0};

	for (unsigned i = 0; i < image->segment_count && !id.start; i++) {
		const ElfW(Phdr) *segment = &image->segments[i];
		struct range notes = segment_range(image, segment);

		if (segment->p_type == PT_NOTE &&
		    notes.end <= elf_image_segment_at(image, notes.start).end)
			id = notes_find_build_id(notes, segment->p_align == 8 ? 8 : 4);
	}
	return id;
}

const ElfW(Dyn) * elf_image_dynamic(const struct elf_image *image, int64_t tag)
{
	for (const ElfW(Dyn) *entry = image->link_map->l_ld; entry && entry->d_tag; entry++)
		if (entry->d_tag == tag)
			return entry;
	return NULL;
}

static const void *dynamic_table(const struct elf_image *image, int64_t tag)
{
	const ElfW(Dyn) *entry = elf_image_dynamic(image, tag);

	if (!entry)
		return NULL;
	/* The loader adds the bias in place, except where the section is read-only. */
	if (range_has(image->range, entry->d_un.d_ptr))
		return (const void *)entry->d_un.d_ptr;
	return (const void *)(entry->d_un.d_ptr + image->bias);
}

const char *elf_image_soname(const struct elf_image *image)
{
	const ElfW(Dyn) *entry = elf_image_dynamic(image, DT_SONAME);
	const char *strings = dynamic_table(image, DT_STRTAB);

	return entry && strings ? strings + entry->d_un.d_val : "";
}

bool elf_image_needs(const struct elf_image *image, const char *prefix)
{
	const char *strings = dynamic_table(image, DT_STRTAB);

	for (const ElfW(Dyn) *entry = image->link_map->l_ld; strings && entry->d_tag; entry++)
		if (entry->d_tag == DT_NEEDED &&
		    !strncmp(strings + entry->d_un.d_val, prefix, strlen(prefix)))
			return true;
	return false;
}

/* The buckets follow the filter, and the chains follow those. */
struct gnu_hash_table {
	uint32_t bucket_count, first_symbol, bloom_words, bloom_shift;
	ElfW(Addr) bloom[];
};

struct dynamic_symbols elf_image_symbols(const struct elf_image *image)
{
	const struct gnu_hash_table *table = dynamic_table(image, DT_GNU_HASH);
	const uint32_t *old_table = dynamic_table(image, DT_HASH);
	struct dynamic_symbols result = {dynamic_table(image, DT_SYMTAB),
					 dynamic_table(image, DT_STRTAB), 0,
					 old_table ? old_table[1] : 0};

	if (!table)
		return result;

	const uint32_t *buckets = (const uint32_t *)&table->bloom[table->bloom_words];
	const uint32_t *chains = buckets + table->bucket_count;
	uint32_t last = 0;

	for (uint32_t i = 0; i < table->bucket_count; i++)
		last = buckets[i] > last ? buckets[i] : last;
	while (last && !(chains[last - table->first_symbol] & 1))
		last++;
	result.first = table->first_symbol;
	result.end = last ? last + 1 : 0;
	return result;
}

const ElfW(Sym) * elf_image_symbol(const struct elf_image *image, const char *name)
{
	const struct gnu_hash_table *table = dynamic_table(image, DT_GNU_HASH);
	const ElfW(Sym) *symbols = dynamic_table(image, DT_SYMTAB);
	const char *strings = dynamic_table(image, DT_STRTAB);

	if (!table || !table->bucket_count || !symbols || !strings)
		return NULL;

	const uint32_t *buckets = (const uint32_t *)&table->bloom[table->bloom_words];
	const uint32_t *chains = buckets + table->bucket_count;
	const ElfW(Half) *versions = dynamic_table(image, DT_VERSYM);
	const ElfW(Sym) *found = NULL;
	uint32_t hash = 5381;

	for (const char *letter = name; *letter; letter++)
		hash = hash * 33 + (unsigned char)*letter;
	for (uint32_t i = buckets[hash % table->bucket_count]; i && i >= table->first_symbol; i++) {
		if (symbols[i].st_shndx != SHN_UNDEF &&
		    !strcmp(strings + symbols[i].st_name, name)) {
			found = &symbols[i];
			if (!versions || !(versions[i] & VERSION_IS_NOT_DEFAULT))
				break;
		}
		if (chains[i - table->first_symbol] & 1)
			break;
	}
	return found;
}

static size_t dynamic_number(const struct elf_image *image, int64_t tag)
{
	const ElfW(Dyn) *entry = elf_image_dynamic(image, tag);

	return entry ? entry->d_un.d_val : 0;
}

bool elf_image_has_binding(const struct elf_image *image, binding_test test)
{
	const ElfW(Sym) *symbols = dynamic_table(image, DT_SYMTAB);
	const char *strings = dynamic_table(image, DT_STRTAB);
	const struct {
		const ElfW(Rela) * entries;
		size_t first, bytes;
	} tables[] = {
		{dynamic_table(image, DT_JMPREL), 0,
		 dynamic_number(image, DT_PLTREL) == DT_RELA ? dynamic_number(image, DT_PLTRELSZ)
							     : 0},
		/* Relative ones, which are most and name no symbol, come first. */
		{dynamic_table(image, DT_RELA), dynamic_number(image, DT_RELACOUNT),
		 dynamic_number(image, DT_RELASZ)},
	};

	for (size_t t = 0; symbols && strings && t < LENGTH_OF(tables); t++) {
		const ElfW(Rela) *entries = tables[t].entries;

		for (size_t i = tables[t].first; entries && i < tables[t].bytes / sizeof(*entries);
		     i++) {
			size_t symbol = ELF64_R_SYM(entries[i].r_info);
			uintptr_t slot = image->bias + entries[i].r_offset;

			if (symbol && slot % sizeof(slot) == 0 &&
			    test(strings + symbols[symbol].st_name, (const uintptr_t *)slot))
				return true;
		}
	}
	return false;
}

int elf_image_protection(const struct elf_image *image, uintptr_t address)
{
	uintptr_t page_bytes = getauxval(AT_PAGESZ);
	const ElfW(Phdr) *segment = load_segment_at(image, address);
	struct range relro = elf_image_segment(image, PT_GNU_RELRO);
	/* The loader protects the whole pages of RELRO only. */
	struct range sealed = {relro.start & -page_bytes, relro.end & -page_bytes};

	if (!segment)
		return 0;
	return PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
	       (segment->p_flags & PF_W && !range_has(sealed, address) ? PROT_WRITE : 0);
}

bool elf_image_patch_words(const struct elf_image *image, const void *const *words, size_t count,
			   uintptr_t value)
{
	uintptr_t first = UINTPTR_MAX, last = 0;

	for (size_t i = 0; i < count; i++) {
		first = (uintptr_t)words[i] < first ? (uintptr_t)words[i] : first;
		last = (uintptr_t)words[i] > last ? (uintptr_t)words[i] : last;
	}

	uintptr_t page = first & -getauxval(AT_PAGESZ);
	size_t bytes = last + sizeof(value) - page;
	int protection = elf_image_protection(image, first);
	bool is_read_only = !(protection & PROT_WRITE);

	if (!protection || protection & PROT_EXEC)
		return false;
	if (is_read_only && SYSTEM_CALL(SYS_mprotect, page, bytes, PROT_READ | PROT_WRITE))
		return false;
	for (size_t i = 0; i < count; i++)
		*(volatile uintptr_t *)words[i] = value;
	if (is_read_only)
		SYSTEM_CALL(SYS_mprotect, page, bytes, PROT_READ);
	return true;
}

bool elf_image_patch(const struct elf_image *image, const void *word, uintptr_t value)
{
	return elf_image_patch_words(image, &word, 1, value);
}

bool elf_image_is_ustacks(const struct elf_image *image)
{
	const char *soname = elf_image_soname(image);

	return range_has(image->range, (uintptr_t)elf_image_is_ustacks) ||
	       !strncmp(soname, "libustack.so", strlen("libustack.so")) ||
	       !strncmp(soname, "libustack-", strlen("libustack-"));
}

bool link_map_is_libc(const struct link_map *map)
{
	return strstr(map->l_name, "/libc.so.");
}

bool provider_precedes_libc(void)
{
	struct elf_image provider;
	const struct link_map *map = elf_image_of_provider(&provider) ? provider.link_map : NULL;

	while (map && !link_map_is_libc(map))
		map = map->l_next;
	return map != NULL;
}
