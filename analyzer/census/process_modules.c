#include "analyzer/census/process_modules.h"

#include <inttypes.h>
#include <link.h>
#include <string.h>

#include "analyzer/base/path.h"

#define MAX_MODULES 65536
#define MAX_SEGMENTS 64
#define MAX_NOTE_BYTES 1024
#define MAX_KEPT_FILES 1024

GHashTable *module_files_create(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)module_file_destroy);
}

static size_t note_round(size_t bytes)
{
	return (bytes + 3) & ~(size_t)3;
}

static void build_id_find(const struct process_memory *memory, uint64_t address, uint64_t bytes,
			  GString *build_id)
{
	uint8_t notes[MAX_NOTE_BYTES];
	size_t size = process_memory_read(memory, address, notes, MIN(bytes, sizeof(notes)));
	Elf64_Nhdr note;

	for (size_t at = 0; !build_id->len && at + sizeof(note) <= size;) {
		memcpy(&note, notes + at, sizeof(note));

		size_t content = at + sizeof(note) + note_round(note.n_namesz);
		bool is_wanted = note.n_type == NT_GNU_BUILD_ID &&
				 content + note.n_descsz <= size &&
				 note.n_namesz == sizeof(ELF_NOTE_GNU) &&
				 !memcmp(notes + at + sizeof(note), ELF_NOTE_GNU, note.n_namesz);

		for (size_t i = 0; is_wanted && i < note.n_descsz; i++)
			g_string_append_printf(build_id, "%02x", notes[content + i]);
		at = content + note_round(note.n_descsz);
	}
}

static bool headers_read(const struct process_memory *memory, struct process_module *module)
{
	Elf64_Ehdr header;
	Elf64_Phdr segments[MAX_SEGMENTS];

	if (process_memory_read(memory, module->start, &header, sizeof(header)) < sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return false;

	size_t bytes = process_memory_read(memory, module->start + header.e_phoff, segments,
					   MIN(header.e_phnum, MAX_SEGMENTS) * sizeof(*segments));
	GString *build_id = g_string_new(NULL);

	for (size_t i = 0; i < bytes / sizeof(*segments); i++) {
		uint64_t address = module->bias + segments[i].p_vaddr;

		if (segments[i].p_type == PT_LOAD)
			module->end = MAX(module->end, address + segments[i].p_memsz);
		else if (segments[i].p_type == PT_TLS)
			module->tls_bytes = segments[i].p_memsz;
		else if (segments[i].p_type == PT_NOTE)
			build_id_find(memory, address, segments[i].p_memsz, build_id);
	}
	module->build_id = g_string_free(build_id, FALSE);
	return true;
}

/* Returns the region that starts the file which is mapped at @address, or NULL. */
static const struct memory_region *first_region_find(const struct process_memory *memory,
						     uint64_t bias, uint64_t address)
{
	const struct memory_region *inner = process_memory_find(memory, address);
	const struct memory_region *first = NULL;

	/* In a small file several segments start in the first page. */
	for (guint i = inner ? inner - memory_region_at(memory, 0) + 1 : 0; i--;) {
		const struct memory_region *region = memory_region_at(memory, i);

		if (region->start < bias)
			break;
		if (!region->offset && !strcmp(region->path, inner->path))
			first = region;
	}
	return first;
}

static const struct module_file *file_find(const struct process_memory *memory,
					   const struct memory_region *region, const char *build_id,
					   GHashTable *files)
{
	g_autofree char *key =
		g_strdup_printf("%s %" PRIu64 " %s", build_id, region->inode, region->path);
	struct module_file *file = NULL;

	if (g_hash_table_lookup_extended(files, key, NULL, (void **)&file))
		return file;

	g_autofree char *in_root = g_strdup_printf("/proc/%d/root%s", memory->tid, region->path);
	g_autofree char *program = g_strdup_printf("/proc/%d/exe", memory->tid);
	const char *const paths[] = {in_root, region->path, *build_id ? program : in_root};

	for (size_t i = 0; !file && i < G_N_ELEMENTS(paths); i++) {
		g_autoptr(ElfFile) elf =
			region->inode ? elf_file_open(paths[i], NULL) : elf_file_open_vdso();

		if (elf && !strcmp(elf->build_id ?: "", build_id))
			file = module_file_create(g_steal_pointer(&elf));
	}
	g_hash_table_insert(files, g_steal_pointer(&key), file);
	return file;
}

static void module_add(struct process_modules *modules, uint64_t link_map, GHashTable *files)
{
	struct process_memory *memory = modules->memory;
	uint64_t bias = process_memory_word(memory, link_map + offsetof(struct link_map, l_addr));
	const struct memory_region *region = first_region_find(
		memory, bias,
		process_memory_word(memory, link_map + offsetof(struct link_map, l_ld)));

	if (!region)
		return;

	struct process_module module = {
		.path = region->path,
		.link_map = link_map,
		.bias = bias,
		.start = region->start,
	};

	if (!headers_read(memory, &module))
		return;
	module.file = file_find(memory, region, module.build_id, files);
	g_array_append_val(modules->list, module);
}

static void module_clear(void *item)
{
	g_free(((struct process_module *)item)->build_id);
}

static int module_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct process_module *)left)->start;
	uint64_t b = ((const struct process_module *)right)->start;

	return (a > b) - (a < b);
}

void process_modules_init(struct process_modules *modules, struct process_memory *memory,
			  uint64_t loader_state, GHashTable *files)
{
	uint64_t map = process_memory_word(memory, loader_state + offsetof(struct r_debug, r_map));

	*modules = (struct process_modules){
		.memory = memory,
		.list = g_array_new(FALSE, FALSE, sizeof(struct process_module)),
	};
	g_array_set_clear_func(modules->list, module_clear);
	if (g_hash_table_size(files) > MAX_KEPT_FILES)
		g_hash_table_remove_all(files);
	for (int count = 0; map && count < MAX_MODULES; count++) {
		module_add(modules, map, files);
		map = process_memory_word(memory, map + offsetof(struct link_map, l_next));
	}
	g_array_sort(modules->list, module_compare);
	for (guint i = 0; i < modules->list->len; i++)
		if (g_str_has_prefix(path_base(process_module_at(modules, i)->path), "libc.so"))
			modules->libc = process_module_at(modules, i);
}

void process_modules_deinit(struct process_modules *modules)
{
	g_clear_pointer(&modules->list, g_array_unref);
}

static int address_compare(const void *key, const void *item)
{
	const struct process_module *module = item;
	uint64_t address = *(const uint64_t *)key;

	return (address >= module->end) - (address < module->start);
}

const struct process_module *process_modules_find(const struct process_modules *modules,
						  uint64_t address)
{
	if (!modules->list->len)
		return NULL;
	return bsearch(&address, modules->list->data, modules->list->len,
		       sizeof(struct process_module), address_compare);
}

uint64_t process_modules_libc_address(const struct process_modules *modules,
				      enum libc_symbol symbol)
{
	const struct process_module *libc = modules->libc;
	uint64_t value = libc && libc->file ? libc->file->libc_symbols[symbol].st_value : 0;

	return value ? libc->bias + value : 0;
}

uint32_t process_modules_libc_layout(const struct process_modules *modules, enum libc_symbol symbol)
{
	uint64_t address = process_modules_libc_address(modules, symbol);
	uint32_t number = 0;
	/* A field is described by its width, its count and then its offset. */
	size_t skipped = symbol == LIBC_DESCRIPTOR_BYTES ? 0 : 2 * sizeof(number);

	if (address)
		process_memory_read(modules->memory, address + skipped, &number, sizeof(number));
	return number;
}
