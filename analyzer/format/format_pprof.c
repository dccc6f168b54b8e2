/* A gzipped profile.proto, as pprof reads it. It has a sample for each stack of each thread. */
#include <zlib.h>

#include "analyzer/base/printable.h"
#include "analyzer/format/format.h"
#include "analyzer/format/frame_label.h"
#include "analyzer/format/protobuf.h"
#include "analyzer/report/moments.h"

#define CHUNK_BYTES 65536
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MEMORY_LEVEL 8

/* The numbers of the fields in profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_DURATION = 10,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE = 14,
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT
};
enum {
	MAPPING_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7
};
enum {
	MAPPING_HAS_INLINES = 10
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_ADDRESS,
	LOCATION_LINE
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_SYSTEM_NAME,
	FUNCTION_FILE
};

static const char *const type_names[] = {
	[MEASURE_PEAK] = "peak_space",
	[MEASURE_UNFREED] = "inuse_space",
	[MEASURE_ALLOCATIONS] = "alloc_objects",
	[MEASURE_BYTES] = "alloc_space",
	[MEASURE_TEMPORARY] = "temporary_objects",
	[MEASURE_LEAKED] = "leaked_space",
};

/* Strings, mappings, functions and locations are written when they are first referred to. */
struct pprof {
	FILE *out;
	z_stream gzip;
	/** Whole fields of the profile that are yet to be compressed. */
	GString *pending;
	struct resolver *resolver;
	bool has_moment;
	bool has_census;
	/** From a string to its index. */
	GHashTable *strings;
	struct id_map mappings;
	struct id_map functions;
	struct id_map locations;
};

static void pending_flush(struct pprof *pprof, int mode)
{
	Bytef chunk[CHUNK_BYTES];

	pprof->gzip.next_in = (Bytef *)pprof->pending->str;
	pprof->gzip.avail_in = pprof->pending->len;
	do {
		pprof->gzip.next_out = chunk;
		pprof->gzip.avail_out = sizeof(chunk);
		deflate(&pprof->gzip, mode);
		fwrite(chunk, 1, sizeof(chunk) - pprof->gzip.avail_out, pprof->out);
	} while (!pprof->gzip.avail_out);
	g_string_truncate(pprof->pending, 0);
}

/* pprof prints its strings as they are, so they are made printable here. */
static uint32_t string_intern(struct pprof *pprof, const char *text)
{
	guint index = g_hash_table_size(pprof->strings);
	void *known;

	if (g_hash_table_lookup_extended(pprof->strings, text, NULL, &known))
		return GPOINTER_TO_UINT(known);

	g_autoptr(GString) printable = g_string_new(NULL);

	printable_append(printable, text);
	protobuf_move(pprof->pending, PROFILE_STRING, printable);
	g_hash_table_insert(pprof->strings, g_strdup(text), GUINT_TO_POINTER(index));
	return index;
}

/* Sets @id, which counts from 1. Returns whether @key is new. */
static bool id_assign(struct id_map *ids, uint64_t key, uint32_t *id)
{
	uint32_t fresh = ids->count + 1;

	*id = id_map_intern(ids, key, fresh);
	return *id == fresh;
}

static uint32_t mapping_intern(struct pprof *pprof, const char *module)
{
	uint32_t file = string_intern(pprof, module);
	uint32_t id;

	if (!id_assign(&pprof->mappings, file, &id))
		return id;

	g_autoptr(GString) mapping = g_string_new(NULL);

	protobuf_number(mapping, MAPPING_ID, id);
	protobuf_number(mapping, MAPPING_LIMIT, INT64_MAX);
	protobuf_number(mapping, MAPPING_FILE, file);
	/* These keep pprof from naming addresses itself, by a file that may have changed. */
	for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
		protobuf_number(mapping, field, 1);
	protobuf_move(pprof->pending, PROFILE_MAPPING, mapping);
	return id;
}

