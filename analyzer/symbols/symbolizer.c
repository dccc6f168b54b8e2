#include "analyzer/symbols/symbolizer.h"

#include <string.h>

#include "analyzer/symbols/bundle.h"
#include "analyzer/symbols/diagnosis.h"
#include "analyzer/symbols/image_opener.h"
#include "analyzer/symbols/kernel_image.h"
#include "analyzer/symbols/perf_map.h"
#include "analyzer/symbols/symbol_name.h"

#define STRING_CHUNK_BYTES 65536

struct resolution {
	/** First, so that a resolution is its own key. */
	struct location location;
	size_t count;
	struct frame frames[];
};

struct known_module {
	/** NULL for the kernel. */
	struct module_image *image;
	const char *path;
	struct module_problem problem;
};

/** Its caches grow with the distinct modules and locations of a trace, and are never emptied. */
struct symbolizer {
	GStringChunk *strings;
	struct file_search *search;
	struct image_opener *opener;
	struct kernel_image *kernel;
	struct perf_maps *perf_maps;
	/** By struct module, struct known_module. */
	GHashTable *modules;
	/** A set of struct resolution. */
	GHashTable *resolutions;
	GArray *scratch_frames;
};

static void known_module_destroy(void *data)
{
	struct known_module *known = data;

	g_clear_pointer(&known->image, module_image_destroy);
	g_free(known);
}

struct symbolizer *symbolizer_create(const struct symbolizer_options *options, GError **error)
{
	struct symbolizer *symbolizer = g_new0(struct symbolizer, 1);

	symbolizer->strings = g_string_chunk_new(STRING_CHUNK_BYTES);
	symbolizer->modules = g_hash_table_new_full(NULL, NULL, NULL, known_module_destroy);
	symbolizer->resolutions =
		g_hash_table_new_full(location_hash, location_equal, g_free, NULL);
	symbolizer->scratch_frames = g_array_new(false, true, sizeof(struct frame));
	symbolizer->search = file_search_create(options, error);
	if (symbolizer->search) {
		symbolizer->opener = image_opener_create(symbolizer->search, symbolizer->strings);
		symbolizer->perf_maps = perf_maps_create(file_search_bundles(symbolizer->search),
							 symbolizer->strings);
		symbolizer->kernel = kernel_image_create(options, symbolizer->strings, error);
	}
	if (!symbolizer->kernel)
		g_clear_pointer(&symbolizer, symbolizer_destroy);
	return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	g_clear_pointer(&symbolizer->opener, image_opener_destroy);
	g_array_unref(symbolizer->scratch_frames);
	g_hash_table_unref(symbolizer->resolutions);
	g_hash_table_unref(symbolizer->modules);
	g_clear_pointer(&symbolizer->perf_maps, perf_maps_destroy);
	kernel_image_destroy(symbolizer->kernel);
	g_clear_pointer(&symbolizer->search, file_search_destroy);
	g_string_chunk_free(symbolizer->strings);
	g_free(symbolizer);
}

void symbolizer_expect(struct symbolizer *symbolizer, const struct module *module)
{
	/* Nothing is downloaded on a guess. */
	if (module->kind != MODULE_KERNEL && !file_search_has_server(symbolizer->search))
		image_opener_add(symbolizer->opener, module);
}

void symbolizer_expect_no_more(struct symbolizer *symbolizer)
{
	image_opener_stop(symbolizer->opener);
}

static struct known_module *module_get(struct symbolizer *symbolizer, const struct module *module)
{
	struct known_module *known = g_hash_table_lookup(symbolizer->modules, module);

	if (known)
		return known;
	known = g_new0(struct known_module, 1);
	known->problem.module = module;
	if (module->kind != MODULE_KERNEL) {
		known->path = g_string_chunk_insert_const(symbolizer->strings, module->path);
		known->image = image_opener_take(symbolizer->opener, module);
	}
	g_hash_table_insert(symbolizer->modules, (void *)module, known);
	return known;
}

static const char *saved_text(struct symbolizer *symbolizer, const char *text)
{
	return text ? g_string_chunk_insert_const(symbolizer->strings, text) : NULL;
}

static void saved_frames_append(struct symbolizer *symbolizer, const struct saved_place *saved,
				GArray *frames)
{
	for (size_t i = 0; i < saved->count; i++) {
		struct frame frame = {
			.function = saved_text(symbolizer, saved->frames[i].function),
			.file = saved_text(symbolizer, saved->frames[i].file),
			.line = saved->frames[i].line,
			.inlined = i + 1 < saved->count,
		};

		g_array_append_val(frames, frame);
	}
}

static void frames_find(struct symbolizer *symbolizer, const struct location *location,
			GArray *frames)
{
	struct known_module *known =
		location->module ? module_get(symbolizer, location->module) : NULL;

	if (!known || !known->image) {
		struct frame frame = {.address = location->address};

		if (known)
			kernel_image_resolve(symbolizer->kernel, location, &frame);
		else if (location->pid)
			perf_maps_resolve(symbolizer->perf_maps, location, &frame);
		g_array_append_val(frames, frame);
		return;
	}

	const struct saved_place *saved = known->image->dwarf ? NULL : module_saved_place(location);
	uint64_t address = saved ? saved->address : location->address + known->image->address_shift;

	/* Where the saved frames lack lines too, the module's own files can say why. */
	if (saved && (saved->frames[0].file || !known->image->binary))
		saved_frames_append(symbolizer, saved, frames);
	else
		module_image_resolve(known->image, address - !location->is_instruction, frames);
	for (guint i = 0; i < frames->len; i++) {
		struct frame *frame = &g_array_index(frames, struct frame, i);

		frame->module = known->path;
		frame->address = address;
	}
}

