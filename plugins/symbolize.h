/* The methods of filter.ustack.symbolize. */
#pragma once

#include "plugins/parameters.h"

bt_component_class_initialize_method_status
symbolize_initialize(bt_self_component_filter *self,
		     bt_self_component_filter_configuration *configuration,
		     const bt_value *parameters, void *data);
void symbolize_finalize(bt_self_component_filter *self);

bt_message_iterator_class_initialize_method_status
symbolize_iterator_initialize(bt_self_message_iterator *self,
			      bt_self_message_iterator_configuration *configuration,
			      bt_self_component_port_output *port);
void symbolize_iterator_finalize(bt_self_message_iterator *self);

bt_message_iterator_class_next_method_status symbolize_next(bt_self_message_iterator *self,
							    bt_message_array_const messages,
							    uint64_t capacity, uint64_t *count);
