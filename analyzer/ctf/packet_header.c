#include "analyzer/ctf/packet_header.h"

#include <glib.h>
#include <string.h>

#define CTF_MAGIC 0xc1fc1fc1
/** The first byte of the magic number, in either byte order. */
#define CTF_MAGIC_START 0xc1

static void header_swap(struct packet_header *header)
{
	uint64_t *words[] = {&header->stream_id,    &header->begin,       &header->end,
			     &header->content_bits, &header->packet_bits, &header->sequence};

	header->magic = GUINT32_SWAP_LE_BE(header->magic);
	header->stream_class_id = GUINT32_SWAP_LE_BE(header->stream_class_id);
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		*words[i] = GUINT64_SWAP_LE_BE(*words[i]);
}

bool packet_header_read(const char *bytes, size_t size, size_t offset, struct packet_header *header)
{
	if (offset > size || size - offset < sizeof(*header))
		return false;
	memcpy(header, bytes + offset, sizeof(*header));
	if (header->magic != CTF_MAGIC)
		header_swap(header);

	/* lttng-crash leaves the end of a packet that was still open at 0. */
	bool has_times = header->begin < INT64_MAX && header->end < INT64_MAX &&
			 (header->begin <= header->end || !header->end);

	return header->magic == CTF_MAGIC && has_times && header->packet_bits % 8 == 0 &&
	       header->packet_bits / 8 <= UINT32_MAX &&
	       header->content_bits / 8 >= sizeof(*header) &&
	       header->content_bits <= header->packet_bits && header->sequence != UINT64_MAX &&
	       header->events_discarded != UINT64_MAX;
}

size_t packet_header_find(const char *bytes, size_t size, size_t offset)
{
	struct packet_header header;

	for (const char *at;
	     offset < size && (at = memchr(bytes + offset, CTF_MAGIC_START, size - offset));
	     offset++) {
		offset = at - bytes;
		if (packet_header_read(bytes, size, offset, &header))
			return offset;
	}
	return size;
}
