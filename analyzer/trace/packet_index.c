#include "analyzer/trace/packet_index.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define INDEX_MAGIC 0xc1f1dcc1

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

/* The start of a packet as LTTng writes it, in the traced machine's byte order. */
struct packet_header {
	uint8_t identity[32];
	uint64_t begin;
	uint64_t end;
	uint64_t content_bits;
	uint64_t packet_bits;
	uint64_t sequence;
	uint64_t events_discarded;
};

static bool values_agree(uint64_t value, uint64_t big_endian)
{
	return value == big_endian || value == GUINT64_SWAP_LE_BE(big_endian);
}

static bool header_agrees(const struct packet_header *header, const struct index_entry *entry)
{
	return values_agree(header->begin, entry->begin) && values_agree(header->end, entry->end) &&
	       values_agree(header->content_bits, entry->content_bits) &&
	       values_agree(header->packet_bits, entry->packet_bits) &&
	       header->sequence != UINT64_MAX && header->events_discarded != UINT64_MAX;
}

/* Where no header agrees, they are laid out in another way, and none counts as damaged. */
static void headers_check(GArray *packets, const char *path, const char *entries,
			  size_t entry_bytes)
{
	int file =
		g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	bool any_agrees = false;

	if (file < 0)
		return;
	for (guint i = 0; i < packets->len; i++) {
		struct indexed_packet *packet = &g_array_index(packets, struct indexed_packet, i);
		struct packet_header header;
		struct index_entry entry;

		if (pread(file, &header, sizeof(header), (off_t)packet->offset) != sizeof(header))
			break;
		memcpy(&entry, entries + i * entry_bytes, offsetof(struct index_entry, stream_id));
		packet->is_damaged = !header_agrees(&header, &entry);
		any_agrees |= !packet->is_damaged;
	}
	close(file);
	for (guint i = 0; !any_agrees && i < packets->len; i++)
		g_array_index(packets, struct indexed_packet, i).is_damaged = false;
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

GArray *packet_index_load(const char *folder, const char *name)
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

	g_autofree char *stream = g_build_filename(folder, name, NULL);

	headers_check(packets, stream, bytes + sizeof(header), entry_bytes);
	return g_steal_pointer(&packets);
}
