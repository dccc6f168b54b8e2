#include "analyzer/symbols/kallsyms.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/symbols/compression.h"

#define CORE_MODULE "[kernel]"
/* The first line of a saved file, and the type of the lines that only end a function. */
#define SAVED_PREFIX "0000000000000000 ? ustack_kallsyms_v"
#define SAVED_HEADER SAVED_PREFIX "1\n"
#define TYPE_END '?'
#define PAGE_BYTES 4096
#define MAX_FUNCTION_BYTES (256 * 1024)

bool kernel_symbol_is_in_module(const struct kernel_symbol *symbol)
{
	return strcmp(symbol->module, CORE_MODULE) != 0;
}

/* The linker marks the bounds of sections with symbols that look like functions. */
static bool is_function(const struct kernel_symbol *symbol)
{
	static const char *const marks[] = {"_text", "_stext", "_etext", "_sinittext",
					    "_einittext"};
	static const char *const endings[] = {"_text_start", "_text_end", "_thunk_start",
					      "_thunk_end"};

	if (!strchr("tTwW", symbol->type))
		return false;
	if (symbol->name[0] != '_')
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
		if (!strcmp(symbol->name, marks[i]))
			return false;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
		if (g_str_has_suffix(symbol->name, endings[i]))
			return false;
	}
	return !g_str_has_prefix(symbol->name, "__pfx_");
}

/* Cuts "ADDRESS TYPE NAME [MODULE]" into strings in place. */
static bool line_parse(char *line, struct kernel_symbol *symbol)
{
	char *rest;

	symbol->address = g_ascii_strtoull(line, &rest, 16);
	if (rest == line || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return false;
	symbol->type = rest[1];
	symbol->name = strtok_r(rest + 3, " \t\r", &rest);
	if (!symbol->name)
		return false;
	symbol->module = strtok_r(NULL, " \t\r", &rest);
	if (!symbol->module || symbol->module[0] != '[')
		symbol->module = CORE_MODULE;
	return true;
}

static int symbol_compare(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static uint64_t function_size(const struct kernel_symbol *symbol, const struct kernel_symbol *next)
{
	uint64_t gap = (next ? next->address : UINT64_MAX) - symbol->address;
	bool is_generated =
		!strcmp(symbol->module, "[bpf]") || g_str_has_prefix(symbol->module, "[__builtin");

	if (next && next->type == TYPE_END)
		return gap;
	if (next && !is_generated && !strcmp(symbol->module, next->module))
		return MIN(gap, MAX_FUNCTION_BYTES);
	/* Nothing tells where a module's last function ends, except that its page is its own. */
	return MIN(gap, PAGE_BYTES - symbol->address % PAGE_BYTES);
}

/* Keeps the first function of each address, as the kernel does, and gives each its end. */
static void symbols_settle(GArray *array)
{
	struct kernel_symbol *symbols = (struct kernel_symbol *)(void *)array->data;
	guint count = 0;

	g_array_sort(array, symbol_compare);
	for (guint i = 0; i < array->len; i++) {
		if (!count || symbols[count - 1].address != symbols[i].address)
			symbols[count++] = symbols[i];
		else if (!is_function(&symbols[count - 1]))
			symbols[count - 1] = symbols[i];
	}
	for (guint i = 0; i < count; i++) {
		symbols[i].end = symbols[i].address;
		if (symbols[i].address && is_function(&symbols[i]))
			symbols[i].end +=
				function_size(&symbols[i], i + 1 < count ? &symbols[i + 1] : NULL);
	}
	g_array_set_size(array, count);
}

static const char *kallsyms_parse(struct kallsyms *kallsyms)
{
	char *text = (char *)g_bytes_get_data(kallsyms->text, NULL), *rest;
	struct kernel_symbol symbol = {0};

	if (!text)
		return "it is empty";
	kallsyms->is_saved = g_str_has_prefix(text, SAVED_HEADER);
	if (!kallsyms->is_saved && g_str_has_prefix(text, SAVED_PREFIX))
		return "a newer version of ustack wrote it";
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		if (line_parse(line, &symbol))
			g_array_append_val(kallsyms->symbols, symbol);
	}
	if (!kallsyms->symbols->len)
		return "it has no line like those of /proc/kallsyms";
	symbols_settle(kallsyms->symbols);
	kallsyms->is_zeroed =
		!kallsyms->is_saved &&
		!g_array_index(kallsyms->symbols, struct kernel_symbol, kallsyms->symbols->len - 1)
			 .address;
	return NULL;
}

char *kallsyms_path_in(const char *folder)
{
	static const char *const names[] = {KALLSYMS_FILE_NAME, KALLSYMS_FILE_NAME ".xz",
					    KALLSYMS_FILE_NAME ".gz"};

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *path = g_build_filename(folder, names[i], NULL);

		if (g_file_test(path, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&path);
	}
	return NULL;
}

struct kallsyms *kallsyms_load(const char *path, GError **error)
{
	bool is_special =
		g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
	const char *fault = "it is not a regular file";
	g_autofree char *content = NULL;
	size_t size = 0;

	if (!is_special && !g_file_get_contents(path, &content, &size, error))
		return NULL;

	struct kallsyms *kallsyms = g_new0(struct kallsyms, 1);

	kallsyms->symbols = g_array_new(false, false, sizeof(struct kernel_symbol));
	if (!is_special) {
		kallsyms->text = compression_unpack_file((const uint8_t *)content, size);
		fault = kallsyms->text ? kallsyms_parse(kallsyms) : "it is damaged or too large";
	}
	if (!fault)
		return kallsyms;
	g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
		    "cannot read kernel symbols from %s: %s", path, fault);
	kallsyms_destroy(kallsyms);
	return NULL;
}

