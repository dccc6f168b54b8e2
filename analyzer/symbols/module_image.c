#include "analyzer/symbols/module_image.h"

#include <string.h>

#include "analyzer/symbols/machine_code.h"
#include "analyzer/symbols/symbol_name.h"

static struct split_unit *split_unit_load(const struct skeleton *skeleton, void *data)
{
	struct module_image *image = data;
	struct split_use use = {.id = skeleton->id};
	struct split_unit *unit = file_search_split_unit(
		image->search, image->module, image->debug_file ? image->debug_file : image->binary,
		skeleton, &image->log, &use.source);

	if (unit)
		g_array_append_val(image->split_uses, use);
	else
		image->lacks_split_units = true;
	return unit;
}

static void dwarf_load(struct module_image *image, const struct elf_file *file)
{
	g_autofree char *build_id = NULL;
	const char *link = elf_file_supplement_link(file, &build_id);

	if (link) {
		image->supplement =
			file_search_supplement(image->search, file, link, build_id, &image->log);
		image->lacks_supplement = !image->supplement;
	}

	struct dwarf_sources sources = {
		.file = file,
		.supplement = image->supplement,
		.lines_only = image->lacks_supplement,
		.load_split_unit = split_unit_load,
		.data = image,
	};

	image->dwarf = dwarf_index_create(&sources, image->strings);
	image->has_damaged_dwarf = !image->dwarf;
}

static void files_find(struct module_image *image)
{
	image->binary = file_search_binary(image->search, image->module, &image->log);
	if (!image->binary || !elf_file_has_dwarf(image->binary))
		image->debug_file = file_search_debug_file(image->search, image->module,
							   image->binary, &image->log);
	if (!image->binary && !image->debug_file)
		image->binary =
			file_search_download_binary(image->search, image->module, &image->log);
	if (image->binary && !image->debug_file)
		image->mini_debug_info = elf_file_open_mini_debug_info(image->binary);
}

/* A debug file has no code to know them by. */
static GArray *signal_returns_find(const struct symbol_table *table)
{
	static const char *const names[] = {"__restore_rt", "__kernel_rt_sigreturn", NULL};
	GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
	size_t count;
	const struct symbol *symbols = symbol_table_all(table, &count);

	for (size_t i = 0; i < count; i++)
		if (symbols[i].name[0] == '_' && symbols[i].name[1] == '_' &&
		    g_strv_contains(names, symbols[i].name))
			g_array_append_val(addresses, symbols[i].address);
	return addresses;
}

struct module_image *module_image_create(const struct module *module, struct file_search *search,
					 GStringChunk *strings)
{
	struct module_image *image = g_new0(struct module_image, 1);

	image->module = module;
	image->search = search;
	image->strings = strings;
	image->split_uses = g_array_new(false, false, sizeof(struct split_use));
	image->symbols = symbol_table_create();
	image->symbol_names = g_hash_table_new(NULL, NULL);
	image->log.attempts = g_ptr_array_new_with_free_func(g_free);
	files_find(image);

	const struct elf_file *files[] = {image->binary, image->debug_file, image->mini_debug_info};
	const struct elf_file *fullest = image->debug_file ? image->debug_file : image->binary;

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		if (files[i])
			symbol_table_add_file(image->symbols, files[i]);
	}
	image->signal_returns = signal_returns_find(image->symbols);
	if (fullest && elf_file_has_dwarf(fullest))
		dwarf_load(image, fullest);
	if (fullest && module->kind == MODULE_FILE_FROM_FIRST_LOAD)
		image->address_shift = elf_file_first_load(image->binary ? image->binary : fullest);
	return image;
}

void module_image_destroy(struct module_image *image)
{
	dwarf_index_destroy(image->dwarf);
	g_array_unref(image->signal_returns);
	g_hash_table_unref(image->symbol_names);
	symbol_table_destroy(image->symbols);
	g_array_unref(image->split_uses);
	elf_file_close(image->supplement);
	elf_file_close(image->mini_debug_info);
	elf_file_close(image->debug_file);
	elf_file_close(image->binary);
	g_ptr_array_unref(image->log.attempts);
	g_free(image->log.binary_cause);
	g_free(image);
}

