#include "analyzer/report/dependencies.h"

#include <fnmatch.h>
#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/report/interpreters.h"
#include "analyzer/report/system_code.h"

/* Globs for one folder's name. Projects keep their dependencies in these, in any case. */
#define TREE_FOLDERS                                                                     \
	"@(_deps|deps|@(third|3rd)?([-_])party|vendor?(ed)|extern?(al|als)|subprojects|" \
	"vcpkg_installed|node_modules)"

/* Installers make these. A program that lies in one has no more claim to the rest of it. */
#define INSTALLED_FOLDERS                                                                  \
	"@(@(mini|ana)conda?([23])|miniforge?(3)|mambaforge|micromamba|.conda|.pixi|.nvm|" \
	".pyenv|.sdkman|.platformio|.linuxbrew|@(site|dist)-packages|Qt[5-9].*|VulkanSDK|" \
	"android-ndk*|sysroots|oneapi|cuda-[0-9]*|rocm-[0-9]*|boost_1_*)"

/* Likewise, for the end of a folder's path. */
#define INSTALLED_PATHS                                                                       \
	"?(*/)@(Qt/[5-9].*|include/Qt[A-Z]*|home/qt/work|usr/local/cuda|usr/local/src/conda|" \
	"opt/conda|opt/rocm|nix/store|vcpkg/@(installed|buildtrees)|opt/spack)"

/* Where a test program has its `main` from its framework. */
static const char *const framework_mains[] = {
	"gtest_main.", "gmock_main.", "benchmark_main.", "catch_main.",        "catch.hpp",
	"doctest.",    "FuzzerMain.", "unit_test_main.", "catch_amalgamated.", NULL};

enum folder_kind {
	FOLDER_ORDINARY = 1,
	FOLDER_OF_TREE,
	FOLDER_INSTALLED,
};

/* A module of the user's, perhaps. Paths last as long as the symbolizer. */
struct home {
	const char *module;
	/** One of its own source files, or NULL. */
	const char *source;
	bool is_program;
};

struct dependencies {
	const struct stack_table *stacks;
	struct symbolizer *symbolizer;
	/** By path, the enum folder_kind of each folder that was asked about. */
	GHashTable *folders;
	/** The modules in the first @location_count locations, and their struct home. */
	uint32_t location_count;
	GHashTable *modules;
	GArray *homes;
	bool has_program;
};

struct dependencies *dependencies_create(const struct stack_table *stacks,
					 struct symbolizer *symbolizer)
{
	struct dependencies *dependencies = g_new0(struct dependencies, 1);

	dependencies->stacks = stacks;
	dependencies->symbolizer = symbolizer;
	dependencies->folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	dependencies->modules = g_hash_table_new(NULL, NULL);
	dependencies->homes = g_array_new(FALSE, FALSE, sizeof(struct home));
	return dependencies;
}

void dependencies_destroy(struct dependencies *dependencies)
{
	g_hash_table_unref(dependencies->folders);
	g_hash_table_unref(dependencies->modules);
	g_array_unref(dependencies->homes);
	g_free(dependencies);
}

static enum folder_kind folder_judge(const char *folder)
{
	/* A conda environment may have any name. */
	g_autofree char *conda_mark = g_build_filename(folder, "conda-meta", NULL);

	if (!fnmatch(TREE_FOLDERS, path_base(folder), FNM_EXTMATCH | FNM_CASEFOLD))
		return FOLDER_OF_TREE;
	if (!fnmatch(INSTALLED_FOLDERS, path_base(folder), FNM_EXTMATCH) ||
	    !fnmatch(INSTALLED_PATHS, folder, FNM_EXTMATCH) ||
	    (g_path_is_absolute(folder) && g_file_test(conda_mark, G_FILE_TEST_IS_DIR)))
		return FOLDER_INSTALLED;
	return FOLDER_ORDINARY;
}

static enum folder_kind folder_kind(struct dependencies *dependencies, const char *folder)
{
	enum folder_kind kind =
		GPOINTER_TO_UINT(g_hash_table_lookup(dependencies->folders, folder));

	if (!kind) {
		kind = folder_judge(folder);
		g_hash_table_insert(dependencies->folders, g_strdup(folder),
				    GUINT_TO_POINTER(kind));
	}
	return kind;
}

/* The C library's start-up files have relative paths that leave their folder. */
static bool source_is_of_project(const char *file)
{
	return *file && !source_is_system(file) && !strstr(file, "csu/") &&
	       !starts_with_any(path_base(file), framework_mains);
}

static void homes_update(struct dependencies *dependencies)
{
	const struct stack_table *stacks = dependencies->stacks;

	while (dependencies->location_count < stack_table_location_count(stacks)) {
		const struct module *module =
			stack_table_location(stacks, dependencies->location_count++)->module;

		if (!module || !g_hash_table_add(dependencies->modules, (void *)module) ||
		    module_is_system(module->path) || interpreter_of_module(module->path))
			continue;

		const char *source = symbolizer_main_source(dependencies->symbolizer, module);
		struct home home = {module->path, source, source != NULL};

		if (!source || !source_is_of_project(source))
			home.source = symbolizer_first_source(dependencies->symbolizer, module,
							      source_is_of_project);
		dependencies->has_program |= home.is_program;
		g_array_append_val(dependencies->homes, home);
	}
}

static bool folder_has(const char *folder, const char *path)
{
	return path && g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

/*
 * Whether the user's own code is in @folder. Where the trace has no program with sources, as under
 * an interpreter, each module speaks for itself.
 */
static bool folder_is_home(struct dependencies *dependencies, const char *folder,
			   const char *module)
{
	bool is_of_tree = folder_kind(dependencies, folder) == FOLDER_OF_TREE;

	homes_update(dependencies);
	for (guint i = 0; i < dependencies->homes->len; i++) {
		const struct home *home = &g_array_index(dependencies->homes, struct home, i);
		bool speaks = dependencies->has_program
				      ? home->is_program
				      : is_of_tree && !strcmp(home->module, module);

		if (speaks && (folder_has(folder, home->source) ||
			       (is_of_tree && folder_has(folder, home->module))))
			return true;
	}
	return false;
}

static bool path_is_of_dependency(struct dependencies *dependencies, const char *path,
				  const char *module)
{
	for (const char *end = path; *end && (end = strchr(end + 1, '/'));) {
		g_autofree char *folder = g_strndup(path, end - path);

		if (folder_kind(dependencies, folder) != FOLDER_ORDINARY &&
		    !folder_is_home(dependencies, folder, module))
			return true;
	}
	return false;
}

static bool module_is_program(const struct dependencies *dependencies, const char *module)
{
	for (guint i = 0; i < dependencies->homes->len; i++) {
		const struct home *home = &g_array_index(dependencies->homes, struct home, i);

		if (home->is_program && !strcmp(home->module, module))
			return true;
	}
	return false;
}

bool dependencies_hold(struct dependencies *dependencies, const struct frame *frame)
{
	/* A program that was installed into an environment is still the user's. */
	return (frame->file && path_is_of_dependency(dependencies, frame->file, frame->module)) ||
	       (path_is_of_dependency(dependencies, frame->module, frame->module) &&
		!module_is_program(dependencies, frame->module));
}
