#include "analyzer/ctf/ctf_folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/string_list.h"
#include "analyzer/ctf/packet_index.h"
#include "analyzer/ctf/recording.h"

#define MAX_FOLDER_DEPTH 32

struct search {
	struct reader *reader;
	GPtrArray *folders;
	/** The real paths of the folders visited. */
	GHashTable *visited;
};

static GPtrArray *entries_list(const char *path, GFileTest test, GError **error)
{
	g_autoptr(GDir) dir = g_dir_open(path, 0, error);
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		g_autofree char *child = g_build_filename(path, name, NULL);

		if (g_file_test(child, test))
			g_ptr_array_add(names, g_strdup(name));
	}
	string_list_sort(names);
	return names;
}

GPtrArray *stream_files_list(const char *path)
{
	GPtrArray *names = entries_list(path, G_FILE_TEST_IS_REGULAR, NULL);

	for (guint i = names->len; i-- > 0;) {
		const char *name = names->pdata[i];

		if (name[0] == '.' || !strcmp(name, "metadata"))
			g_ptr_array_remove_index(names, i);
	}
	return names;
}

void flat_folder_remove(const char *path)
{
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		g_autofree char *child = g_build_filename(path, name, NULL);

		unlink(child);
	}
	rmdir(path);
}

static void ctf_folder_destroy(struct ctf_folder *folder)
{
	if (folder->copy)
		flat_folder_remove(folder->copy);
	g_array_unref(folder->cut_streams);
	g_free(folder->copy);
	g_free(folder->path);
	g_free(folder);
}

static bool folder_has(const char *path, const char *name, GFileTest test)
{
	g_autofree char *child = g_build_filename(path, name, NULL);

	return g_file_test(child, test);
}

static bool trace_add(struct search *search, const char *path, const char *real, GError **error)
{
	struct ctf_folder *folder = g_new0(struct ctf_folder, 1);
	g_autofree char *recording = recording_folder_above(real);

	folder->path = g_strdup(path);
	folder->cut_streams = g_array_new(FALSE, FALSE, sizeof(struct cut_stream));
	g_ptr_array_add(search->folders, folder);
	return !recording || recording_load(search->reader, recording, &folder->manifest, error);
}

static bool folder_lost_metadata(const char *path)
{
	g_autofree char *index = g_build_filename(path, "index", NULL);
	g_autoptr(GPtrArray) names = stream_files_list(index);

	return names->len && g_str_has_suffix(names->pdata[0], ".idx");
}

/* Sets @found if @path holds a trace or a recording, even one that another path has too. */
static bool folder_search(struct search *search, const char *path, int depth, bool *found,
			  GError **error)
{
	g_autofree char *real = realpath(path, NULL);
	const struct manifest *manifest;
	void *was_found;

	if (!real || depth > MAX_FOLDER_DEPTH)
		return true;
	if (g_hash_table_lookup_extended(search->visited, real, NULL, &was_found)) {
		*found |= was_found != NULL;
		return true;
	}
	g_hash_table_insert(search->visited, g_strdup(real), NULL);
	if (!recording_load(search->reader, real, &manifest, error))
		return false;

	g_autoptr(GError) cause = NULL;
	g_autoptr(GPtrArray) children = entries_list(path, G_FILE_TEST_IS_DIR, &cause);
	bool is_trace =
		folder_has(path, "metadata", G_FILE_TEST_IS_REGULAR) || folder_lost_metadata(path);
	bool found_here = is_trace || manifest;

	if (cause && !depth) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return false;
	}
	if (cause)
		findings_add(&search->reader->trace.findings, FINDING_DAMAGE, NULL, "%s",
			     cause->message);
	if (is_trace && !trace_add(search, path, real, error))
		return false;
	for (guint i = 0; i < children->len; i++) {
		g_autofree char *child = g_build_filename(path, children->pdata[i], NULL);

		if (!folder_search(search, child, depth + 1, &found_here, error))
			return false;
	}
	g_hash_table_insert(search->visited, g_strdup(real), GINT_TO_POINTER(found_here));
	*found |= found_here;
	return true;
}

static bool path_search(struct search *search, const char *path, GError **error)
{
	struct stat status;
	bool found = false;

	if (stat(path, &status)) {
		g_set_error(error, READER_ERROR, 0, "%s: %s", path, g_strerror(errno));
		return false;
	}
	if (!S_ISDIR(status.st_mode)) {
		g_set_error(error, READER_ERROR, 0,
			    "%s: not a trace: a CTF trace is a folder, and this is a file", path);
		return false;
	}
	if (!folder_search(search, path, 0, &found, error))
		return false;
	if (!found) {
		g_autoptr(GPtrArray) entries = entries_list(path, G_FILE_TEST_EXISTS, NULL);

		g_set_error(error, READER_ERROR, 0, "%s: no trace here: %s", path,
			    entries->len ? "no folder below it has a CTF `metadata` file"
					 : "the folder is empty");
	}
	return found;
}

GPtrArray *ctf_folders_find(struct reader *reader, const char *const *paths, GError **error)
{
	g_autoptr(GPtrArray) folders =
		g_ptr_array_new_with_free_func((GDestroyNotify)ctf_folder_destroy);
	g_autoptr(GHashTable) visited =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct search search = {reader, folders, visited};

	for (; *paths; paths++)
		if (!path_search(&search, *paths, error))
			return NULL;
	return g_steal_pointer(&folders);
}

uint64_t stream_file_bytes(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

GArray *ctf_folder_packets(const struct ctf_folder *folder, const char *name)
{
	g_autoptr(GArray) packets =
		packet_index_load(folder->path, name, folder->has_known_headers);

	if (packets && packet_index_bytes(packets) >= stream_file_bytes(folder->path, name))
		return g_steal_pointer(&packets);
	return folder->has_known_headers ? packet_index_recover(folder->path, name) : NULL;
}
