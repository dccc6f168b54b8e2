#include "analyzer/record/watch_list.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "analyzer/base/quantity.h"
#include "analyzer/record/record_error.h"
#include "analyzer/symbols/function_search.h"

#define ALLOCATOR_NAME(type, name, ...) #name,

/* Returns the last colon that is no part of a C++ name, or NULL. */
static char *separator_find(char *text)
{
	char *found = NULL;

	for (char *at = text; (at = strchr(at, ':'));) {
		size_t run = strspn(at, ":");

		if (run % 2 && (at - text < 4 || strncmp(at - 4, "[abi", 4) != 0))
			found = at;
		at += run;
	}
	return found;
}

static bool threshold_take(char *text, struct watch *watch, GError **error)
{
	char *colon = separator_find(text);

	if (!colon)
		return record_fail(error, RECORD_ERROR_FAILED,
				   "'%s' lacks a duration; write FUNC:DURATION, as in write:4ms",
				   text);
	*colon = '\0';
	return quantity_parse_duration(colon + 1, &watch->threshold_ns, error);
}

static bool watched_parse(struct watched *watched, const char *argument, GError **error)
{
	static const char *const allocators[] = {CALLS_ALLOCATORS(ALLOCATOR_NAME) "free", NULL};
	static const char *const disguised[] = {"sigaction", "signal", "mremap", NULL};
	struct watch *watch = &watched->watch;
	g_autofree char *text = g_strdup(argument);

	if (watch->kind == WATCH_SLOW && !threshold_take(text, watch, error))
		return false;

	char *colon = separator_find(text);
	const char *name = colon ? colon + 1 : text;

	if (!*name || colon == text)
		return record_fail(error, RECORD_ERROR_FAILED, "'%s' is not [FILE:]FUNC", text);
	if (g_strlcpy(watch->name, name, sizeof(watch->name)) >= sizeof(watch->name))
		return record_fail(error, RECORD_ERROR_FAILED, "a name has at most %zu bytes",
				   sizeof(watch->name) - 1);
	if (!colon && g_strv_contains(disguised, name))
		return record_fail(error, RECORD_ERROR_FAILED,
				   "libc's %s cannot be watched: the program's calls of it look "
				   "like the tracer's own",
				   name);
	if (colon)
		watched->file = g_strndup(text, colon - text);
	else if (watch->kind == WATCH_SLOW && g_strv_contains(allocators, name))
		watch->kind = WATCH_SLOW_ALLOCATOR;
	return true;
}

static void search_destroy(void *search)
{
	if (search)
		function_search_destroy(search);
}

/* Two watches of one function would count each call twice. */
static bool watched_absorb(struct watched *known, const struct watched *fresh)
{
	if ((known->watch.kind >= WATCH_SLOW) != (fresh->watch.kind >= WATCH_SLOW) ||
	    strcmp(known->watch.name, fresh->watch.name) != 0 ||
	    g_strcmp0(known->file, fresh->file))
		return false;
	known->watch.kind = MAX(known->watch.kind, fresh->watch.kind);
	known->watch.threshold_ns = MIN(known->watch.threshold_ns, fresh->watch.threshold_ns);
	return true;
}

bool watch_list_add(struct watch_list *list, enum watch_kind kind, const char *argument,
		    GError **error)
{
	static const char *const options[] = {"--probe", "--probe-return", "--slow"};
	struct watched fresh = {.watch.kind = kind, .option = options[kind]};

	if (list->count == CALLS_MAX_WATCHES)
		return record_fail(error, RECORD_ERROR_FAILED,
				   "too many functions to watch: the processor has %d breakpoints",
				   CALLS_MAX_SLOTS);
	if (!watched_parse(&fresh, argument, error)) {
		g_prefix_error(error, "%s: ", fresh.option);
		return false;
	}
	for (guint i = 0; i < list->count; i++) {
		if (watched_absorb(&list->items[i], &fresh)) {
			g_free(fresh.file);
			return true;
		}
	}
	fresh.searches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, search_destroy);
	list->items[list->count++] = fresh;
	return true;
}

void watch_list_deinit(struct watch_list *list)
{
	for (guint i = 0; i < list->count; i++) {
		g_free(list->items[i].file);
		g_free(list->items[i].refusal);
		g_hash_table_unref(list->items[i].searches);
	}
}

