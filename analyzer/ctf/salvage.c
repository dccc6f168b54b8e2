#include "analyzer/ctf/salvage.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/ctf/metadata_file.h"
#include "analyzer/ctf/packet_index.h"
#include "analyzer/ctf/rescue.h"

#define GUESSED_PACKET_BYTES (1 << 20)

/* Counts the packets. Returns false if the header of one is damaged. */
static bool streams_check(struct ctf_folder *folder)
{
	g_autoptr(GPtrArray) names = stream_files_list(folder->path);
	bool is_sound = true;

	folder->has_known_headers =
		metadata_file_is_lttngs(folder->path) && packet_index_applies(folder->path, names);
	for (guint i = 0; i < names->len; i++) {
		g_autoptr(GArray) packets = ctf_folder_packets(folder, names->pdata[i]);
		uint64_t size = stream_file_bytes(folder->path, names->pdata[i]);

		folder->packets += packets ? packets->len : size / GUESSED_PACKET_BYTES + 1;
		is_sound &= !packet_index_shows_damage(packets, 0, G_MAXUINT);
	}
	return is_sound;
}

/* Warns of streams that are shorter than their indexes say. Returns false if one is unsound. */
static bool indexes_check(struct reader *reader, struct ctf_folder *folder)
{
	g_autofree char *index_folder = g_build_filename(folder->path, "index", NULL);
	g_autoptr(GPtrArray) indexes = stream_files_list(index_folder);
	bool is_sound = true;

	for (guint i = 0; i < indexes->len; i++) {
		char *name = indexes->pdata[i];

		if (!g_str_has_suffix(name, ".idx"))
			continue;
		name[strlen(name) - strlen(".idx")] = '\0';

		g_autoptr(GArray) packets = packet_index_load(folder->path, name, false);
		uint64_t size = stream_file_bytes(folder->path, name);

		if (!packets) {
			findings_add(&reader->trace.findings, FINDING_BAD_INDEX, NULL,
				     "%s/%s.idx is damaged; the stream is read without it",
				     index_folder, name);
			is_sound = false;
			continue;
		}
		if (size < packet_index_bytes(packets))
			trace_state_damage(&reader->trace,
					   "%s/%s is cut short: it has %" PRIu64 " of its %" PRIu64
					   " bytes",
					   folder->path, name, size, packet_index_bytes(packets));
	}
	return is_sound;
}

/* Takes @cause, and keeps it if it is the @first. */
static void folder_drop(struct reader *reader, GPtrArray *folders, guint index, GError *cause,
			GError **first)
{
	trace_state_damage(&reader->trace, "%s", cause->message);
	g_ptr_array_remove_index(folders, index);
	if (*first)
		g_error_free(cause);
	else
		*first = cause;
}

/* Returns NULL if @folder has a stream that may be read, or has none at all. */
static const char *streams_fault(const struct ctf_folder *folder)
{
	g_autoptr(GPtrArray) names = stream_files_list(folder->path);

	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder->path, names->pdata[i], NULL);
		int fd = open(path, O_RDONLY | O_CLOEXEC);

		if (fd >= 0) {
			close(fd);
			return NULL;
		}
	}
	return names->len ? "none of its stream files can be opened; check their permissions"
			  : NULL;
}

bool salvage_folders(struct reader *reader, const bt_component_class_source *class,
		     GPtrArray *folders, GError **error)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	g_autoptr(GError) first_cause = NULL;

	while (paths->len < folders->len) {
		const struct ctf_folder *folder = folders->pdata[paths->len];
		const char *fault = metadata_file_fault(folder->path) ?: streams_fault(folder);

		if (fault)
			folder_drop(reader, folders, paths->len,
				    g_error_new(READER_ERROR, 0, "%s: %s", folder->path, fault),
				    &first_cause);
		else
			g_ptr_array_add(paths, folder->path);
	}

	bool all_open = ctf_source_can_open(class, (const char *const *)paths->pdata, paths->len);

	for (guint i = 0; i < folders->len;) {
		struct ctf_folder *folder = folders->pdata[i];
		GError *cause = NULL;
		bool has_sound_headers = streams_check(folder);
		bool is_sound = indexes_check(reader, folder) && has_sound_headers &&
				(all_open ||
				 ctf_source_can_open(class, (const char *const *)&folder->path, 1));

		if (is_sound || rescue_folder(reader, class, folder, &cause))
			i++;
		else
			folder_drop(reader, folders, i, cause, &first_cause);
	}
	if (folders->len || !first_cause)
		return true;
	g_propagate_error(error, g_steal_pointer(&first_cause));
	return false;
}
