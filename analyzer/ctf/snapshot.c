#include "analyzer/ctf/snapshot.h"

#include <stdio.h>

#include "analyzer/ctf/packet_header.h"

static bool first_header_read(const char *folder, const char *name, struct packet_header *header)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
	char bytes[sizeof(*header)];

	if (!file)
		return false;

	size_t size = fread(bytes, 1, sizeof(bytes), file);

	fclose(file);
	return packet_header_read(bytes, size, 0, header);
}

/* Of LTTng's traces, only snapshots have no index files. */
static bool folder_is_snapshot(const struct ctf_folder *folder)
{
	g_autofree char *index = g_build_filename(folder->path, "index", NULL);
	g_autoptr(GPtrArray) indexes = stream_files_list(index);

	return folder->has_known_headers && !indexes->len;
}

/* Adds each stream, by the start of its headers, to those with a first packet or to the others. */
static void streams_sort(const struct ctf_folder *folder, GHashTable *whole, GHashTable *late)
{
	g_autoptr(GPtrArray) names = stream_files_list(folder->path);
	struct packet_header header;

	for (guint i = 0; i < names->len; i++)
		if (first_header_read(folder->path, names->pdata[i], &header))
			g_hash_table_add(
				header.sequence ? late : whole,
				g_bytes_new(&header, offsetof(struct packet_header, begin)));
}

static GHashTable *stream_set_create(void)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				     NULL);
}

static gboolean stream_is_in(void *stream, G_GNUC_UNUSED void *value, void *set)
{
	return g_hash_table_contains(set, stream);
}

void snapshots_review(struct reader *reader, const GPtrArray *folders)
{
	g_autoptr(GHashTable) whole = stream_set_create();
	g_autoptr(GHashTable) late = stream_set_create();

	for (guint i = 0; i < folders->len; i++)
		if (folder_is_snapshot(folders->pdata[i]))
			streams_sort(folders->pdata[i], whole, late);
	g_hash_table_foreach_remove(late, stream_is_in, whole);
	if (g_hash_table_size(late))
		findings_add(&reader->trace.findings, FINDING_EVENTS_LOST, NULL,
			     "older events were overwritten before the snapshot was taken\n"
			     "Figures are those of the newest events. Larger buffers reach further "
			     "back.");
}
