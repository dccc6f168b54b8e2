#include "analyzer/symbols/symbolizer.h"

#include "analyzer/symbols/symbol_name.h"
#include "analyzer/symbols/symbol_table.h"

struct image {
	struct elf_file *file;
	struct symbol_table *symbols;
	struct module_problem problem;
};

struct symbolizer {
	GStringChunk *strings;
	GHashTable *images;
	GPtrArray *frames;
};

static void image_destroy(void *data)
{
	struct image *image = data;

	symbol_table_destroy(image->symbols);
	elf_file_close(image->file);
	g_free(image);
}

struct symbolizer *symbolizer_create(G_GNUC_UNUSED const struct symbolizer_options *options,
				     G_GNUC_UNUSED GError **error)
{
	struct symbolizer *symbolizer = g_new0(struct symbolizer, 1);

	symbolizer->strings = g_string_chunk_new(65536);
	symbolizer->images = g_hash_table_new_full(NULL, NULL, NULL, image_destroy);
	symbolizer->frames = g_ptr_array_new_with_free_func(g_free);
	return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
	g_ptr_array_unref(symbolizer->frames);
	g_hash_table_unref(symbolizer->images);
	g_string_chunk_free(symbolizer->strings);
	g_free(symbolizer);
}

static struct image *image_get(struct symbolizer *symbolizer, const struct module *module)
{
	struct image *image = g_hash_table_lookup(symbolizer->images, module);

	if (image)
		return image;
	image = g_new0(struct image, 1);
	image->symbols = symbol_table_create();
	image->file = elf_file_open(module->path, NULL);
	if (!image->file)
		image->problem = (struct module_problem){module, "missing-file", module->path, ""};
	else if (module->build_id && g_strcmp0(module->build_id, image->file->build_id))
		image->problem =
			(struct module_problem){module, "build-id-mismatch", module->path, ""};
	else
		symbol_table_add_file(image->symbols, image->file);
	g_hash_table_insert(symbolizer->images, (void *)module, image);
	return image;
}

const struct frame *symbolizer_resolve(struct symbolizer *symbolizer,
				       const struct location *location, size_t *count)
{
	struct frame *frame = g_new0(struct frame, 1);
	const struct module *module = location->module;

	g_ptr_array_add(symbolizer->frames, frame);
	*count = 1;
	frame->address = location->address;
	if (!module)
		return frame;

	struct image *image = image_get(symbolizer, module);

	frame->module = g_string_chunk_insert_const(symbolizer->strings, module->path);
	if (module->kind == MODULE_FILE_FROM_FIRST_LOAD && image->file)
		frame->address += elf_file_first_load(image->file);

	const struct symbol *symbol =
		symbol_table_find(image->symbols, frame->address - !location->is_instruction);

	if (symbol) {
		g_autofree char *name = symbol_name_demangle(symbol->name);

		frame->function = g_string_chunk_insert_const(symbolizer->strings, name);
	}
	return frame;
}

const struct module_problem *symbolizer_problem(struct symbolizer *symbolizer,
						const struct module *module)
{
	struct image *image = g_hash_table_lookup(symbolizer->images, module);

	return image && image->problem.kind ? &image->problem : NULL;
}

bool symbolizer_visit_functions(struct symbolizer *symbolizer, const struct module *module,
				function_visitor visit, void *data)
{
	size_t count;
	const struct symbol *symbols =
		symbol_table_all(image_get(symbolizer, module)->symbols, &count);

	for (size_t i = 0; i < count; i++) {
		g_autofree char *name = symbol_name_demangle(symbols[i].name);

		if (!visit(name, data))
			return false;
	}
	return true;
}
