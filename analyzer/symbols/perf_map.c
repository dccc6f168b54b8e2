#include "analyzer/symbols/perf_map.h"

#include <string.h>
#include <sys/stat.h>

#include "analyzer/symbols/bundle_layout.h"
#include "analyzer/symbols/range_map.h"

#define MAX_NAME_BYTES 4096
#define MAX_HEX_DIGITS 16

struct perf_map {
	/** Of GMappedFile: the pid's map from each trace that has one. */
	GPtrArray *files;
	/** Of const char *: each entry's name in its file, which a newline ends. */
	GPtrArray *names;
	/** Values index @names. */
	struct range_map code;
};

struct perf_maps {
	const GPtrArray *folders;
	GStringChunk *strings;
	/** By pid, struct perf_map. */
	GHashTable *by_pid;
	GRegex *notations;
	struct perf_map_gaps gaps;
};

static void perf_map_destroy(void *data)
{
	struct perf_map *map = data;

	g_ptr_array_unref(map->files);
	g_ptr_array_unref(map->names);
	range_map_deinit(&map->code);
	g_free(map);
}

struct perf_maps *perf_maps_create(const GPtrArray *folders, GStringChunk *strings)
{
	struct perf_maps *maps = g_new0(struct perf_maps, 1);

	maps->folders = folders;
	maps->strings = strings;
	maps->by_pid = g_hash_table_new_full(NULL, NULL, NULL, perf_map_destroy);
	return maps;
}

void perf_maps_destroy(struct perf_maps *maps)
{
	g_hash_table_unref(maps->by_pid);
	g_clear_pointer(&maps->notations, g_regex_unref);
	g_free(maps);
}

/* Takes a number and the space after it. A newline lies somewhere ahead. */
static bool number_take(const char **text, uint64_t *number)
{
	const char *first = *text + ((*text)[0] == '0' && (*text)[1] == 'x' ? 2 : 0);
	const char *at = first;

	for (*number = 0; g_ascii_isxdigit(*at) && at - first < MAX_HEX_DIGITS; at++)
		*number = *number << 4 | g_ascii_xdigit_value(*at);
	*text = at + 1;
	return at > first && *at == ' ';
}

/* A last line without its newline was cut short, and may hold part of a name. */
static void entries_add(struct perf_map *map, const char *text, size_t size)
{
	for (const char *end; size && (end = memchr(text, '\n', size));) {
		const char *at = text;
		uint64_t start, length;

		if (number_take(&at, &start) && number_take(&at, &length) && at < end &&
		    start + length > start) {
			range_map_add(&map->code, start, start + length, map->names->len);
			g_ptr_array_add(map->names, (void *)at);
		}
		size -= end + 1 - text;
		text = end + 1;
	}
}

static void file_add(struct perf_maps *maps, struct perf_map *map, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *refusal = NULL;
	GMappedFile *file;
	struct stat status;

	if (stat(path, &status))
		return;
	if (!S_ISREG(status.st_mode)) {
		refusal = g_strdup_printf("%s is not a regular file", path);
	} else if ((uint64_t)status.st_size > PERF_MAP_MAX_BYTES) {
		refusal = g_strdup_printf("%s is larger than %d MiB", path,
					  (int)(PERF_MAP_MAX_BYTES >> 20));
	} else if (!(file = g_mapped_file_new(path, FALSE, &error))) {
		refusal = g_strdup(error->message);
	} else {
		g_ptr_array_add(map->files, file);
		entries_add(map, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
	}
	if (refusal)
		maps->gaps.refusal = g_string_chunk_insert_const(maps->strings, refusal);
}

static struct perf_map *perf_map_get(struct perf_maps *maps, int32_t pid)
{
	struct perf_map *map = g_hash_table_lookup(maps->by_pid, GINT_TO_POINTER(pid));

	if (map)
		return map;

	g_autofree char *name = bundle_path_of_perf_map(pid);

	map = g_new0(struct perf_map, 1);
	map->files = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref);
	map->names = g_ptr_array_new();
	for (guint i = 0; i < maps->folders->len; i++) {
		g_autofree char *path = g_build_filename(maps->folders->pdata[i], name, NULL);

		file_add(maps, map, path);
	}
	g_hash_table_insert(maps->by_pid, GINT_TO_POINTER(pid), map);
	return map;
}

/*
 * Splits what V8 and CPython write into a function and a file. V8's mark of the compiler's tier is
 * left out, so that a function is one whichever tier ran it. Its line is where the function starts,
 * not that of the call.
 */
static struct frame entry_parse(struct perf_maps *maps, const char *name)
{
	g_autofree char *text =
		g_strndup(name, MIN((const char *)rawmemchr(name, '\n') - name, MAX_NAME_BYTES));
	g_autoptr(GMatchInfo) match = NULL;

	if (!maps->notations)
		maps->notations = g_regex_new(
			"^(?|(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):[~^+*]?'?"
			"((?:[gs]et )?\\S*) (?:file://)?(.*?)(?::\\d+){0,2}|py::([^:]*):(.*))$",
			G_REGEX_RAW, 0, NULL);
	if (!g_regex_match(maps->notations, text, 0, &match))
		return (struct frame){.function = g_string_chunk_insert_const(maps->strings, text)};

	g_autofree char *function = g_match_info_fetch(match, 1);
	g_autofree char *file = g_match_info_fetch(match, 2);

	return (struct frame){
		.function = g_string_chunk_insert_const(maps->strings,
							*function ? function : "(anonymous)"),
		.file = *file ? g_string_chunk_insert_const(maps->strings, file) : NULL,
	};
}

void perf_maps_resolve(struct perf_maps *maps, const struct location *location, struct frame *frame)
{
	struct perf_map *map = perf_map_get(maps, location->pid);
	uint64_t address = location->address - !location->is_instruction;
	struct frame found = {0};

	for (const struct range_entry *range = NULL;
	     (range = range_map_next_around(&map->code, address, range));) {
		struct frame entry = entry_parse(maps, map->names->pdata[range->value]);

		if (found.function &&
		    (found.function != entry.function || found.file != entry.file)) {
			maps->gaps.reused_addresses++;
			return;
		}
		found = entry;
	}
	if (!found.function || !*found.function)
		return;
	frame->function = found.function;
	frame->file = found.file;
	frame->module = g_string_chunk_insert_const(maps->strings, GENERATED_MODULE);
	frame->is_generated = true;
}

const struct perf_map_gaps *perf_maps_gaps(const struct perf_maps *maps)
{
	return &maps->gaps;
}
