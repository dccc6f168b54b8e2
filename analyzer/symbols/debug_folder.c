#include "analyzer/symbols/debug_folder.h"

#include <stdint.h>
#include <sys/stat.h>

#include "analyzer/symbols/elf_file.h"

struct debug_folder {
	char *const *folders;
	bool is_read;
	GStringChunk *strings;
	GHashTable *by_build_id;
	GHashTable *by_name;
	GSList *packages;
};

struct debug_folder *debug_folder_create(char *const *folders)
{
	struct debug_folder *index = g_new0(struct debug_folder, 1);
	GDestroyNotify list_free = (GDestroyNotify)g_slist_free;

	index->folders = folders;
	index->strings = g_string_chunk_new(4096);
	index->by_build_id = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, list_free);
	index->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, list_free);
	return index;
}

void debug_folder_destroy(struct debug_folder *index)
{
	g_slist_free(index->packages);
	g_hash_table_unref(index->by_name);
	g_hash_table_unref(index->by_build_id);
	g_string_chunk_free(index->strings);
	g_free(index);
}

static void list_add(struct debug_folder *index, GHashTable *table, const char *key, char *path)
{
	GSList *paths = g_hash_table_lookup(table, key);

	g_hash_table_steal(table, key);
	g_hash_table_insert(table, g_string_chunk_insert_const(index->strings, key),
			    g_slist_prepend(paths, path));
}

static void file_add(struct debug_folder *index, const char *path, const char *name)
{
	g_autoptr(ElfFile) file = elf_file_open(path, NULL);

	if (!file)
		return;

	char *kept = g_string_chunk_insert(index->strings, path);

	list_add(index, index->by_name, name, kept);
	if (file->build_id)
		list_add(index, index->by_build_id, file->build_id, kept);
	if (elf_file_section(file, ".debug_cu_index"))
		index->packages = g_slist_prepend(index->packages, kept);
}

/* Follows links, so @seen holds each folder's device and inode. */
static void folder_add(struct debug_folder *index, const char *folder, GHashTable *seen)
{
	struct stat status;

	if (stat(folder, &status) ||
	    !g_hash_table_add(seen, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev,
						    (uintmax_t)status.st_ino)))
		return;

	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_DIR))
			folder_add(index, path, seen);
		else
			file_add(index, path, name);
	}
}

static void debug_folder_read(struct debug_folder *index)
{
	if (index->is_read)
		return;

	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (char *const *folder = index->folders; *folder; folder++)
		folder_add(index, *folder, seen);
	index->is_read = true;
}

const GSList *debug_folder_by_build_id(struct debug_folder *index, const char *build_id)
{
	debug_folder_read(index);
	return g_hash_table_lookup(index->by_build_id, build_id);
}

const GSList *debug_folder_by_name(struct debug_folder *index, const char *name)
{
	debug_folder_read(index);
	return g_hash_table_lookup(index->by_name, name);
}

const GSList *debug_folder_packages(struct debug_folder *index)
{
	debug_folder_read(index);
	return index->packages;
}
