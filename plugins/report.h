/* The methods of sink.ustack.report. */
#pragma once

#include "plugins/parameters.h"

bt_component_class_initialize_method_status
report_initialize(bt_self_component_sink *self, bt_self_component_sink_configuration *configuration,
		  const bt_value *parameters, void *data);
bt_component_class_sink_graph_is_configured_method_status
report_connect(bt_self_component_sink *self);
bt_component_class_sink_consume_method_status report_consume(bt_self_component_sink *self);
void report_finalize(bt_self_component_sink *self);
