#include "analyzer/ctf/packet_index.h"

#include <string.h>
#include <sys/mman.h>

#include "analyzer/ctf/packet_header.h"

#define INDEX_MAGIC 0xc1f1dcc1
/** How far into a stream its first sound header is looked for. */
#define MAX_SEARCH_BYTES (32 << 20)

/* Both are big-endian. */
struct index_header {
	uint32_t magic;
	uint32_t major;
	uint32_t minor;
	uint32_t entry_bytes;
};

struct index_entry {
	uint64_t offset;
	uint64_t packet_bits;
	uint64_t content_bits;
	uint64_t begin;
	uint64_t end;
	uint64_t events_discarded;
	uint64_t stream_class_id;
	/** From version 1.1. */
	uint64_t stream_id;
};

static bool header_agrees(const struct packet_header *header, const struct index_entry *entry)
{
	return header->begin == GUINT64_FROM_BE(entry->begin) &&
	       header->end == GUINT64_FROM_BE(entry->end) &&
	       header->content_bits == GUINT64_FROM_BE(entry->content_bits) &&
	       header->packet_bits == GUINT64_FROM_BE(entry->packet_bits);
}

/* Returns NULL for what is empty, or is no regular file. */
static GMappedFile *stream_map(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autoptr(GMappedFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR)
					      ? g_mapped_file_new(path, FALSE, NULL)
					      : NULL;

	return file && g_mapped_file_get_length(file) ? g_steal_pointer(&file) : NULL;
}

/* Each header that is read leaves the pages around it resident, which would add up to the file. */
static void stream_forget_pages(GMappedFile *file)
{
	madvise(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), MADV_DONTNEED);
}

static void headers_check(GArray *packets, GMappedFile *file, const char *entries,
			  size_t entry_bytes)
{
	size_t size = g_mapped_file_get_length(file);

	for (guint i = 0; i < packets->len; i++) {
		struct indexed_packet *packet = &g_array_index(packets, struct indexed_packet, i);
		struct packet_header header;
		struct index_entry entry;

		if (packet->offset + sizeof(header) > size)
			break;
		memcpy(&entry, entries + i * entry_bytes, offsetof(struct index_entry, stream_id));
		packet->is_damaged = !packet_header_read(g_mapped_file_get_contents(file), size,
							 packet->offset, &header) ||
				     !header_agrees(&header, &entry);
		stream_forget_pages(file);
	}
}

bool packet_index_applies(const char *folder, const GPtrArray *names)
{
	for (guint i = 0; i < names->len; i++) {
		g_autoptr(GMappedFile) file = stream_map(folder, names->pdata[i]);
		size_t size = file ? MIN(g_mapped_file_get_length(file), MAX_SEARCH_BYTES) : 0;

		if (size && packet_header_find(g_mapped_file_get_contents(file), size, 0) < size)
			return true;
	}
	return false;
}

/* The packet at @offset. What has no sound header reaches up to the next that has. */
static struct indexed_packet packet_recover(const char *bytes, size_t size, size_t offset,
					    uint64_t *last_begin)
{
	struct packet_header header, next;
	bool is_sound =
		packet_header_read(bytes, size, offset, &header) && header.begin >= *last_begin;
	size_t end = offset + (is_sound ? header.packet_bits / 8 : 0);

	if (!is_sound || (end != size && !packet_header_read(bytes, size, end, &next))) {
		size_t found = packet_header_find(bytes, size, offset + 1);

		if (!is_sound || (found < end && found < size))
			return (struct indexed_packet){
				.offset = offset, .size = found - offset, .is_damaged = true};
	}
	*last_begin = header.begin;
	return (struct indexed_packet){
		.offset = offset,
		.size = header.packet_bits / 8,
		.content_size = header.content_bits / 8,
		.stream_class_id = header.stream_class_id,
		.stream_id = header.stream_id,
	};
}

GArray *packet_index_recover(const char *folder, const char *name)
{
	GArray *packets = g_array_new(FALSE, FALSE, sizeof(struct indexed_packet));
	g_autoptr(GMappedFile) file = stream_map(folder, name);
	size_t size = file ? g_mapped_file_get_length(file) : 0;
	uint64_t last_begin = 0;

	for (uint64_t offset = 0; offset < size; offset = packet_index_bytes(packets)) {
		struct indexed_packet packet =
			packet_recover(g_mapped_file_get_contents(file), size, offset, &last_begin);

		g_array_append_val(packets, packet);
		stream_forget_pages(file);
	}
	return packets;
}

bool packet_index_shows_damage(const GArray *packets, guint first, guint end)
{
	for (guint i = first; packets && i < MIN(end, packets->len); i++)
		if (g_array_index(packets, struct indexed_packet, i).is_damaged)
			return true;
	return false;
}

uint64_t packet_index_bytes(const GArray *packets)
{
	if (!packets->len)
		return 0;

	const struct indexed_packet *last =
		&g_array_index(packets, struct indexed_packet, packets->len - 1);

	return last->offset + last->size;
}

GArray *packet_index_load(const char *folder, const char *name, bool checks_headers)
{
	g_autoptr(GArray) packets = g_array_new(FALSE, FALSE, sizeof(struct indexed_packet));
	g_autofree char *path = g_strdup_printf("%s/index/%s.idx", folder, name);
	g_autofree char *bytes = NULL;
	struct index_header header;
	gsize size;

	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&packets);
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	if (!g_file_get_contents(path, &bytes, &size, NULL) || size < sizeof(header))
		return g_steal_pointer(&packets);
	memcpy(&header, bytes, sizeof(header));

	size_t entry_bytes = GUINT32_FROM_BE(header.entry_bytes);
	uint64_t last_begin = 0;

	if (GUINT32_FROM_BE(header.magic) != INDEX_MAGIC ||
	    entry_bytes < offsetof(struct index_entry, stream_id))
		return NULL;
	for (size_t at = sizeof(header); size - at >= entry_bytes; at += entry_bytes) {
		struct index_entry entry = {.stream_id = UINT64_MAX};

		memcpy(&entry, bytes + at, MIN(entry_bytes, sizeof(entry)));

		struct indexed_packet packet = {
			.offset = GUINT64_FROM_BE(entry.offset),
			.size = GUINT64_FROM_BE(entry.packet_bits) / 8,
			.content_size = GUINT64_FROM_BE(entry.content_bits) / 8,
			.stream_class_id = GUINT64_FROM_BE(entry.stream_class_id),
			.stream_id = GUINT64_FROM_BE(entry.stream_id),
		};

		if (packet.offset != packet_index_bytes(packets) || !packet.size ||
		    packet.size > UINT32_MAX || packet.content_size > packet.size ||
		    GUINT64_FROM_BE(entry.begin) < last_begin)
			return NULL;
		last_begin = GUINT64_FROM_BE(entry.begin);
		g_array_append_val(packets, packet);
	}

	g_autoptr(GMappedFile) file = checks_headers ? stream_map(folder, name) : NULL;

	if (file)
		headers_check(packets, file, bytes + sizeof(header), entry_bytes);
	return g_steal_pointer(&packets);
}
