/* Declares the Babeltrace 2 plugin `ustack` and its component classes. */
#include "analyzer/ctf/message.h"
#include "plugins/report.h"
#include "plugins/require.h"
#include "plugins/symbolize.h"

static bt_component_class_get_supported_mip_versions_method_status
mip_versions_add(bt_integer_range_set_unsigned *versions)
{
	status_require(bt_integer_range_set_unsigned_add_range(versions, 0, NEWEST_MIP_VERSION));
	return BT_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD_STATUS_OK;
}

static bt_component_class_get_supported_mip_versions_method_status
filter_mip_versions(G_GNUC_UNUSED bt_self_component_class_filter *self,
		    G_GNUC_UNUSED const bt_value *parameters, G_GNUC_UNUSED void *data,
		    G_GNUC_UNUSED bt_logging_level level, bt_integer_range_set_unsigned *versions)
{
	return mip_versions_add(versions);
}

static bt_component_class_get_supported_mip_versions_method_status
sink_mip_versions(G_GNUC_UNUSED bt_self_component_class_sink *self,
		  G_GNUC_UNUSED const bt_value *parameters, G_GNUC_UNUSED void *data,
		  G_GNUC_UNUSED bt_logging_level level, bt_integer_range_set_unsigned *versions)
{
	return mip_versions_add(versions);
}

/* Babeltrace looks up the functions that this defines by name. */
#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
BT_PLUGIN_MODULE();
#pragma GCC visibility pop

BT_PLUGIN(ustack);
BT_PLUGIN_DESCRIPTION("Call stacks for LTTng traces");

BT_PLUGIN_FILTER_COMPONENT_CLASS(symbolize, symbolize_next);
BT_PLUGIN_FILTER_COMPONENT_CLASS_DESCRIPTION(
	symbolize, "Add function names and source lines to events that have a stack.");
BT_PLUGIN_FILTER_COMPONENT_CLASS_HELP(
	symbolize,
	"Adds the payload field `stack`, and expands packed batches into an event per call.\n"
	"Parameters:\n" SYMBOL_PARAMETERS_HELP
	"  full-path=BOOL               write whole paths in `bin` and `src`");
BT_PLUGIN_FILTER_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD(symbolize, filter_mip_versions);
BT_PLUGIN_FILTER_COMPONENT_CLASS_INITIALIZE_METHOD(symbolize, symbolize_initialize);
BT_PLUGIN_FILTER_COMPONENT_CLASS_FINALIZE_METHOD(symbolize, symbolize_finalize);
BT_PLUGIN_FILTER_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD(
	symbolize, symbolize_iterator_initialize);
BT_PLUGIN_FILTER_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_FINALIZE_METHOD(
	symbolize, symbolize_iterator_finalize);

BT_PLUGIN_SINK_COMPONENT_CLASS(report, report_consume);
BT_PLUGIN_SINK_COMPONENT_CLASS_DESCRIPTION(
	report, "Write the report of `ustack report` when the input ends.");
BT_PLUGIN_SINK_COMPONENT_CLASS_HELP(
	report,
	"Parameters:\n" SYMBOL_PARAMETERS_HELP
	"These are as the options of `ustack report` with the same names:\n"
	"  a string: format, output, by, within, window, from, to, blame\n"
	"  a number: top, skip, slowest\n"
	"  a string or an array of them: also-thread, thread, process, function, module, own,\n"
	"    not-own, wrapper, not-wrapper, suppressions\n"
	"  yes or no: stacks");
BT_PLUGIN_SINK_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD(report, sink_mip_versions);
BT_PLUGIN_SINK_COMPONENT_CLASS_INITIALIZE_METHOD(report, report_initialize);
BT_PLUGIN_SINK_COMPONENT_CLASS_GRAPH_IS_CONFIGURED_METHOD(report, report_connect);
BT_PLUGIN_SINK_COMPONENT_CLASS_FINALIZE_METHOD(report, report_finalize);