/* @symbol may be NULL. */
static void line_append(struct pprof *pprof, GString *location, const char *label,
			const struct frame *symbol)
{
	g_autoptr(GString) part = g_string_new(NULL);
	uint32_t name = string_intern(pprof, label);
	uint32_t file = string_intern(pprof, symbol && symbol->file ? symbol->file : "");
	uint32_t id;

	if (id_assign(&pprof->functions, id_pair(name, file), &id)) {
		protobuf_number(part, FUNCTION_ID, id);
		protobuf_number(part, FUNCTION_NAME, name);
		protobuf_number(part, FUNCTION_FILE, file);
		if (symbol && symbol->function)
			protobuf_number(part, FUNCTION_SYSTEM_NAME,
					string_intern(pprof, symbol->function));
		protobuf_move(pprof->pending, PROFILE_FUNCTION, part);
	}
	protobuf_number(part, LINE_FUNCTION, id);
	protobuf_number(part, LINE_NUMBER, symbol ? symbol->line : 0);
	protobuf_move(location, LOCATION_LINE, part);
}

/* The innermost location of @stack, with the calls that were inlined there. */
static uint32_t location_intern(struct pprof *pprof, uint32_t stack)
{
	struct frame_cursor cursor = frame_cursor_at(pprof->resolver, stack);
	const struct report_frame *frame = frame_cursor_next(&cursor);
	uint32_t id;

	if (!id_assign(&pprof->locations, frame->id, &id))
		return id;

	g_autoptr(GString) location = g_string_new(NULL);
	g_autoptr(GString) label = g_string_new(NULL);

	protobuf_number(location, LOCATION_ID, id);
	protobuf_number(location, LOCATION_MAPPING,
			mapping_intern(pprof, frame->symbol.module ?: "[unknown]"));
	protobuf_number(location, LOCATION_ADDRESS, frame->symbol.address);
	for (; frame; frame = frame->symbol.inlined ? frame_cursor_next(&cursor) : NULL) {
		frame_label_append(g_string_truncate(label, 0), frame);
		line_append(pprof, location, label->str, &frame->symbol);
	}
	protobuf_move(pprof->pending, PROFILE_LOCATION, location);
	return id;
}

static uint32_t root_intern(struct pprof *pprof, const char *label)
{
	g_autoptr(GString) location = g_string_new(NULL);
	uint32_t id;

	if (id_assign(&pprof->locations, id_pair(1, string_intern(pprof, label)), &id)) {
		protobuf_number(location, LOCATION_ID, id);
		line_append(pprof, location, label, NULL);
		protobuf_move(pprof->pending, PROFILE_LOCATION, location);
	}
	return id;
}

static void label_append(struct pprof *pprof, GString *sample, const char *key, const char *name,
			 int32_t number)
{
	g_autofree char *text = g_strdup_printf("%s/%d", name, number);
	g_autoptr(GString) label = g_string_new(NULL);

	protobuf_number(label, LABEL_KEY, string_intern(pprof, key));
	protobuf_number(label, LABEL_TEXT, string_intern(pprof, text));
	protobuf_move(sample, SAMPLE_LABEL, label);
}

