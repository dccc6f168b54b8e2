#include "analyzer/symbols/function_search.h"

#include <string.h>

#include "analyzer/base/string_list.h"
#include "analyzer/symbols/ifunc_choice.h"
#include "analyzer/symbols/machine_code.h"
#include "analyzer/symbols/module_image.h"
#include "analyzer/symbols/symbol_name.h"
#include "analyzer/symbols/typed_name.h"

#define MAX_CANDIDATES_SHOWN 12

struct match {
	const struct symbol *symbol;
	const char *function;
	enum symbol_role role;
};

struct query {
	const char *name;
	const struct typed_name *typed;
	struct module_image *image;
	struct function_search *result;
	/** Of struct match: those of @best_fit. */
	GArray *matches;
	enum fit best_fit;
	/** By interned name, one more than its fit. */
	GHashTable *inlined_fits;
	/** FUNCTION_INDIRECT: what to do about it. */
	const char *advice;
};

static const char *symbol_function(const struct query *query, const struct symbol *symbol)
{
	g_autofree char *name = symbol_name_demangle(symbol->name);

	return g_string_chunk_insert_const(query->image->strings, name);
}

static void matches_collect(struct query *query)
{
	size_t count;
	const struct symbol *symbols = symbol_table_all(query->image->symbols, &count);

	for (size_t i = 0; i < count; i++) {
		struct match match = {&symbols[i], symbol_function(query, &symbols[i]),
				      SYMBOL_WHOLE};
		enum fit fit = !strcmp(symbols[i].name, query->name)
				       ? FIT_EXACT
				       : typed_name_fit(query->typed, match.function);

		symbol_name_stem(symbols[i].name, &match.role);
		if (fit == FIT_NONE || fit < query->best_fit || match.role >= SYMBOL_COLD)
			continue;
		if (fit > query->best_fit)
			g_array_set_size(query->matches, 0);
		query->best_fit = fit;
		g_array_append_val(query->matches, match);
	}
}

static void candidate_add(struct query *query, const char *function)
{
	g_ptr_array_add(query->result->candidates, g_strdup(function));
}

static void candidates_settle(GPtrArray *candidates)
{
	string_list_sort(candidates);
	for (guint i = candidates->len; i-- > 1;) {
		if (!strcmp(candidates->pdata[i], candidates->pdata[i - 1]))
			g_ptr_array_remove_index(candidates, i);
	}
}

