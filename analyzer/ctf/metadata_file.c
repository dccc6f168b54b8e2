#include "analyzer/ctf/metadata_file.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

#include "analyzer/ctf/message.h"

#define PACKET_MAGIC 0x75d11d57
#define TEXT_SIGNATURE "/* CTF"
#define CTF_2_SIGNATURE '\x1e'
#define MAX_METADATA_MIB 64
/* The first stream is declared within this much. */
#define PREAMBLE_BYTES 16384

#define CTF_2_UNREADABLE                                                                        \
	"it is a CTF 2 trace, and this ustack was built with Babeltrace 2.0, which reads only " \
	"CTF 1.8: "                                                                             \
	"build it with Babeltrace 2.1, or record with `lttng create --trace-format=ctf-1.8`"

struct __attribute__((packed)) metadata_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t checksum;
	uint32_t content_bits;
	uint32_t packet_bits;
	uint8_t schemes[3];
	uint8_t major;
	uint8_t minor;
};

/* Babeltrace 2.0 reads for ever where a packet claims more than the file has. */
static const char *packets_fault(const char *bytes, size_t size, bool is_swapped)
{
	struct metadata_header header;

	for (size_t at = 0; at < size;) {
		if (size - at < sizeof(header))
			return METADATA_DAMAGED;
		memcpy(&header, bytes + at, sizeof(header));

		size_t content = (is_swapped ? GUINT32_SWAP_LE_BE(header.content_bits)
					     : header.content_bits) /
				 8;
		size_t packet =
			(is_swapped ? GUINT32_SWAP_LE_BE(header.packet_bits) : header.packet_bits) /
			8;

		if (header.major == 2 && !at && !NEWEST_MIP_VERSION)
			return CTF_2_UNREADABLE;
		if (content < sizeof(header) || content > packet || content > size - at)
			return METADATA_DAMAGED;
		at += packet;
	}
	return NULL;
}

static GMappedFile *metadata_map(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "metadata", NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL)
							 : NULL;
}

/* Sets @is_swapped if its packets are in the other byte order. */
static bool metadata_has_packets(GMappedFile *file, bool *is_swapped)
{
	uint32_t magic = 0;

	if (g_mapped_file_get_length(file) >= sizeof(magic))
		memcpy(&magic, g_mapped_file_get_contents(file), sizeof(magic));
	*is_swapped = GUINT32_SWAP_LE_BE(magic) == PACKET_MAGIC;
	return magic == PACKET_MAGIC || *is_swapped;
}

bool metadata_file_is_lttngs(const char *folder)
{
	g_autoptr(GMappedFile) file = metadata_map(folder);
	bool is_swapped;

	if (!file || !g_mapped_file_get_length(file))
		return false;
	if (metadata_has_packets(file, &is_swapped))
		return true;

	/* lttng-tools 2.15 writes plain text, as Babeltrace does. Their packets differ. */
	g_autofree char *start = g_strndup(g_mapped_file_get_contents(file),
					   MIN(g_mapped_file_get_length(file), PREAMBLE_BYTES));

	if (start[0] == CTF_2_SIGNATURE)
		return strstr(start, "\"packet_seq_num\"") && strstr(start, "\"lttng.org,2009\"");
	return g_regex_match_simple(
		"timestamp_end;\\n.* content_size;\\n.* packet_size;\\n.* packet_seq_num;", start,
		G_REGEX_RAW, 0);
}

const char *metadata_file_fault(const char *folder)
{
	g_autoptr(GMappedFile) file = metadata_map(folder);

	if (!file)
		return "its `metadata` file is missing or cannot be read";

	const char *bytes = g_mapped_file_get_contents(file);
	size_t size = g_mapped_file_get_length(file);
	bool is_swapped;

	if (!size)
		return "its `metadata` file is empty";
	if (size > MAX_METADATA_MIB << 20)
		return "its `metadata` file is over " G_STRINGIFY(
			MAX_METADATA_MIB) " MiB, which is ustack's limit";
	if (metadata_has_packets(file, &is_swapped))
		return packets_fault(bytes, size, is_swapped);
	if (bytes[0] == CTF_2_SIGNATURE)
		return NEWEST_MIP_VERSION ? NULL : CTF_2_UNREADABLE;
	if (size < strlen(TEXT_SIGNATURE) ||
	    memcmp(bytes, TEXT_SIGNATURE, strlen(TEXT_SIGNATURE)) != 0)
		return "not a trace: its `metadata` file is not CTF";
	return NULL;
}
