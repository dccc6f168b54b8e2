#include "analyzer/symbols/file_search.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/symbols/bundle_layout.h"
#include "analyzer/symbols/debug_folder.h"
#include "analyzer/symbols/debug_server.h"
#include "analyzer/symbols/sysroot.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"
#define NS_PER_S 1000000000

struct file_search {
	/** "" if there is none. */
	char *sysroot;
	char **debug_dirs;
	GPtrArray *bundles;
	struct debug_folder *debug_folder;
	struct debug_server *server;
	/** By path, each struct split_file that was opened, or NULL where that failed. */
	GHashTable *split_files;
};

/* What a debug file must match, and the best one so far. */
struct debug_quest {
	const char *build_id;
	const char *link;
	uint32_t link_crc;
	/** A supplement may hold nothing but strings. */
	bool takes_any_content;
	struct search_log *log;
	struct elf_file *best;
};

static bool folder_check(const char *folder, const char *option, GError **error)
{
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

	if (!dir)
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOTDIR, "%s %s: %s", option, folder,
			    !g_file_test(folder, G_FILE_TEST_EXISTS)  ? "no such folder"
			    : g_file_test(folder, G_FILE_TEST_IS_DIR) ? "cannot be read"
								      : "not a folder");
	return dir;
}

struct file_search *file_search_create(const struct symbolizer_options *options, GError **error)
{
	struct debug_server *server = NULL;

	for (const char *const *dir = options->debug_dirs; dir && *dir; dir++) {
		if (!folder_check(*dir, "--debug-dir", error))
			return NULL;
	}
	if (options->sysroot && !folder_check(options->sysroot, "--sysroot", error))
		return NULL;
	if (options->debuginfod) {
		server = debug_server_create(options->debuginfod_timeout_s, error);
		if (!server)
			return NULL;
	}

	struct file_search *search = g_new0(struct file_search, 1);

	search->server = server;
	search->sysroot = g_strdup(options->sysroot ? options->sysroot : "");
	search->debug_dirs =
		options->debug_dirs ? g_strdupv((char **)options->debug_dirs) : g_new0(char *, 1);
	search->debug_folder = debug_folder_create(search->debug_dirs);
	search->split_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						    (GDestroyNotify)split_file_destroy);
	search->bundles = g_ptr_array_new_with_free_func(g_free);
	for (const char *const *dir = options->trace_dirs; dir && *dir; dir++)
		g_ptr_array_add(search->bundles, g_build_filename(*dir, BUNDLE_FOLDER, NULL));
	/* The filter is not told where its trace is, so a bundle may come as a debug folder. */
	for (char **dir = search->debug_dirs; *dir; dir++)
		g_ptr_array_add(search->bundles, g_strdup(*dir));
	return search;
}

void file_search_destroy(struct file_search *search)
{
	g_ptr_array_unref(search->bundles);
	g_hash_table_unref(search->split_files);
	debug_folder_destroy(search->debug_folder);
	debug_server_destroy(search->server);
	g_strfreev(search->debug_dirs);
	g_free(search->sysroot);
	g_free(search);
}

bool file_search_has_server(const struct file_search *search)
{
	return search->server;
}

const GPtrArray *file_search_bundles(const struct file_search *search)
{
	return search->bundles;
}

static void log_attempt(struct search_log *log, const char *place, const char *cause)
{
	char *line = g_strdup_printf("%s: %s", place, cause);

	if (g_ptr_array_find_with_equal_func(log->attempts, line, g_str_equal, NULL))
		g_free(line);
	else
		g_ptr_array_add(log->attempts, line);
}

static char *path_rooted(struct file_search *search, const char *path)
{
	if (!search->sysroot[0])
		return g_strdup(path);

	g_autofree char *followed = sysroot_follow(search->sysroot, path);

	return g_build_filename(search->sysroot, followed, NULL);
}

/* Takes @relative. */
static GPtrArray *paths_in_bundles(struct file_search *search, char *relative)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < search->bundles->len; i++)
		g_ptr_array_add(paths, g_build_filename(search->bundles->pdata[i], relative, NULL));
	g_free(relative);
	return paths;
}

/* Takes @path. */
static void paths_add_rooted(struct file_search *search, GPtrArray *paths, char *path)
{
	if (search->sysroot[0])
		g_ptr_array_add(paths, path_rooted(search, path));
	g_ptr_array_add(paths, path);
}

static void paths_add_list(GPtrArray *paths, const GSList *list)
{
	for (; list; list = list->next)
		g_ptr_array_add(paths, g_strdup(list->data));
}

