#include "analyzer/ctf/growing_trace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/ctf/ctf_folder.h"
#include "analyzer/ctf/packet_header.h"

/* An excerpt takes packets of a stream until it has this much. It is read in well under a second.
 */
#define EXCERPT_STREAM_BYTES (2 << 20)

static bool file_fail(const char *action, const char *path, GError **error)
{
	g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot %s %s: %s", action,
		    path, g_strerror(errno));
	return false;
}

static void stream_destroy(void *item)
{
	struct growing_stream *stream = item;

	close(stream->fd);
	g_free(stream->name);
	g_free(stream->copy);
	g_free(stream);
}

struct growing_trace *growing_trace_create(const char *path, GError **error)
{
	g_autofree char *copy = g_dir_make_tmp("ustack-excerpt-XXXXXX", error);

	if (!copy)
		return NULL;

	struct growing_trace *trace = g_new0(struct growing_trace, 1);

	trace->path = g_strdup(path);
	trace->copy = g_canonicalize_filename(copy, NULL);
	trace->streams = g_ptr_array_new_with_free_func(stream_destroy);
	return trace;
}

void growing_trace_destroy(struct growing_trace *trace)
{
	flat_folder_remove(trace->copy);
	g_ptr_array_unref(trace->streams);
	g_free(trace->copy);
	g_free(trace->path);
	g_free(trace);
}

static bool header_read(const struct growing_stream *stream, uint64_t offset,
			struct packet_header *header)
{
	char bytes[sizeof(*header)];

	return pread(stream->fd, bytes, sizeof(bytes), (off_t)offset) == sizeof(bytes) &&
	       packet_header_read(bytes, sizeof(bytes), 0, header);
}

static gboolean stream_is_named(const void *stream, const void *name)
{
	return g_str_equal(((const struct growing_stream *)stream)->name, name);
}

static bool stream_add(struct growing_trace *trace, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(trace->path, name, NULL);
	struct growing_stream stream = {.fd = open(path, O_RDONLY | O_CLOEXEC)};

	if (stream.fd < 0)
		return file_fail("read", path, error);
	stream.name = g_strdup(name);
	stream.copy = g_build_filename(trace->copy, name, NULL);
	g_ptr_array_add(trace->streams, g_memdup2(&stream, sizeof(stream)));
	return true;
}

static void stream_scan(struct growing_stream *stream)
{
	struct packet_header header;
	struct stat status;

	if (fstat(stream->fd, &status))
		return;
	while (header_read(stream, stream->whole_offset, &header) &&
	       stream->whole_offset + header.packet_bits / 8 <= (uint64_t)status.st_size) {
		stream->whole_offset += header.packet_bits / 8;
		stream->whole_until = header.end;
		stream->lost_events = MAX(stream->lost_events, header.events_discarded);
	}
}

bool growing_trace_scan(struct growing_trace *trace, GError **error)
{
	g_autoptr(GPtrArray) names = stream_files_list(trace->path);

	for (guint i = 0; i < names->len; i++)
		if (!g_ptr_array_find_with_equal_func(trace->streams, names->pdata[i],
						      stream_is_named, NULL) &&
		    !stream_add(trace, names->pdata[i], error))
			return false;
	for (guint i = 0; i < trace->streams->len; i++)
		stream_scan(trace->streams->pdata[i]);
	return true;
}

/* Reads the header of the whole packet at @offset, if there is one, and moves past it. */
static bool packet_next(const struct growing_stream *stream, uint64_t *offset,
			struct packet_header *header)
{
	if (*offset >= stream->whole_offset || !header_read(stream, *offset, header))
		return false;
	*offset += header->packet_bits / 8;
	return true;
}

uint64_t growing_trace_limit(const struct growing_trace *trace, uint64_t until)
{
	for (guint i = 0; i < trace->streams->len; i++) {
		const struct growing_stream *stream = trace->streams->pdata[i];
		struct packet_header header;

		for (uint64_t offset = stream->read_offset;
		     packet_next(stream, &offset, &header) && header.end < until;)
			if (offset - stream->read_offset >= EXCERPT_STREAM_BYTES)
				until = header.end;
	}
	return until;
}

bool growing_trace_copy_metadata(const struct growing_trace *trace, gsize *size, GError **error)
{
	g_autofree char *path = g_build_filename(trace->path, "metadata", NULL);
	g_autofree char *copy = g_build_filename(trace->copy, "metadata", NULL);
	g_autofree char *text = NULL;
	struct stat status;

	*size = 0;
	if (!stat(path, &status) && (gsize)status.st_size == trace->metadata_bytes)
		return true;
	return g_file_get_contents(path, &text, size, error) &&
	       g_file_set_contents_full(copy, text, (gssize)*size, G_FILE_SET_CONTENTS_NONE, 0600,
					error);
}

static bool range_copy(const struct growing_stream *stream, uint64_t end_offset, GError **error)
{
	int fd = open(stream->copy, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	off_t offset = (off_t)stream->read_offset;
	bool is_copied = fd >= 0;

	while (is_copied && (uint64_t)offset < end_offset)
		is_copied = sendfile(fd, stream->fd, &offset, end_offset - offset) > 0;
	if (!is_copied)
		file_fail("write", stream->copy, error);
	if (fd >= 0)
		close(fd);
	return is_copied;
}

bool growing_trace_copy_packets(const struct growing_trace *trace, uint64_t until, bool *has_any,
				GError **error)
{
	*has_any = false;
	for (guint i = 0; i < trace->streams->len; i++) {
		const struct growing_stream *stream = trace->streams->pdata[i];
		uint64_t end_offset = stream->read_offset;
		struct packet_header header;

		for (uint64_t offset = end_offset;
		     packet_next(stream, &offset, &header) && header.begin <= until;)
			end_offset = offset;
		unlink(stream->copy);
		if (end_offset == stream->read_offset)
			continue;
		*has_any = true;
		if (!range_copy(stream, end_offset, error))
			return false;
	}
	return true;
}

void growing_trace_advance(struct growing_trace *trace, uint64_t until)
{
	for (guint i = 0; i < trace->streams->len; i++) {
		struct growing_stream *stream = trace->streams->pdata[i];
		struct packet_header header;

		for (uint64_t offset = stream->read_offset;
		     packet_next(stream, &offset, &header) && header.end <= until;)
			stream->read_offset = offset;
	}
}

static bool start_free(const char *path, uint64_t bytes, GError **error)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool is_freed =
		fd >= 0 && (!bytes || !fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
						 (off_t)bytes));

	if (!is_freed)
		file_fail("free what has been read of", path, error);
	if (fd >= 0)
		close(fd);
	return is_freed;
}

bool growing_trace_free_read(const struct growing_trace *trace, GError **error)
{
	for (guint i = 0; i < trace->streams->len; i++) {
		const struct growing_stream *stream = trace->streams->pdata[i];
		g_autofree char *path = g_build_filename(trace->path, stream->name, NULL);
		g_autofree char *index =
			g_strdup_printf("%s/index/%s.idx", trace->path, stream->name);

		if (!start_free(path, stream->read_offset, error))
			return false;
		/* LTTng writes on through its descriptor, so the index can only be emptied too. */
		start_free(index, stream->read_offset, NULL);
	}
	return true;
}