static const char *symbol_text(struct module_image *image, const struct symbol *symbol)
{
	char *text = g_hash_table_lookup(image->symbol_names, symbol);

	if (!text) {
		g_autofree char *name = symbol_name_demangle(symbol->name);

		text = g_string_chunk_insert_const(image->strings, name);
		g_hash_table_insert(image->symbol_names, (void *)symbol, text);
	}
	return text;
}

/*
 * For a function that DWARF names without mangling. A mangled symbol says more, and a C library
 * defines under a reserved name what its callers know by a public alias: `fopen`, `_IO_new_fopen`.
 */
static bool is_better_name(struct module_image *image, const struct symbol *symbol,
			   const char *dwarf_name)
{
	if (!dwarf_name)
		return true;
	if (symbol_name_is_mangled(symbol->name))
		return !symbol_name_is_mangled(symbol_text(image, symbol));
	return dwarf_name[0] == '_' && !symbol->is_local;
}

/* Link-time optimization inlines `lang_start`, but leaves the crate's `main`, in either mangling.
 */
static bool image_has_rust_main(const struct module_image *image)
{
	size_t count;
	const struct symbol *symbols = symbol_table_all(image->symbols, &count);

	for (size_t i = 0; i < count; i++) {
		const char *name = symbols[i].name;

		if (strstr(name, "2rt10lang_start") || strstr(name, "4main17h") ||
		    (g_str_has_prefix(name, "_RNvC") && g_str_has_suffix(name, "4main")))
			return true;
	}
	return false;
}

/* The `main` that rustc makes up, and what a static libstdc++ runs to set memory aside. */
static bool frame_is_start_up(const struct module_image *image, const struct frame *frame)
{
	return frame->function && !frame->file &&
	       (g_str_has_prefix(frame->function, "_GLOBAL__sub_I_eh_alloc") ||
		(!strcmp(frame->function, "main") && image_has_rust_main(image)));
}

/* Its stubs and static libraries have no lines, however the program was built. */
static bool frame_is_toolchains(const struct frame *frame)
{
	return frame->is_start_up || frame->function[0] == '_' ||
	       symbol_name_is_runtime(frame->function);
}

static void gaps_note(struct module_image *image, uint64_t address, const struct frame *frame)
{
	if (!frame->function) {
		/* Nothing that a user could install or pass would name a stub. */
		if (!image->has_unnamed_frames)
			image->has_unnamed_frames =
				!symbol_table_is_in_stub(image->symbols, address);
	} else if (!frame->file && !(image->dwarf && frame_is_toolchains(frame))) {
		image->function_without_line = frame->function;
	}
}

/* No call comes before it, so @address, a return address less one, lies outside its code. */
static bool is_signal_return(const struct module_image *image, uint64_t address)
{
	if (image->binary && machine_code_returns_from_signal(image->binary, address + 1))
		return true;
	for (guint i = 0; i < image->signal_returns->len; i++)
		if (g_array_index(image->signal_returns, uint64_t, i) == address + 1)
			return true;
	return false;
}

void module_image_resolve(struct module_image *image, uint64_t address, GArray *frames)
{
	static const struct frame unknown;
	bool is_demangled = false;

	if (is_signal_return(image, address)) {
		struct frame frame = {
			.function = g_string_chunk_insert_const(image->strings, SIGNAL_FRAME_NAME),
		};

		g_array_append_val(frames, frame);
		return;
	}
	if (image->dwarf)
		is_demangled = dwarf_index_resolve(image->dwarf, address, frames);
	else
		g_array_append_val(frames, unknown);

	struct frame *outermost = &g_array_index(frames, struct frame, frames->len - 1);
	const struct symbol *symbol =
		is_demangled ? NULL : symbol_table_find(image->symbols, address);

	if (symbol && is_better_name(image, symbol, outermost->function))
		outermost->function = symbol_text(image, symbol);
	outermost->is_start_up = frame_is_start_up(image, outermost);
	gaps_note(image, address, outermost);
}