static void paths_add_named(struct file_search *search, GPtrArray *paths, const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	paths_add_list(paths, debug_folder_by_name(search->debug_folder, name));
}

static char *path_beside(const char *neighbour, const char *name)
{
	g_autofree char *folder = g_path_get_dirname(neighbour);

	return g_build_filename(folder, name, NULL);
}

/* Archives and some file systems keep whole seconds only. */
static bool is_same_time(uint64_t file_ns, uint64_t traced_ns)
{
	return file_ns == traced_ns || file_ns == traced_ns - traced_ns % NS_PER_S;
}

/* Returns how @file differs from @module, which the caller frees, or NULL if it does not. */
static char *binary_difference(const struct elf_file *file, const struct module *module,
			       bool is_bundled)
{
	uint32_t crc;

	if (module->build_id)
		return g_strcmp0(file->build_id, module->build_id)
			       ? g_strdup_printf("its build ID is %s, but %s was traced",
						 file->build_id ? file->build_id : "absent",
						 module->build_id)
			       : NULL;
	if (module->file_bytes && module->file_bytes != g_bytes_get_size(file->content))
		return g_strdup_printf("it has %zu bytes, but had %" PRIu64 " when traced",
				       g_bytes_get_size(file->content), module->file_bytes);
	if (module->file_mtime_ns && !is_bundled &&
	    !is_same_time(file->mtime_ns, module->file_mtime_ns))
		return g_strdup("its modification time is not the one that was traced");
	if (module->debug_link &&
	    (!elf_file_debug_link(file, &crc) || crc != module->debug_link_crc))
		return g_strdup("its debug link is not the one that was traced");
	return NULL;
}

static struct elf_file *binary_pick(GPtrArray *paths, const struct module *module, bool is_bundled)
{
	for (guint i = 0; i < paths->len; i++) {
		g_autoptr(ElfFile) file = elf_file_open(paths->pdata[i], NULL);
		g_autofree char *difference =
			file ? binary_difference(file, module, is_bundled) : NULL;

		if (file && !difference)
			return g_steal_pointer(&file);
	}
	return NULL;
}

static struct elf_file *binary_at_own_path(struct file_search *search, const struct module *module,
					   struct search_log *log)
{
	g_autofree char *path = path_rooted(search, module->path);
	g_autoptr(GError) error = NULL;
	bool has_no_file = module->path[0] == '[';
	g_autoptr(ElfFile) file = has_no_file ? elf_file_open_vdso() : elf_file_open(path, &error);
	g_autofree char *cause = file ? binary_difference(file, module, false) : NULL;

	if (has_no_file) {
		if (file && !cause && module->build_id)
			return g_steal_pointer(&file);
		log->binary_state = BINARY_MISSING;
		log->binary_cause = g_strdup("it is no file, nor known to be this machine's vDSO");
		return NULL;
	}
	if (file && !cause)
		return g_steal_pointer(&file);
	log->binary_state = !file              ? BINARY_MISSING
			    : module->build_id ? BINARY_OTHER_BUILD
					       : BINARY_CHANGED;
	log->binary_cause = g_strdup(file ? cause : error->message);
	if (search->sysroot[0])
		log_attempt(log, path, log->binary_cause);
	return NULL;
}

/*
 * Takes @own, the file at the module's path if that passed for it, and returns it or record's copy.
 * Without a build ID only the copy shows that a file of the same size and time is another.
 */
static struct elf_file *binary_kept_or_own(struct file_search *search, const struct module *module,
					   struct elf_file *own, struct search_log *log)
{
	if (own && module->build_id)
		return own;

	g_autofree char *relative = bundle_path_of_module(module, "");
	g_autoptr(GPtrArray) paths =
		paths_in_bundles(search, g_build_filename(BUNDLE_KEPT_FOLDER, relative, NULL));
	g_autoptr(ElfFile) kept = binary_pick(paths, module, true);

	if (!kept || (own && g_bytes_equal(own->content, kept->content)))
		return own;
	if (own || log->binary_state != BINARY_MISSING)
		log->replacement = own ? BINARY_CHANGED : log->binary_state;
	elf_file_close(own);
	return g_steal_pointer(&kept);
}

struct elf_file *file_search_binary(struct file_search *search, const struct module *module,
				    struct search_log *log)
{
	g_autoptr(GPtrArray) paths = paths_in_bundles(search, bundle_path_of_module(module, ""));
	struct elf_file *file = binary_pick(paths, module, true);

