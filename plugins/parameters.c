#include "plugins/parameters.h"

#include <limits.h>
#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/ctf/recording.h"

struct reading {
	const struct parameter *tables[2];
	GError *error;
};

static bool strings_read(const bt_value *value, char ***strings)
{
	bool is_array = bt_value_is_array(value);
	uint64_t count = is_array ? bt_value_array_get_length(value) : 1;

	*strings = g_new0(char *, count + 1);
	for (uint64_t i = 0; i < count; i++) {
		const bt_value *element =
			is_array ? bt_value_array_borrow_element_by_index_const(value, i) : value;

		if (!bt_value_is_string(element))
			return false;
		(*strings)[i] = g_strdup(bt_value_string_get(element));
	}
	return true;
}

static bool count_read(const bt_value *value, unsigned *count)
{
	uint64_t number = UINT64_MAX;

	if (bt_value_is_unsigned_integer(value))
		number = bt_value_integer_unsigned_get(value);
	else if (bt_value_is_signed_integer(value))
		number = bt_value_integer_signed_get(value);
	*count = number;
	return number <= UINT_MAX;
}

/* Returns NULL, or what @value should have been. */
static const char *value_read(const struct parameter *parameter, const bt_value *value)
{
	switch (parameter->type) {
	case PARAMETER_STRING:
		if (!bt_value_is_string(value))
			return "a string";
		*(char **)parameter->value = g_strdup(bt_value_string_get(value));
		return NULL;
	case PARAMETER_STRINGS:
		return strings_read(value, parameter->value) ? NULL
							     : "a string or an array of strings";
	case PARAMETER_BOOL:
		if (!bt_value_is_bool(value))
			return "yes or no";
		*(bool *)parameter->value = bt_value_bool_get(value);
		return NULL;
	default:
		return count_read(value, parameter->value) ? NULL : "a whole number, 0 or more";
	}
}

static bt_value_map_foreach_entry_const_func_status entry_read(const char *name,
							       const bt_value *value, void *data)
{
	struct reading *reading = data;
	g_autoptr(GString) known = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(reading->tables); i++) {
		for (const struct parameter *parameter = reading->tables[i]; parameter->name;
		     parameter++) {
			g_string_append_printf(known, "%s%s", known->len ? ", " : "",
					       parameter->name);
			if (strcmp(parameter->name, name) != 0)
				continue;

			const char *expected = value_read(parameter, value);

			if (!expected)
				return BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_OK;
			g_set_error(&reading->error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
				    "the parameter `%s` takes %s", name, expected);
			return BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_INTERRUPT;
		}
	}
	g_set_error(&reading->error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION,
		    "unknown parameter `%s`; the parameters are %s", name, known->str);
	return BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_INTERRUPT;
}

bool parameters_read(const bt_value *given, const struct parameter *table,
		     struct symbol_parameters *symbols, GError **error)
{
	const struct parameter symbol_table[] = {
		{"debug-dir", PARAMETER_STRINGS, &symbols->debug_dirs},
		{"sysroot", PARAMETER_STRING, &symbols->sysroot},
		{"kallsyms", PARAMETER_STRING, &symbols->kallsyms},
		{"debuginfod", PARAMETER_BOOL, &symbols->debuginfod},
		{"debuginfod-timeout", PARAMETER_COUNT, &symbols->debuginfod_timeout_s},
		{0},
	};
	struct reading reading = {.tables = {symbol_table, table}};

	if (bt_value_map_foreach_entry_const(given, entry_read, &reading)) {
		g_propagate_error(error, reading.error);
		return false;
	}

	g_autoptr(Symbolizer) trial = symbol_parameters_symbolizer(symbols, error);

	return trial != NULL;
}

void symbol_parameters_deinit(struct symbol_parameters *symbols)
{
	g_strfreev(symbols->debug_dirs);
	g_free(symbols->sysroot);
	g_free(symbols->kallsyms);
	g_clear_pointer(&symbols->trace_dirs, g_ptr_array_unref);
}

void symbol_parameters_note(struct symbol_parameters *symbols, const bt_message *message)
{
	if (bt_message_get_type(message) != BT_MESSAGE_TYPE_STREAM_BEGINNING)
		return;

	g_autofree char *recording =
		recording_folder_of(bt_message_stream_beginning_borrow_stream_const(message));

	if (!recording)
		return;
	if (!symbols->trace_dirs) {
		symbols->trace_dirs = g_ptr_array_new_with_free_func(g_free);
		g_ptr_array_add(symbols->trace_dirs, NULL);
	}
	if (!g_strv_contains((const char *const *)symbols->trace_dirs->pdata, recording))
		g_ptr_array_insert(symbols->trace_dirs, 0, g_steal_pointer(&recording));
}

struct symbolizer *symbol_parameters_symbolizer(const struct symbol_parameters *symbols,
						GError **error)
{
	struct symbolizer_options options = {
		.debug_dirs = (const char *const *)symbols->debug_dirs,
		.sysroot = symbols->sysroot,
		.kallsyms = symbols->kallsyms,
		.trace_dirs = symbols->trace_dirs ? (const char *const *)symbols->trace_dirs->pdata
						  : NULL,
		.debuginfod = symbols->debuginfod,
		.debuginfod_timeout_s = symbols->debuginfod_timeout_s,
	};

	return symbolizer_create(&options, error);
}

void component_fail(bt_self_component *self, const GError *error)
{
	g_autofree char *message = printable_dup(error->message);

	BT_CURRENT_THREAD_ERROR_APPEND_CAUSE_FROM_COMPONENT(self, "%s", message);
}