void kallsyms_destroy(struct kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	g_array_unref(kallsyms->symbols);
	g_bytes_unref(kallsyms->text);
	g_free(kallsyms);
}

static int symbol_locate(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct kernel_symbol *symbol = element;

	return address < symbol->address ? -1 : address >= symbol->end;
}

const struct kernel_symbol *kallsyms_find(const struct kallsyms *kallsyms, uint64_t address)
{
	return bsearch(&address, kallsyms->symbols->data, kallsyms->symbols->len,
		       sizeof(struct kernel_symbol), symbol_locate);
}

bool kallsyms_save(const struct kallsyms *kallsyms, const uint64_t *addresses, size_t count,
		   const char *path, GError **error)
{
	g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) text = g_string_new(SAVED_HEADER);

	if (kallsyms->is_zeroed) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_PERM,
			    "the kernel hides its symbols' addresses: run as root, with the sysctl "
			    "kernel.kptr_restrict below 2");
		return false;
	}
	for (size_t i = 0; i < count; i++) {
		g_hash_table_add(needed, (void *)kallsyms_find(kallsyms, addresses[i]));
		g_hash_table_add(needed, (void *)kallsyms_find(kallsyms, addresses[i] - 1));
	}
	for (guint i = 0; i < kallsyms->symbols->len; i++) {
		const struct kernel_symbol *symbol =
			&g_array_index(kallsyms->symbols, struct kernel_symbol, i);
		bool is_in_module = kernel_symbol_is_in_module(symbol);

		if (!g_hash_table_contains(needed, symbol))
			continue;
		g_string_append_printf(text, "%016" PRIx64 " %c %s%s%s\n", symbol->address,
				       symbol->type, symbol->name, is_in_module ? "\t" : "",
				       is_in_module ? symbol->module : "");
		if (!g_hash_table_contains(needed, symbol + 1) || symbol[1].address != symbol->end)
			g_string_append_printf(text, "%016" PRIx64 " %c end\n", symbol->end,
					       TYPE_END);
	}
	return g_file_set_contents(path, text->str, text->len, error);
}
