#include "analyzer/ctf/salvage.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/ctf/metadata_file.h"
#include "analyzer/ctf/packet_index.h"

/** Every packet of an LTTng stream starts with the same magic number and UUID. */
#define PACKET_PREFIX_BYTES 20
#define PACKET_HEADER_BYTES 84
#define GUESSED_PACKET_BYTES (1 << 20)
/** Each trial opens the trace in a new process, so a stream that is all damage gets only these. */
#define MAX_TRIALS_PER_STREAM 64

struct rescue {
	struct reader *reader;
	const bt_component_class_source *class;
	struct ctf_folder *folder;
	/** Holds the metadata and the one file on trial. */
	const char *trial;

	/* Of the stream at hand. */
	const char *name;
	const char *bytes;
	/** Of uint64_t: where each packet seems to start, then the end of the last. */
	GArray *bounds;
	/** Its index if the bounds are from that, or NULL. */
	const GArray *packets;
	unsigned trials;
	uint64_t saved_bytes;
};

static void damage_note(struct reader *reader)
{
	losses_cover(&reader->trace.losses, NULL, TIME_MAX_NS);
}

static uint64_t file_size(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

/* Returns NULL where neither an index nor the headers tell where all of the stream's packets are.
 */
static GArray *packets_list(const struct ctf_folder *folder, const char *name)
{
	g_autoptr(GArray) packets =
		packet_index_load(folder->path, name, folder->has_known_headers);

	if (packets && packet_index_bytes(packets) >= file_size(folder->path, name))
		return g_steal_pointer(&packets);
	return folder->has_known_headers ? packet_index_recover(folder->path, name) : NULL;
}

/* Counts the packets. Returns false if the header of one is damaged. */
static bool streams_check(struct ctf_folder *folder)
{
	g_autoptr(GPtrArray) names = stream_files_list(folder->path);
	bool is_sound = true;

	folder->has_known_headers =
		metadata_file_is_lttngs(folder->path) && packet_index_applies(folder->path, names);
	for (guint i = 0; i < names->len; i++) {
		g_autoptr(GArray) packets = packets_list(folder, names->pdata[i]);
		uint64_t size = file_size(folder->path, names->pdata[i]);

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
		uint64_t size = file_size(folder->path, name);

		if (!packets) {
			findings_add(&reader->trace.findings, FINDING_BAD_INDEX, NULL,
				     "%s/%s.idx is damaged; the stream is read without it",
				     index_folder, name);
			is_sound = false;
			continue;
		}
		if (size < packet_index_bytes(packets)) {
			findings_add(&reader->trace.findings, FINDING_DAMAGE, NULL,
				     "%s/%s is cut short: it has %" PRIu64 " of its %" PRIu64
				     " bytes",
				     folder->path, name, size, packet_index_bytes(packets));
			damage_note(reader);
		}
	}
	return is_sound;
}

static bool link_make(const char *from_folder, const char *name, const char *to_folder)
{
	g_autofree char *source = g_build_filename(from_folder, name, NULL);
	g_autofree char *real = realpath(source, NULL);
	g_autofree char *path = g_build_filename(to_folder, name, NULL);

	return real && !symlink(real, path);
}

/* Moves the file @name from the trial folder to the copy if Babeltrace accepts it. */
static bool trial_run(struct rescue *rescue, const char *name)
{
	g_autofree char *path = g_build_filename(rescue->trial, name, NULL);
	g_autofree char *kept = g_build_filename(rescue->folder->copy, name, NULL);

	rescue->trials++;
	if (ctf_source_can_open(rescue->class, &rescue->trial, 1) && !rename(path, kept))
		return true;
	unlink(path);
	return false;
}

/* @padding bytes of ones follow, which make an event header that no class has. */
static bool piece_try(struct rescue *rescue, uint64_t start, uint64_t end, uint64_t padding)
{
	g_autofree char *name =
		start ? g_strdup_printf("%s" PIECE_SEPARATOR "%" PRIu64, rescue->name, start)
		      : g_strdup(rescue->name);
	g_autofree char *path = g_build_filename(rescue->trial, name, NULL);
	FILE *file = fopen(path, "wxe");

	if (!file)
		return false;
	fwrite(rescue->bytes + start, 1, end - start, file);
	while (padding--)
		putc_unlocked(0xff, file);

	bool is_written = !ferror(file);

	if (fclose(file) || !is_written) {
		unlink(path);
		return false;
	}
	if (!trial_run(rescue, name))
		return false;
	rescue->saved_bytes += end - start;
	return true;
}

/* Babeltrace joins the files of one stream again, so each sound run of packets can be a file. */
static void packets_rescue(struct rescue *rescue, guint first, guint end)
{
	const uint64_t *bounds = (const uint64_t *)(void *)rescue->bounds->data;

	if (first == end || rescue->trials >= MAX_TRIALS_PER_STREAM)
		return;
	if (!packet_index_shows_damage(rescue->packets, first, end) &&
	    piece_try(rescue, bounds[first], bounds[end], 0))
		return;
	if (end - first == 1)
		return;
	packets_rescue(rescue, first, first + (end - first) / 2);
	packets_rescue(rescue, first + (end - first) / 2, end);
}

static void bounds_guess(struct rescue *rescue, uint64_t size)
{
	const char *end = rescue->bytes + size;

	for (const char *at = rescue->bytes; at && size >= PACKET_PREFIX_BYTES;
	     at = memmem(at + 1, end - at - 1, rescue->bytes, PACKET_PREFIX_BYTES)) {
		uint64_t offset = at - rescue->bytes;

		g_array_append_val(rescue->bounds, offset);
	}
	g_array_append_val(rescue->bounds, size);
}

/* Uses the index. The events at the start of a packet that is cut short can still be read. */
static void bounds_copy(struct rescue *rescue, const GArray *packets, uint64_t size)
{
	uint64_t end = 0;

	rescue->packets = packets;
	for (guint i = 0; i < packets->len; i++) {
		const struct indexed_packet *packet =
			&g_array_index(packets, struct indexed_packet, i);
		struct cut_stream cut = {packet->stream_class_id, packet->stream_id};

		end = packet->offset + packet->size;
		if (end <= size) {
			g_array_append_val(rescue->bounds, packet->offset);
			continue;
		}
		if (packet->offset + PACKET_HEADER_BYTES < size && !packet->is_damaged &&
		    cut.id != UINT64_MAX && piece_try(rescue, packet->offset, size, end - size) &&
		    size < packet->offset + packet->content_size)
			g_array_append_val(rescue->folder->cut_streams, cut);
		end = packet->offset;
		break;
	}
	g_array_append_val(rescue->bounds, end);
}

static bool index_covers(const char *folder, const char *name)
{
	g_autoptr(GArray) packets = packet_index_load(folder, name, false);

	return packets && packet_index_bytes(packets) >= file_size(folder, name);
}

/* Fails only for lack of memory, which is no damage. */
static bool stream_rescue(struct rescue *rescue, const char *name, GError **error)
{
	const char *folder = rescue->folder->path;
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autoptr(GArray) packets = packets_list(rescue->folder, name);

	if (!packet_index_shows_damage(packets, 0, G_MAXUINT) &&
	    link_make(folder, name, rescue->trial) && trial_run(rescue, name))
		return true;

	g_autoptr(GError) cause = NULL;
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
	g_autoptr(GArray) bounds = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	uint64_t size = file ? g_mapped_file_get_length(file) : 0;

	if (g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOMEM)) {
		g_set_error(error, READER_ERROR, 0,
			    "out of memory while opening %s; raise `ulimit -v`", path);
		return false;
	}
	if (file && !size)
		return true;
	damage_note(rescue->reader);
	if (!file) {
		findings_add(&rescue->reader->trace.findings, FINDING_DAMAGE, NULL, "%s",
			     cause->message);
		return true;
	}
	rescue->name = name;
	rescue->bytes = g_mapped_file_get_contents(file);
	rescue->bounds = bounds;
	rescue->packets = NULL;
	rescue->trials = rescue->saved_bytes = 0;
	if (packets)
		bounds_copy(rescue, packets, size);
	else
		bounds_guess(rescue, size);
	packets_rescue(rescue, 0, bounds->len - 1);
	if (packets && size < packet_index_bytes(packets) && !index_covers(folder, name))
		findings_add(&rescue->reader->trace.findings, FINDING_DAMAGE, NULL,
			     "%s is cut short inside a packet", path);
	if (rescue->saved_bytes < size)
		findings_add(&rescue->reader->trace.findings, FINDING_DAMAGE, NULL,
			     "%s is damaged or cut short: %" PRIu64 " of its %" PRIu64
			     " bytes cannot be read",
			     path, size - rescue->saved_bytes, size);
	return true;
}

