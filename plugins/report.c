#include "plugins/report.h"

#include <limits.h>

#include "analyzer/base/output_file.h"
#include "analyzer/format/format.h"
#include "analyzer/report/moments.h"
#include "analyzer/report/scope.h"

#define OWN_PARAMETERS 8
#define NOT_GIVEN UINT_MAX

struct sink {
	bt_self_component_port_input *input;
	bt_message_iterator *upstream;
	struct symbol_parameters symbols;
	struct scope scope;
	struct analysis_options analysis_options;
	const struct format *format;
	struct format_options format_options;
	char *path;

	/** References to the first messages, which wait until the streams have said where they are.
	 */
	GPtrArray *beginnings;
	struct analysis *analysis;
};

static struct sink *sink_of(bt_self_component_sink *self)
{
	return bt_self_component_get_data(bt_self_component_sink_as_self_component(self));
}

static void sink_destroy(struct sink *sink)
{
	g_clear_pointer(&sink->analysis, analysis_destroy);
	g_ptr_array_unref(sink->beginnings);
	bt_message_iterator_put_ref(sink->upstream);
	symbol_parameters_deinit(&sink->symbols);
	scope_deinit(&sink->scope);
	g_free(sink->path);
	g_free(sink);
}

static bool sink_configure(struct sink *sink, const bt_value *parameters, GError **error)
{
	struct format_options *options = &sink->format_options;
	g_autofree char *format = NULL;
	g_autofree char *measure = NULL;
	g_auto(GStrv) times = NULL;
	unsigned skip = NOT_GIVEN;
	struct parameter table[OWN_PARAMETERS + SCOPE_KEY_COUNT + 1] = {
		{"format", PARAMETER_STRING, &format},
		{"output", PARAMETER_STRING, &sink->path},
		{"top", PARAMETER_COUNT, &options->top},
		{"by", PARAMETER_STRING, &measure},
		{"stacks", PARAMETER_BOOL, &options->stacks},
		{"source", PARAMETER_BOOL, &options->source},
		{"slowest", PARAMETER_COUNT, &sink->analysis_options.selection.slowest},
		{"at", PARAMETER_STRINGS, &times},
	};

	for (int key = 0; key < SCOPE_KEY_COUNT; key++)
		table[OWN_PARAMETERS + key] =
			key == SCOPE_SKIP
				? (struct parameter){"skip", PARAMETER_COUNT, &skip}
				: (struct parameter){scope_settings[key].name, PARAMETER_STRINGS,
						     &sink->scope.values[key]};
	options->top = FORMAT_TOP_DEFAULT;
	if (!parameters_read(parameters, table, &sink->symbols, error))
		return false;
	if (skip != NOT_GIVEN)
		scope_add(&sink->scope, SCOPE_SKIP, COUNT(skip));
	options->has_measure = measure != NULL;
	sink->format = format_find(format ?: "text", error);
	sink->analysis_options.selection.keeps_activity =
		sink->format && sink->format->needs_activity;
	return sink->format && (!measure || measure_parse(measure, &options->measure, error)) &&
	       moments_parse(times, 1, &sink->analysis_options.selection, error) &&
	       scope_apply(&sink->scope, &sink->analysis_options, error) &&
	       output_file_check(sink->path, error);
}

bt_component_class_initialize_method_status
report_initialize(bt_self_component_sink *self,
		  bt_self_component_sink_configuration *configuration G_GNUC_UNUSED,
		  const bt_value *parameters, void *data G_GNUC_UNUSED)
{
	bt_self_component *component = bt_self_component_sink_as_self_component(self);
	struct sink *sink = g_new0(struct sink, 1);
	g_autoptr(GError) error = NULL;

	sink->beginnings = g_ptr_array_new_with_free_func((GDestroyNotify)bt_message_put_ref);
	if (!sink_configure(sink, parameters, &error) ||
	    bt_self_component_sink_add_input_port(self, "in", NULL, &sink->input)) {
		if (error)
			component_fail(component, error);
		sink_destroy(sink);
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	bt_self_component_set_data(component, sink);
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

bt_component_class_sink_graph_is_configured_method_status
report_connect(bt_self_component_sink *self)
{
	struct sink *sink = sink_of(self);

	if (bt_message_iterator_create_from_sink_component(self, sink->input, &sink->upstream))
		return BT_COMPONENT_CLASS_SINK_GRAPH_IS_CONFIGURED_METHOD_STATUS_ERROR;
	return BT_COMPONENT_CLASS_SINK_GRAPH_IS_CONFIGURED_METHOD_STATUS_OK;
}

void report_finalize(bt_self_component_sink *self)
{
	sink_destroy(sink_of(self));
}

static bool analysis_start(struct sink *sink, GError **error)
{
	if (sink->analysis)
		return true;

	struct symbolizer *symbolizer = symbol_parameters_symbolizer(&sink->symbols, error);

	if (!symbolizer)
		return false;
	sink->analysis = analysis_create(&sink->analysis_options, symbolizer);
	for (guint i = 0; i < sink->beginnings->len; i++)
		if (!reader_push(analysis_reader(sink->analysis), sink->beginnings->pdata[i],
				 error))
			return false;
	return true;
}

static bool message_take(struct sink *sink, const bt_message *message, GError **error)
{
	if (sink->analysis || bt_message_get_type(message) != BT_MESSAGE_TYPE_STREAM_BEGINNING)
		return analysis_start(sink, error) &&
		       reader_push(analysis_reader(sink->analysis), message, error);
	symbol_parameters_note(&sink->symbols, message);
	bt_message_get_ref(message);
	g_ptr_array_add(sink->beginnings, (void *)message);
	return true;
}

static bool sink_finish(struct sink *sink, GError **error)
{
	if (!analysis_start(sink, error))
		return false;
	reader_finish(analysis_reader(sink->analysis));
	return format_deliver(sink->format, analysis_finish(sink->analysis), &sink->format_options,
			      sink->path, error);
}

bt_component_class_sink_consume_method_status report_consume(bt_self_component_sink *self)
{
	struct sink *sink = sink_of(self);
	g_autoptr(GError) error = NULL;
	bt_message_array_const messages;
	uint64_t count;

	switch (bt_message_iterator_next(sink->upstream, &messages, &count)) {
	case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
		for (uint64_t i = 0; i < count; i++) {
			if (!error)
				message_take(sink, messages[i], &error);
			bt_message_put_ref(messages[i]);
		}
		if (!error)
			return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
		break;
	case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
		if (sink_finish(sink, &error))
			return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
		break;
	case BT_MESSAGE_ITERATOR_NEXT_STATUS_AGAIN:
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_AGAIN;
	default:
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
	}
	component_fail(bt_self_component_sink_as_self_component(self), error);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
}