static uint64_t inode_of(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_ino : 0;
}

static bool file_fits(const struct watched *watched, const struct loaded_file *file)
{
	const char *slash = strrchr(file->path, '/');
	const char *base = slash ? slash + 1 : file->path;
	size_t length = watched->file ? strlen(watched->file) : 0;

	if (!watched->file || inode_of(watched->file) == file->inode)
		return true;
	/* "libc" and "libc.so" both name libc.so.6. */
	return !strncmp(base, watched->file, length) && (!base[length] || base[length] == '.');
}

static void refusal_note(struct watched *watched, int rank, const char *message)
{
	if (rank <= watched->refusal_rank)
		return;
	g_free(watched->refusal);
	watched->refusal = g_strdup(message);
	watched->refusal_rank = rank;
}

/* Returns NULL if the file cannot be read, or is not the one that the process has. */
static const struct function_search *file_search(struct watched *watched,
						 const struct loaded_file *file)
{
	g_autoptr(GError) error = NULL;
	struct function_search *search = NULL;
	struct stat status;

	if (stat(file->path, &status) != 0 || status.st_ino != file->inode) {
		g_autofree char *message = g_strdup_printf(
			"%s is not the file that the program sees under that name", file->path);

		refusal_note(watched, 1, message);
		return NULL;
	}

	g_autofree char *key =
		g_strdup_printf("%ju %" PRIu64 " %jd.%ld", (uintmax_t)status.st_dev, file->inode,
				(intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);

	if (g_hash_table_lookup_extended(watched->searches, key, NULL, (void **)&search))
		return search;
	search = function_search_run(&(struct symbolizer_options){0}, file->path,
				     watched->watch.name, &error);
	g_hash_table_insert(watched->searches, g_steal_pointer(&key), search);
	if (!search)
		refusal_note(watched, 1, error->message);
	else if (search->outcome == FUNCTION_UNKNOWN)
		refusal_note(watched, search->candidates->len ? 2 : 1, search->message);
	else if (search->outcome != FUNCTION_FOUND)
		refusal_note(watched, search->lacks_scopes ? 3 : 4, search->message);
	return search;
}

static bool watched_check(struct watched *watched, const char *executable, unsigned *entry_count,
			  GError **error)
{
	bool has_path = watched->file && (strchr(watched->file, '/') || inode_of(watched->file));
	struct loaded_file file = {.path = has_path ? watched->file : (char *)executable};

	file.inode = inode_of(file.path);
	if (has_path && !file.inode)
		return record_fail(error, RECORD_ERROR_FAILED, "there is no file %s", file.path);
	*entry_count = 1;
	if (!file_fits(watched, &file))
		return true;

	const struct function_search *search = file_search(watched, &file);
	bool is_close = search && (watched->file || !search->lacks_scopes);

	if (is_close && search->outcome == FUNCTION_FOUND) {
		*entry_count = search->entries->len;
		return true;
	}
	if (watched->file || (is_close && search->outcome == FUNCTION_AMBIGUOUS))
		return record_fail(error, RECORD_ERROR_FAILED, "%s", watched->refusal);
	/* A script is no ELF file, and that is no reason for its interpreter to lack a function. */
	if (!search) {
		g_clear_pointer(&watched->refusal, g_free);
		watched->refusal_rank = 0;
	}
	return true;
}

/* Whether an earlier watch is on the same function, and so shares its breakpoints. */
static bool is_repeated(const struct watch_list *list, const struct watched *watched)
{
	for (const struct watched *other = list->items; other < watched; other++)
		if (other->watch.kind != WATCH_SLOW_ALLOCATOR &&
		    !strcmp(other->watch.name, watched->watch.name) &&
		    !g_strcmp0(other->file, watched->file))
			return true;
	return false;
}

bool watch_list_check(struct watch_list *list, const char *executable, unsigned *entry_count,
		      GError **error)
{
	*entry_count = 0;
	for (struct watched *watched = list->items; watched < list->items + list->count;
	     watched++) {
		unsigned count = 0;

		watched->was_found = watched->watch.kind == WATCH_SLOW_ALLOCATOR;
		if (!watched->was_found && !watched_check(watched, executable, &count, error)) {
			g_prefix_error(error, "%s: ", watched->option);
			return false;
		}
		*entry_count += is_repeated(list, watched) ? 0 : count;
	}
	return true;
}

static void search_review(const struct watched *watched, const struct function_search *search,
			  const char *path, watch_warner warn, void *data)
{
	bool has_clone = false;

	for (guint i = 0; i < search->entries->len; i++)
		has_clone |= g_array_index(search->entries, struct function_entry, i).is_clone;
	if (search->inlined_calls) {
		g_autofree char *message =
			g_strdup_printf("%s is also inlined in %u place%s of %s, whose calls "
					"cannot be seen; mark it "
					"noinline",
					search->function, search->inlined_calls,
					search->inlined_calls > 1 ? "s" : "", path);

		warn("probe-inlined", message, data);
	}
	if (has_clone && watched->watch.kind != WATCH_SLOW) {
		g_autofree char *message = g_strdup_printf(
			"the compiler made a variant of %s in %s, whose registers may not hold the "
			"declared arguments or result; mark it noipa",
			search->function, path);

		warn("probe-cloned", message, data);
	}
}

/* `write` means libc's: not std::ostream's as well, and not the loader's private copy. */
static bool fit_is_close(const struct watched *watched, const struct loaded_file *file,
			 const struct function_search *search)
{
	return search && search->outcome != FUNCTION_UNKNOWN && !search->lacks_scopes &&
	       (watched->file || !strstr(file->path, "/ld-linux"));
}

static void entries_add(struct calls_entries *entries, const struct loaded_file *file,
			const struct function_search *search, guint index)
{
	/* One more than there are breakpoints is enough for the process to complain. */
	guint count = MIN(search->entries->len, CALLS_MAX_SLOTS + 1);

	for (guint i = 0; i < count && entries->count < CALLS_MAX_ENTRIES; i++)
		entries->entries[entries->count++] = (struct calls_entry){
			file->handle,
			g_array_index(search->entries, struct function_entry, i).address,
			index,
			g_array_index(search->entries, struct function_entry, i).is_loop_head,
		};
}

static void watched_find(struct watch_list *list, guint index, const GArray *files,
			 struct calls_entries *entries, watch_warner warn, void *data)
{
	struct watched *watched = &list->items[index];
	g_autoptr(GPtrArray) results = g_ptr_array_new();

	g_ptr_array_set_size(results, files->len);

	const struct function_search **searches = (const struct function_search **)results->pdata;

	for (guint i = 0; i < files->len; i++) {
		const struct loaded_file *file = &g_array_index(files, struct loaded_file, i);

		if (!file_fits(watched, file))
			continue;
		watched->was_file_loaded = true;
		searches[i] = file_search(watched, file);
		if (!fit_is_close(watched, file, searches[i]))
			continue;
		watched->has_close_fit |= searches[i]->outcome != FUNCTION_INLINED;
		if (searches[i]->outcome != FUNCTION_FOUND && !watched->gap)
			watched->gap = searches[i]->message;
	}
	for (guint i = 0; i < files->len; i++) {
		const struct loaded_file *file = &g_array_index(files, struct loaded_file, i);
		const struct function_search *search = searches[i];

		if (!search || search->outcome != FUNCTION_FOUND ||
		    (watched->has_close_fit && !fit_is_close(watched, file, search)))
			continue;
		watched->was_found = true;
		search_review(watched, search, file->path, warn, data);
		entries_add(entries, file, search, index);
	}
	if (watched->was_found && watched->gap)
		warn("calls-missed", watched->gap, data);
}

void watch_list_find(struct watch_list *list, const GArray *files, struct calls_entries *entries,
		     watch_warner warn, void *data)
{
	*entries = (struct calls_entries){0};
	for (guint i = 0; i < list->count; i++)
		if (list->items[i].watch.kind != WATCH_SLOW_ALLOCATOR)
			watched_find(list, i, files, entries, warn, data);
}

char *watched_explain_absence(const struct watched *watched)
{
	if (watched->file && !watched->was_file_loaded)
		return g_strdup_printf("no traced process has loaded %s", watched->file);
	if (!watched->was_file_loaded)
		return g_strdup("no traced process has asked for it");
	if (watched->gap)
		return g_strdup(watched->gap);
	if (watched->file || watched->refusal_rank > 2)
		return g_strdup(watched->refusal);
	return g_strdup_printf("no loaded file has it\n%s", watched->refusal);
}
