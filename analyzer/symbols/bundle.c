#include "analyzer/symbols/bundle.h"

#include <errno.h>
#include <string.h>

#include "analyzer/symbols/bundle_layout.h"

struct bundle {
	const char *folder;
	struct bundle_totals *totals;
	GError **error;
};

/* A trace from elsewhere may hold links, which must not lead a copy out of it. */
static bool folder_make(const char *folder, const char *top, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(folder);

	if (strlen(folder) > strlen(top) && !folder_make(parent, top, error))
		return false;

	bool is_link = g_file_test(folder, G_FILE_TEST_IS_SYMLINK);

	if (!is_link && !g_mkdir_with_parents(folder, 0777))
		return true;
	g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot write to %s: %s", folder,
		    is_link ? "it is a symbolic link" : g_strerror(errno));
	return false;
}

/* Takes @relative. Copies the very bytes that were checked, whatever is at their path by now. */
static bool file_copy(const struct bundle *bundle, const struct elf_file *file, char *relative)
{
	g_autofree char *path = g_build_filename(bundle->folder, relative, NULL);
	g_autofree char *folder = g_path_get_dirname(path);

	g_free(relative);
	if (!file)
		return true;

	g_autoptr(ElfFile) present = elf_file_open(path, NULL);
	size_t size;
	const char *bytes = g_bytes_get_data(file->content, &size);

	if (present &&
	    (!strcmp(path, file->path) || g_bytes_equal(present->content, file->content)))
		return true;
	if (!folder_make(folder, bundle->folder, bundle->error) ||
	    !g_file_set_contents(path, bytes, size, bundle->error))
		return false;
	bundle->totals->files++;
	bundle->totals->bytes += size;
	return true;
}

static bool split_files_copy(const struct bundle *bundle, struct module_image *image)
{
	const struct split_file *package = NULL;

	if (image->dwarf)
		dwarf_index_load_split_units(image->dwarf);
	for (guint i = 0; i < image->split_uses->len; i++) {
		const struct split_use *use =
			&g_array_index(image->split_uses, struct split_use, i);

		if (use->source == package)
			continue;

		/* A module has room for one package. A unit's own name does for any other. */
		bool is_the_package = use->source->index && !package;

		if (is_the_package)
			package = use->source;
		if (!file_copy(bundle, use->source->file,
			       is_the_package ? bundle_path_of_module(image->module, ".dwp")
					      : bundle_path_of_split_unit(use->id)))
			return false;
	}
	return true;
}

bool bundle_add(struct module_image *image, const char *trace_dir, struct bundle_totals *totals,
		GError **error)
{
	g_autofree char *folder = g_build_filename(trace_dir, BUNDLE_FOLDER, NULL);
	const struct bundle bundle = {folder, totals, error};
	const struct module *module = image->module;
	const struct elf_file *supplement = image->supplement;

	return file_copy(&bundle, image->binary, bundle_path_of_module(module, "")) &&
	       file_copy(&bundle, image->debug_file, bundle_path_of_module(module, ".debug")) &&
	       (!supplement ||
		file_copy(&bundle, supplement,
			  bundle_path_of_build_id(supplement->build_id, ".debug"))) &&
	       split_files_copy(&bundle, image);
}