	if (!file)
		file = binary_kept_or_own(search, module, binary_at_own_path(search, module, log),
					  log);
	/* A file from elsewhere needs better proof than its name. */
	if (!file && (module->build_id || module->file_mtime_ns)) {
		g_ptr_array_set_size(paths, 0);
		if (module->build_id)
			paths_add_list(paths, debug_folder_by_build_id(search->debug_folder,
								       module->build_id));
		else
			paths_add_named(search, paths, module->path);
		if (search->sysroot[0])
			g_ptr_array_add(paths, g_strdup(module->path));
		file = binary_pick(paths, module, false);
	}
	if (file)
		log->binary_state = BINARY_FOUND;
	return file;
}

static bool quest_is_done(const struct debug_quest *quest)
{
	return quest->best && (quest->takes_any_content || elf_file_has_dwarf(quest->best));
}

static const char *quest_objection(const struct debug_quest *quest, const struct elf_file *file)
{
	if (quest->build_id && file->build_id)
		return strcmp(quest->build_id, file->build_id) != 0 ? "another build ID" : NULL;
	if (!quest->link)
		return quest->build_id ? "no build ID" : NULL;
	return elf_file_crc(file) != quest->link_crc ? "not the checksum in the debug link" : NULL;
}

/* @logs_absence: whether the place is usual enough to be named even if nothing is there. */
static void quest_try(struct debug_quest *quest, const char *path, bool logs_absence)
{
	if (quest_is_done(quest))
		return;

	g_autoptr(GError) error = NULL;
	g_autoptr(ElfFile) file = elf_file_open(path, &error);

	if (!file) {
		if (!g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
			log_attempt(quest->log, path, error->message);
		else if (logs_absence)
			log_attempt(quest->log, path, "not there");
		return;
	}

	const char *objection = quest_objection(quest, file);
	bool is_enough = quest->takes_any_content || elf_file_has_dwarf(file);

	if (objection || !is_enough)
		log_attempt(quest->log, path, objection ? objection : "no debug data in it");
	if (!objection && (is_enough || (!quest->best && elf_file_section(file, ".symtab")))) {
		elf_file_close(quest->best);
		quest->best = g_steal_pointer(&file);
	}
}

/* Empties @paths. */
static void quest_try_all(struct debug_quest *quest, GPtrArray *paths, bool logs_absence)
{
	for (guint i = 0; i < paths->len; i++)
		quest_try(quest, paths->pdata[i], logs_absence);
	g_ptr_array_set_size(paths, 0);
}

static void quest_try_build_id(struct file_search *search, struct debug_quest *quest)
{
	if (!quest->build_id || quest_is_done(quest))
		return;

	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *relative = bundle_path_of_build_id(quest->build_id, ".debug");
	const GSList *found = debug_folder_by_build_id(search->debug_folder, quest->build_id);

	for (char **dir = search->debug_dirs; *dir && !found; dir++)
		log_attempt(quest->log, *dir, "no file below it has this build ID");
	paths_add_list(paths, found);
	paths_add_rooted(search, paths, g_build_filename(SYSTEM_DEBUG_FOLDER, relative, NULL));
	quest_try_all(quest, paths, true);
}

static void quest_try_server(struct file_search *search, struct debug_quest *quest,
			     char *(*fetch)(struct debug_server *, const char *, GError **))
{
	if (!search->server || !quest->build_id || quest_is_done(quest))
		return;

	g_autoptr(GError) error = NULL;
	g_autofree char *path = fetch(search->server, quest->build_id, &error);

	if (path)
		quest_try(quest, path, true);
	else
		log_attempt(quest->log, "debuginfod", error->message);
}

static void quest_try_link(struct file_search *search, struct debug_quest *quest,
			   const char *module_path)
{
	if (!quest->link || quest_is_done(quest))
		return;

	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *folder = g_path_get_dirname(module_path);

	paths_add_named(search, paths, quest->link);
	paths_add_rooted(search, paths, g_build_filename(folder, ".debug", quest->link, NULL));
	paths_add_rooted(search, paths,
			 g_build_filename(SYSTEM_DEBUG_FOLDER, folder, quest->link, NULL));
	quest_try_all(quest, paths, false);
	paths_add_rooted(search, paths, g_build_filename(folder, quest->link, NULL));
	quest_try_all(quest, paths, !quest->build_id);
}

struct elf_file *file_search_debug_file(struct file_search *search, const struct module *module,
					const struct elf_file *binary, struct search_log *log)
{
	struct debug_quest quest = {
		.build_id = binary ? binary->build_id : module->build_id,
		.link = module->debug_link,
		.link_crc = module->debug_link_crc,
		.log = log,
	};
	g_autoptr(GPtrArray) paths =
		paths_in_bundles(search, bundle_path_of_module(module, ".debug"));
	g_autofree char *real_path = sysroot_follow(search->sysroot, module->path);

	if (binary && !quest.link)
		quest.link = elf_file_debug_link(binary, &quest.link_crc);
	if (!quest.build_id && !quest.link)
		return NULL;
	quest_try_all(&quest, paths, false);
	quest_try_build_id(search, &quest);
	quest_try_link(search, &quest, module->path);
	if (g_path_is_absolute(module->path))
		quest_try_link(search, &quest, real_path);
	quest_try_server(search, &quest, debug_server_fetch_debug_file);
	return quest.best;
}

struct elf_file *file_search_download_binary(struct file_search *search,
					     const struct module *module, struct search_log *log)
{
	struct debug_quest quest = {
		.build_id = module->build_id, .takes_any_content = true, .log = log};

	quest_try_server(search, &quest, debug_server_fetch_binary);
	if (quest.best)
		log->binary_state = BINARY_FOUND;
	return quest.best;
}

struct elf_file *file_search_supplement(struct file_search *search, const struct elf_file *file,
					const char *link, const char *build_id,
					struct search_log *log)
{
	struct debug_quest quest = {.build_id = build_id, .takes_any_content = true, .log = log};
	g_autoptr(GPtrArray) paths =
		paths_in_bundles(search, bundle_path_of_build_id(build_id, ".debug"));
	/* A relative link counts from the file itself, and .build-id folders hold links to it. */
	g_autofree char *real_path = realpath(file->path, NULL);
	g_autofree char *name = g_path_get_basename(link);

	quest_try_all(&quest, paths, false);
	if (g_path_is_absolute(link))
		paths_add_rooted(search, paths, g_strdup(link));
	else
		g_ptr_array_add(paths, path_beside(real_path ? real_path : file->path, link));
	quest_try_all(&quest, paths, true);
	g_ptr_array_add(paths, path_beside(file->path, name));
	quest_try_all(&quest, paths, false);
	quest_try_build_id(search, &quest);
	quest_try_server(search, &quest, debug_server_fetch_debug_file);
	return quest.best;
}

static const struct split_file *split_file_get(struct file_search *search, const char *path)
{
	void *source;

	if (!g_hash_table_lookup_extended(search->split_files, path, NULL, &source)) {
		struct elf_file *file = elf_file_open(path, NULL);

		source = file ? split_file_create(file) : NULL;
		g_hash_table_insert(search->split_files, g_strdup(path), source);
	}
	return source;
}

struct split_unit *file_search_split_unit(struct file_search *search, const struct module *module,
					  const struct elf_file *file,
					  const struct skeleton *skeleton, struct search_log *log,
					  const struct split_file **source)
{
	g_autoptr(GPtrArray) paths =
		paths_in_bundles(search, bundle_path_of_split_unit(skeleton->id));
	g_autofree char *name = g_path_get_basename(skeleton->path);
	g_autofree char *own_path =
		g_path_is_absolute(skeleton->path) || !skeleton->folder
			? g_strdup(skeleton->path)
			: g_build_filename(skeleton->folder, skeleton->path, NULL);

	g_ptr_array_extend_and_steal(
		paths, paths_in_bundles(search, bundle_path_of_module(module, ".dwp")));
	paths_add_rooted(search, paths, g_strconcat(module->path, ".dwp", NULL));
	g_ptr_array_add(paths, g_strconcat(file->path, ".dwp", NULL));
	paths_add_rooted(search, paths, g_strdup(own_path));
	g_ptr_array_add(paths, path_beside(file->path, skeleton->path));
	g_ptr_array_add(paths, path_beside(file->path, name));
	paths_add_named(search, paths, name);
	paths_add_list(paths, debug_folder_packages(search->debug_folder));
	for (guint i = 0; i < paths->len; i++) {
		*source = split_file_get(search, paths->pdata[i]);

		struct split_unit *unit = *source ? split_unit_create(*source, skeleton) : NULL;

		if (unit)
			return unit;
	}
	log_attempt(log, own_path,
		    split_file_get(search, own_path) ? "from another build" : "cannot be read");
	return NULL;
}
