#include "analyzer/trace/census_file.h"

#include <string.h>
#include <zlib.h>

#include "analyzer/base/text_file.h"

#define MAGIC "ustack-census"
#define VERSION_NUMBER 1
#define FLUSH_BYTES (64 << 10)
#define WORD_BYTES 8
#define MAX_NUMBER_BYTES 10

static size_t number_encode(uint8_t *bytes, uint64_t number)
{
	size_t length = 0;

	for (; number >= 0x80; number >>= 7)
		bytes[length++] = number | 0x80;
	bytes[length++] = number;
	return length;
}

static void number_put(struct census_writer *writer, uint64_t number)
{
	uint8_t bytes[MAX_NUMBER_BYTES];

	g_byte_array_append(writer->pending, bytes, number_encode(bytes, number));
}

static void text_put(struct census_writer *writer, const char *text)
{
	g_byte_array_append(writer->pending, (const uint8_t *)text, strlen(text) + 1);
}

static void pending_flush(struct census_writer *writer)
{
	writer->crc = crc32(writer->crc, writer->pending->data, writer->pending->len);
	fwrite(writer->pending->data, 1, writer->pending->len, writer->out);
	g_byte_array_set_size(writer->pending, 0);
}

void census_writer_begin(struct census_writer *writer, FILE *out,
			 const struct census_header *header, const GArray *modules)
{
	*writer = (struct census_writer){.out = out, .pending = g_byte_array_new()};
	text_put(writer, MAGIC);
	number_put(writer, VERSION_NUMBER);
	number_put(writer, header->instance);
	number_put(writer, header->time_ns);
	number_put(writer, header->flags);
	number_put(writer, header->fork_count);
	for (uint64_t i = 0; i < header->fork_count; i++) {
		number_put(writer, header->forks[i].instance);
		number_put(writer, header->forks[i].time_ns);
	}
	number_put(writer, modules->len);
	for (guint i = 0; i < modules->len; i++) {
		text_put(writer, g_array_index(modules, struct census_module, i).path);
		text_put(writer, g_array_index(modules, struct census_module, i).build_id);
	}
}

static void area_close(struct census_writer *writer)
{
	if (writer->is_area_written)
		number_put(writer, 0);
	writer->is_area_written = false;
}

void census_writer_open_area(struct census_writer *writer, const struct census_area *area)
{
	area_close(writer);
	writer->area = *area;
	writer->last_address = area->start - WORD_BYTES;
}

void census_writer_add(struct census_writer *writer, struct census_word word)
{
	if (G_UNLIKELY(!writer->is_area_written)) {
		number_put(writer, writer->area.kind);
		number_put(writer, writer->area.module);
		number_put(writer, writer->area.start);
		number_put(writer, writer->area.place);
		writer->is_area_written = true;
	}

	uint8_t bytes[2 * MAX_NUMBER_BYTES];
	uint64_t step = (word.address - writer->last_address) / WORD_BYTES;
	uint64_t change = word.value - writer->last_value;
	uint64_t zigzag = change << 1 ^ -(change >> 63);
	size_t length = number_encode(bytes, step << 1 | word.is_base_class);

	length += number_encode(bytes + length, word.is_base_class ? word.value : zigzag);
	g_byte_array_append(writer->pending, bytes, length);
	writer->last_address = word.address;
	if (!word.is_base_class)
		writer->last_value = word.value;
	if (writer->pending->len >= FLUSH_BYTES)
		pending_flush(writer);
}

void census_writer_end(struct census_writer *writer)
{
	area_close(writer);
	pending_flush(writer);

	uint32_t crc = GUINT32_TO_LE(writer->crc);

	fwrite(&crc, sizeof(crc), 1, writer->out);
	g_byte_array_unref(writer->pending);
}

static uint64_t damage_note(struct census_cursor *cursor)
{
	cursor->is_damaged = true;
	cursor->at = cursor->end;
	return 0;
}