static void sample_write(struct pprof *pprof, const struct site_table *heap, uint32_t cell)
{
	const struct trace_thread *thread = ledger_owner(heap->ledger, cell)->thread;
	struct figures figures = site_table_cell_figures(heap, cell);
	uint32_t stack = site_at(heap, heap->site_of_cell[cell])->stack;
	const char *root = stack_root_label(pprof->resolver, stack);
	g_autoptr(GString) sample = g_string_new(NULL);
	g_autoptr(GString) list = g_string_new(NULL);

	if (pprof->has_moment) {
		figures.unfreed_bytes = figures.live_bytes;
		figures.unfreed_blocks = figures.live_blocks;
	}
	for (; stack_has_frames(stack); stack = stack_table_parent(pprof->resolver->stacks, stack))
		protobuf_varint(list, location_intern(pprof, stack));
	if (root)
		protobuf_varint(list, root_intern(pprof, root));
	protobuf_move(sample, SAMPLE_LOCATIONS, list);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		protobuf_varint(list, measure_of(&figures, measure));
	protobuf_varint(list, figures.unfreed_blocks);
	if (pprof->has_census) {
		protobuf_varint(list, figures.leaked_bytes);
		protobuf_varint(list, figures.leaked_blocks);
	}
	protobuf_move(sample, SAMPLE_VALUES, list);
	label_append(pprof, sample, "process", thread->process->name, thread->process->pid);
	label_append(pprof, sample, "thread", thread->name, thread->tid);
	protobuf_move(pprof->pending, PROFILE_SAMPLE, sample);
}

static void type_write(struct pprof *pprof, const char *name, bool is_bytes)
{
	g_autoptr(GString) type = g_string_new(NULL);

	protobuf_number(type, TYPE_NAME, string_intern(pprof, name));
	protobuf_number(type, TYPE_UNIT, string_intern(pprof, is_bytes ? "bytes" : "count"));
	protobuf_move(pprof->pending, PROFILE_SAMPLE_TYPE, type);
}

static void text_field_write(struct pprof *pprof, unsigned field, const char *text)
{
	uint32_t index = string_intern(pprof, text);

	protobuf_number(pprof->pending, field, index);
}

static void header_write(struct pprof *pprof, const struct report *report, enum measure shown)
{
	const struct profile *profile = report->profile;

	string_intern(pprof, "");
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		type_write(pprof, type_names[measure], measure_is_bytes(measure));
	type_write(pprof, "inuse_objects", false);
	if (pprof->has_census) {
		type_write(pprof, type_names[MEASURE_LEAKED], true);
		type_write(pprof, "leaked_objects", false);
	}
	text_field_write(pprof, PROFILE_DEFAULT_TYPE, type_names[shown]);
	protobuf_number(pprof->pending, PROFILE_DURATION,
			(uint64_t)profile->end_ns - (uint64_t)profile->begin_ns);
	if (report->sample_bytes)
		text_field_write(pprof, PROFILE_COMMENT, "Sampled: all figures are estimates.");
	if (!report->complete)
		text_field_write(pprof, PROFILE_COMMENT, "Incomplete: operations may be missing.");

	/* pprof takes the first mapping for the program. */
	if (report->processes->len)
		mapping_intern(
			pprof,
			g_array_index(report->processes, struct report_process, 0).process->path);
}

static void pprof_write(const struct report *report, const struct format_options *options,
			FILE *out)
{
	const struct site_table *heap = report_heap(report);
	g_autoptr(GString) pending = g_string_new(NULL);
	g_autoptr(GHashTable) strings =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct pprof pprof = {
		.out = out,
		.pending = pending,
		.resolver = report->resolver,
		.has_moment = report_has_moment(report),
		.has_census = report->leaks.has_census,
		.strings = strings,
	};

	if (deflateInit2(&pprof.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		g_error("out of memory");
	header_write(&pprof, report,
		     options->has_measure ? options->measure
		     : pprof.has_moment   ? MEASURE_UNFREED
					  : MEASURE_BYTES);
	for (guint cell = 0; cell < heap->ledger->cells->len; cell++) {
		sample_write(&pprof, heap, cell);
		if (pending->len >= CHUNK_BYTES)
			pending_flush(&pprof, Z_NO_FLUSH);
	}
	pending_flush(&pprof, Z_FINISH);
	deflateEnd(&pprof.gzip);
	id_map_clear(&pprof.mappings);
	id_map_clear(&pprof.functions);
	id_map_clear(&pprof.locations);
}

const struct format format_pprof = {.name = "pprof", .write = pprof_write, .is_binary = true};