static int entry_compare(const void *left, const void *right)
{
	const struct function_entry *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static void entries_collect(struct query *query, bool of_tails)
{
	GArray *entries = query->result->entries;

	for (guint i = 0; i < query->matches->len; i++) {
		const struct match *match = &g_array_index(query->matches, struct match, i);
		struct function_entry entry = {.address = match->symbol->address,
					       .is_clone = match->role != SYMBOL_WHOLE};

		if ((match->role == SYMBOL_TAIL) != of_tails ||
		    g_array_binary_search(entries, &entry, entry_compare, NULL))
			continue;
		g_array_append_val(entries, entry);
		g_array_sort(entries, entry_compare);
	}
}

/* This sorts the symbols, after which the matches point to others. */
static void loop_heads_mark(struct query *query)
{
	GArray *entries = query->result->entries;

	for (guint i = 0; i < entries->len; i++) {
		struct function_entry *entry = &g_array_index(entries, struct function_entry, i);

		entry->is_loop_head = machine_code_loops_to_entry(
			query->image->binary, query->image->symbols, entry->address);
	}
}

static bool inlined_call_count(const char *function, const char *host, void *data)
{
	struct query *query = data;
	struct function_search *result = query->result;
	int fit = GPOINTER_TO_INT(g_hash_table_lookup(query->inlined_fits, function)) - 1;

	if (fit < 0) {
		fit = typed_name_fit(query->typed, function);
		g_hash_table_insert(query->inlined_fits, (void *)function,
				    GINT_TO_POINTER(fit + 1));
	}
	/* GCC describes the tail of a split function as inlined into the function itself. */
	if (fit == FIT_NONE || fit < (int)query->best_fit || host == function)
		return true;
	result->inlined_calls++;
	if (!result->function && host)
		candidate_add(query, host);
	return true;
}

static void similar_collect(struct query *query)
{
	size_t count;
	const struct symbol *symbols = symbol_table_all(query->image->symbols, &count);

	for (size_t i = 0; i < count; i++) {
		const char *function = symbol_function(query, &symbols[i]);

		if (!symbols[i].is_indirect && typed_name_resembles(query->typed, function))
			candidate_add(query, function);
	}
}

/* Of aliases, such as memcpy's and memmove's, takes one that is named after @indirect. */
static void implementation_add(struct query *query, const struct symbol *indirect, uint64_t address)
{
	size_t count;
	const struct symbol *symbols = symbol_table_all(query->image->symbols, &count);
	const struct symbol *best = NULL;

	for (size_t i = 0; i < count; i++)
		if (symbols[i].address == address && !symbols[i].is_indirect &&
		    (!best || !strstr(best->name, query->name)))
			best = &symbols[i];
	if (!best)
		return;

	const char *function = symbol_function(query, best);

	/* Those of target_clones differ only in their suffixes. */
	candidate_add(query, function == symbol_function(query, indirect) ? best->name : function);
}

static void implementations_collect(struct query *query, const struct symbol *indirect)
{
	uint64_t address;

	switch (ifunc_choice_find(query->image->module->path, indirect, &address)) {
	case IFUNC_IN_FILE:
		implementation_add(query, indirect, address);
		query->advice = query->result->candidates->len
					? "pick the one that this machine uses"
					: "install the file's debug symbols to see the one that "
					  "this machine uses";
		return;
	case IFUNC_ELSEWHERE:
		query->advice = "this machine uses one outside the file, such as the kernel's "
				"vDSO; pick a caller";
		return;
	case IFUNC_UNKNOWN:
		break;
	}

	g_autoptr(GArray) constants = machine_code_constants(query->image->binary, indirect);

	for (guint i = 0; i < constants->len; i++)
		implementation_add(query, indirect, g_array_index(constants, uint64_t, i));
	query->advice = query->result->candidates->len
				? "pick among those that it refers to"
				: "no symbol tells which; pick an implementation or a caller";
}

static enum function_search_outcome query_run(struct query *query)
{
	struct function_search *result = query->result;
	const struct symbol *indirect = NULL;

	matches_collect(query);
	for (guint i = 0; i < query->matches->len; i++) {
		const struct match *match = &g_array_index(query->matches, struct match, i);

		candidate_add(query, match->function);
		if (match->symbol->is_indirect && (!indirect || match->symbol->is_exported))
			indirect = match->symbol;
	}
	candidates_settle(result->candidates);
	if (result->candidates->len > 1)
		return FUNCTION_AMBIGUOUS;
	if (indirect) {
		g_ptr_array_set_size(result->candidates, 0);
		implementations_collect(query, indirect);
		return FUNCTION_INDIRECT;
	}
	if (result->candidates->len) {
		result->function = g_ptr_array_steal_index(result->candidates, 0);
		entries_collect(query, false);
		if (!result->entries->len)
			entries_collect(query, true);
		loop_heads_mark(query);
	}
	if (query->image->dwarf)
		dwarf_index_visit_inlined(query->image->dwarf, inlined_call_count, query);
	if (result->function)
		return FUNCTION_FOUND;
	if (result->inlined_calls)
		return FUNCTION_INLINED;
	similar_collect(query);
	return FUNCTION_UNKNOWN;
}

static char *message_make(const struct query *query)
{
	static const char *const wordings[][2] = {
		[FUNCTION_UNKNOWN] = {"is not a function of", "similar names"},
		[FUNCTION_AMBIGUOUS] = {"fits several functions of", "pick one"},
		[FUNCTION_INLINED] = {"was inlined at every call in",
				      "mark it noinline, or pick a function that holds its code"},
		[FUNCTION_INDIRECT] = {"only picks an implementation at load time (IFUNC) in"},
	};
	const struct function_search *result = query->result;
	const struct module_image *image = query->image;
	GString *out = g_string_new(NULL);

	g_string_printf(out, "'%s' %s %s", query->name, wordings[result->outcome][0],
			image->module->path);
	if (result->outcome == FUNCTION_UNKNOWN && !image->dwarf)
		g_string_append(out,
				image->debug_file || elf_file_section(image->binary, ".symtab")
					? ", or it was inlined: the file has no debug data to tell"
					: ", or it is static: the file is stripped, and its debug "
					  "file was not found");
	if (query->advice)
		g_string_append_printf(out, "\n%s%s", query->advice,
				       result->candidates->len ? ":" : "");
	else if (result->candidates->len)
		g_string_append_printf(out, "\n%s:", wordings[result->outcome][1]);
	for (guint i = 0; i < MIN(result->candidates->len, MAX_CANDIDATES_SHOWN); i++)
		g_string_append_printf(out, "\n  %s", (const char *)result->candidates->pdata[i]);
	if (result->candidates->len > MAX_CANDIDATES_SHOWN)
		g_string_append_printf(out, "\n  and %u more",
				       result->candidates->len - MAX_CANDIDATES_SHOWN);
	return g_string_free(out, false);
}

static struct function_search *image_search(struct module_image *image, const char *name)
{
	struct function_search *result = g_new0(struct function_search, 1);
	g_auto(TypedName) typed = typed_name_make(name);
	g_autoptr(GArray) matches = g_array_new(false, false, sizeof(struct match));
	g_autoptr(GHashTable) inlined_fits = g_hash_table_new(NULL, NULL);
	struct query query = {name, &typed, image, result, matches, FIT_NONE, inlined_fits, NULL};

	result->entries = g_array_new(false, false, sizeof(struct function_entry));
	result->candidates = g_ptr_array_new_with_free_func(g_free);
	result->build_id = g_strdup(image->binary->build_id);
	result->outcome = query_run(&query);
	result->lacks_scopes = query.best_fit == FIT_WITHOUT_SCOPES;
	candidates_settle(result->candidates);
	if (result->outcome != FUNCTION_FOUND)
		result->message = message_make(&query);
	return result;
}

struct function_search *function_search_run(const struct symbolizer_options *options,
					    const char *path, const char *name, GError **error)
{
	struct file_search *files = file_search_create(options, error);

	if (!files)
		return NULL;

	const struct module module = {.kind = MODULE_FILE, .path = path};
	GStringChunk *strings = g_string_chunk_new(4096);
	struct module_image *image = module_image_create(&module, files, strings);
	struct function_search *result = image->binary ? image_search(image, name) : NULL;

	if (!result)
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot read %s: %s", path,
			    image->log.binary_cause);
	module_image_destroy(image);
	g_string_chunk_free(strings);
	file_search_destroy(files);
	return result;
}

void function_search_destroy(struct function_search *search)
{
	g_array_unref(search->entries);
	g_ptr_array_unref(search->candidates);
	g_free(search->function);
	g_free(search->message);
	g_free(search->build_id);
	g_free(search);
}