static inline uint64_t number_get(struct census_cursor *cursor)
{
	uint64_t number = 0;

	for (int shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
		uint8_t byte = *cursor->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	return damage_note(cursor);
}

static const char *text_get(struct census_cursor *cursor)
{
	const char *text = (const char *)cursor->at;
	const uint8_t *end = memchr(text, 0, cursor->end - cursor->at);

	if (!end) {
		damage_note(cursor);
		return "";
	}
	cursor->at = end + 1;
	return text;
}

static void head_read(struct census_file *file)
{
	struct census_cursor *cursor = &file->first;
	struct census_header *header = &file->header;

	header->instance = number_get(cursor);
	header->time_ns = number_get(cursor);
	header->flags = number_get(cursor);
	header->fork_count = number_get(cursor);
	if (header->fork_count > CENSUS_MAX_FORKS)
		header->fork_count = damage_note(cursor);
	for (uint64_t i = 0; i < header->fork_count; i++) {
		header->forks[i].instance = number_get(cursor);
		header->forks[i].time_ns = number_get(cursor);
	}
	for (uint64_t left = number_get(cursor); left && !cursor->is_damaged; left--) {
		struct census_module module;

		module.path = text_get(cursor);
		module.build_id = text_get(cursor);
		g_array_append_val(file->modules, module);
	}
	cursor->module_count = file->modules->len;
}

static bool content_read(struct census_file *file, bool wants_only_header, GError **error)
{
	const uint8_t *bytes = (const uint8_t *)g_mapped_file_get_contents(file->mapped);
	size_t size = g_mapped_file_get_length(file->mapped);
	uint32_t crc;

	if (size <= sizeof(MAGIC) + sizeof(crc) || memcmp(bytes, MAGIC, sizeof(MAGIC)) != 0)
		return text_refuse(error, "it is no census, or is cut short");
	size -= sizeof(crc);
	memcpy(&crc, bytes + size, sizeof(crc));
	file->first = (struct census_cursor){.at = bytes + sizeof(MAGIC), .end = bytes + size};
	if (number_get(&file->first) != VERSION_NUMBER)
		return text_refuse(error, "this ustack reads only version %d", VERSION_NUMBER);
	head_read(file);
	if (file->first.is_damaged ||
	    (!wants_only_header && crc32_z(0, bytes, size) != GUINT32_FROM_LE(crc)))
		return text_refuse(error, "it is damaged or cut short");
	return true;
}

struct census_file *census_file_open(const char *path, bool wants_only_header, GError **error)
{
	struct census_file *file = g_new0(struct census_file, 1);

	file->modules = g_array_new(FALSE, FALSE, sizeof(struct census_module));
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		text_refuse(error, "it is no plain file");
	else if ((file->mapped = g_mapped_file_new(path, FALSE, error)) &&
		 content_read(file, wants_only_header, error))
		return file;
	census_file_close(file);
	g_prefix_error(error, "%s: ", path);
	return NULL;
}

void census_file_close(struct census_file *file)
{
	g_clear_pointer(&file->mapped, g_mapped_file_unref);
	g_array_unref(file->modules);
	g_free(file);
}

bool census_cursor_next_area(struct census_cursor *cursor)
{
	if (cursor->at == cursor->end)
		return false;

	uint64_t kind = number_get(cursor);
	uint64_t module = number_get(cursor);

	cursor->area.start = number_get(cursor);
	cursor->area.place = number_get(cursor);
	if (!kind || kind >= AREA_KIND_END || module > cursor->module_count)
		return damage_note(cursor);
	cursor->area.kind = kind;
	cursor->area.module = module;
	cursor->last_address = cursor->area.start - WORD_BYTES;
	return !cursor->is_damaged;
}

bool census_cursor_next_word(struct census_cursor *cursor, struct census_word *word)
{
	uint64_t step = number_get(cursor);

	if (!step)
		return false;

	uint64_t number = number_get(cursor);

	word->address = cursor->last_address += (step >> 1) * WORD_BYTES;
	word->is_base_class = step & 1;
	word->value =
		word->is_base_class ? number : (cursor->last_value += number >> 1 ^ -(number & 1));
	return !cursor->is_damaged;
}