static bool folder_rescue(struct rescue *rescue, GError **error)
{
	struct ctf_folder *folder = rescue->folder;
	g_autoptr(GPtrArray) names = stream_files_list(folder->path);

	if (!link_make(folder->path, "metadata", rescue->trial) ||
	    !link_make(folder->path, "metadata", folder->copy)) {
		g_set_error(error, READER_ERROR, 0, "%s: it is damaged, and %s takes no copy: %s",
			    folder->path, g_get_tmp_dir(), g_strerror(errno));
		return false;
	}
	if (!ctf_source_can_open(rescue->class, &rescue->trial, 1)) {
		g_set_error(error, READER_ERROR, 0, "%s: %s", folder->path, METADATA_DAMAGED);
		return false;
	}
	for (guint i = 0; i < names->len; i++)
		if (!stream_rescue(rescue, names->pdata[i], error))
			return false;
	if (ctf_source_can_open(rescue->class, (const char *const *)&folder->copy, 1))
		return true;
	g_set_error(error, READER_ERROR, 0, "%s: its streams are too damaged to be read",
		    folder->path);
	return false;
}

static bool folder_salvage(struct reader *reader, const bt_component_class_source *class,
			   struct ctf_folder *folder, GError **error)
{
	g_autofree char *trial = g_dir_make_tmp("ustack-XXXXXX", error);

	if (trial)
		folder->copy = g_dir_make_tmp("ustack-XXXXXX", error);
	if (!folder->copy)
		g_prefix_error(error, "%s: it is damaged, and cannot be copied: ", folder->path);

	struct rescue rescue = {.reader = reader, .class = class, .folder = folder, .trial = trial};
	bool is_saved = folder->copy && folder_rescue(&rescue, error);

	if (trial)
		flat_folder_remove(trial);
	return is_saved;
}

/* Takes @cause, and keeps it if it is the @first. */
static void folder_drop(struct reader *reader, GPtrArray *folders, guint index, GError *cause,
			GError **first)
{
	findings_add(&reader->trace.findings, FINDING_DAMAGE, NULL, "%s", cause->message);
	damage_note(reader);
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

		if (is_sound || folder_salvage(reader, class, folder, &cause))
			i++;
		else
			folder_drop(reader, folders, i, cause, &first_cause);
	}
	if (folders->len || !first_cause)
		return true;
	g_propagate_error(error, g_steal_pointer(&first_cause));
	return false;
}
