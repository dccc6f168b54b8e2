#include "analyzer/ctf/rescue.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/ctf/metadata_file.h"
#include "analyzer/ctf/packet_index.h"

/** Every packet of an LTTng stream starts with the same magic number and UUID. */
#define PACKET_PREFIX_BYTES 20
#define PACKET_HEADER_BYTES 84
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

/*
 * Babeltrace joins the files of one stream again, so each sound run of packets can be a file. It
 * also refuses headers that pass our own checks, such as one with an unknown stream class, and does
 * not say which. Halving the run finds them in few trials.
 */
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

	return packets && packet_index_bytes(packets) >= stream_file_bytes(folder, name);
}

/* Fails only for lack of memory, which is no damage. */
static bool stream_rescue(struct rescue *rescue, const char *name, GError **error)
{
	const char *folder = rescue->folder->path;
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autoptr(GArray) packets = ctf_folder_packets(rescue->folder, name);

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
	losses_cover(&rescue->reader->trace.losses, NULL, TIME_MAX_NS);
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

static bool copy_fill(struct rescue *rescue, GError **error)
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

bool rescue_folder(struct reader *reader, const bt_component_class_source *class,
		   struct ctf_folder *folder, GError **error)
{
	g_autofree char *trial = g_dir_make_tmp("ustack-XXXXXX", error);

	if (trial)
		folder->copy = g_dir_make_tmp("ustack-XXXXXX", error);
	if (!folder->copy)
		g_prefix_error(error, "%s: it is damaged, and cannot be copied: ", folder->path);

	struct rescue rescue = {.reader = reader, .class = class, .folder = folder, .trial = trial};
	bool is_saved = folder->copy && copy_fill(&rescue, error);

	if (trial)
		flat_folder_remove(trial);
	return is_saved;
}