/* The functions of ustack's own header are always inlined, and are no part of the program. */
static bool frame_is_of_header(const struct frame *frame)
{
	return frame->function && g_str_has_prefix(frame->function, "ustack_") && frame->file &&
	       g_str_has_suffix(frame->file, "/ustack.h");
}

const struct frame *symbolizer_resolve(struct symbolizer *symbolizer,
				       const struct location *location, size_t *count)
{
	struct resolution *resolution = g_hash_table_lookup(symbolizer->resolutions, location);

	if (!resolution) {
		GArray *frames = g_array_set_size(symbolizer->scratch_frames, 0);

		frames_find(symbolizer, location, frames);
		while (frames->len > 1 &&
		       (location->is_entry || frame_is_of_header((struct frame *)frames->data)))
			g_array_remove_index(frames, 0);
		resolution = g_malloc(sizeof(*resolution) + frames->len * sizeof(struct frame));
		resolution->location = *location;
		resolution->count = frames->len;
		memcpy(resolution->frames, frames->data, frames->len * sizeof(struct frame));
		g_hash_table_add(symbolizer->resolutions, resolution);
	}
	*count = resolution->count;
	return resolution->frames;
}

const struct module_problem *symbolizer_problem(struct symbolizer *symbolizer,
						const struct module *module)
{
	struct known_module *known = g_hash_table_lookup(symbolizer->modules, module);

	if (!known)
		return NULL;

	bool has_problem = known->image
				   ? diagnosis_make(known->image, &known->problem)
				   : kernel_image_diagnose(symbolizer->kernel, &known->problem);

	return has_problem ? &known->problem : NULL;
}

const char *symbolizer_replacement(struct symbolizer *symbolizer, const struct module *module)
{
	const struct known_module *known = g_hash_table_lookup(symbolizer->modules, module);

	return known && known->image ? diagnosis_kind_of(known->image->log.replacement) : NULL;
}

const struct perf_map_gaps *symbolizer_perf_map_gaps(const struct symbolizer *symbolizer)
{
	return perf_maps_gaps(symbolizer->perf_maps);
}

const char *symbolizer_main_source(struct symbolizer *symbolizer, const struct module *module)
{
	struct module_image *image = module_get(symbolizer, module)->image;
	size_t count = 0;
	const struct symbol *symbols =
		image && image->dwarf ? symbol_table_all(image->symbols, &count) : NULL;

	for (size_t i = 0; i < count; i++) {
		if (strcmp(symbols[i].name, "main") != 0)
			continue;

		g_autoptr(GArray) frames = g_array_new(false, true, sizeof(struct frame));

		dwarf_index_resolve(image->dwarf, symbols[i].address, frames);
		return g_array_index(frames, struct frame, frames->len - 1).file ?: "";
	}
	return NULL;
}

const char *symbolizer_first_source(struct symbolizer *symbolizer, const struct module *module,
				    bool (*is_wanted)(const char *file))
{
	struct module_image *image = module_get(symbolizer, module)->image;

	return image && image->dwarf ? dwarf_index_first_source(image->dwarf, is_wanted) : NULL;
}

struct inlined_visit {
	function_visitor visit;
	void *data;
	/** The interned names that were visited. */
	GHashTable *seen;
};

static bool inlined_call_visit(const char *function, G_GNUC_UNUSED const char *host, void *data)
{
	struct inlined_visit *state = data;

	return !g_hash_table_add(state->seen, (void *)function) ||
	       state->visit(function, state->data);
}

bool symbolizer_visit_functions(struct symbolizer *symbolizer, const struct module *module,
				function_visitor visit, void *data)
{
	struct module_image *image = module_get(symbolizer, module)->image;
	size_t count = 0;
	const struct symbol *symbols = image ? symbol_table_all(image->symbols, &count) : NULL;

	for (size_t i = 0; i < count; i++) {
		g_autofree char *name = symbol_name_demangle(symbols[i].name);

		if (!visit(name, data))
			return false;
	}

	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct inlined_visit state = {visit, data, seen};

	return !image || !image->dwarf ||
	       dwarf_index_visit_inlined(image->dwarf, inlined_call_visit, &state);
}

bool symbolizer_visit_aliases(struct symbolizer *symbolizer, const struct location *location,
			      function_visitor visit, void *data)
{
	struct module_image *image =
		location->module ? module_get(symbolizer, location->module)->image : NULL;

	if (!image)
		return true;

	size_t count;
	const struct symbol *aliases = symbol_table_aliases(
		image->symbols,
		location->address + image->address_shift - !location->is_instruction, &count);

	for (size_t i = 0; i < count; i++) {
		g_autofree char *name = symbol_name_demangle(aliases[i].name);

		if (!visit(name, data))
			return false;
	}
	return true;
}

struct kernel_span symbolizer_kernel_span(struct symbolizer *symbolizer,
					  const struct location *locations, size_t count)
{
	return kernel_image_span(symbolizer->kernel, locations, count);
}

bool symbolizer_bundle(struct symbolizer *symbolizer, const struct module *module,
		       const char *trace_dir, struct bundle_totals *totals, GError **error)
{
	struct module_image *image = module_get(symbolizer, module)->image;

	return !image || bundle_add(image, trace_dir, totals, error);
}

struct module_image *symbolizer_image(struct symbolizer *symbolizer, const struct module *module)
{
	return module_get(symbolizer, module)->image;
}
