#include "plugins/symbolize.h"

#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/ctf/message.h"
#include "analyzer/trace/trace_clock.h"
#include "plugins/expander.h"
#include "plugins/stack_field.h"

struct filter {
	bt_self_component_port_input *input;
	struct symbol_parameters symbols;
	bool has_full_paths;
};

struct flow {
	struct filter *filter;
	bt_message_iterator *upstream;
	/** What upstream gave last, and has not been pushed yet. References. */
	bt_message_array_const input;
	uint64_t input_count;
	bool has_input_ended;
	bool has_ended;

	struct reader *reader;
	struct mirror mirror;
	struct expander expander;
	/** NULL until the first stack, by when the trace's streams have said where it is. */
	struct symbolizer *symbolizer;
	struct stack_writer writer;
	guint printed_warnings;
	/** The stream of the first event of a traced process, or NULL. A reference. */
	const bt_stream *traced_stream;

	/** Finished messages. The reader pauses once there are as many as downstream takes. */
	GPtrArray *output;
	uint64_t capacity;
	int64_t newest_ns;
	GError *error;
};

static void filter_destroy(struct filter *filter)
{
	symbol_parameters_deinit(&filter->symbols);
	g_free(filter);
}

bt_component_class_initialize_method_status
symbolize_initialize(bt_self_component_filter *self,
		     bt_self_component_filter_configuration *configuration G_GNUC_UNUSED,
		     const bt_value *parameters, void *data G_GNUC_UNUSED)
{
	bt_self_component *component = bt_self_component_filter_as_self_component(self);
	struct filter *filter = g_new0(struct filter, 1);
	const struct parameter table[] = {{"full-path", PARAMETER_BOOL, &filter->has_full_paths},
					  {0}};
	g_autoptr(GError) error = NULL;

	if (!parameters_read(parameters, table, &filter->symbols, &error) ||
	    bt_self_component_filter_add_input_port(self, "in", NULL, &filter->input) ||
	    bt_self_component_filter_add_output_port(self, "out", NULL, NULL)) {
		if (error)
			component_fail(component, error);
		filter_destroy(filter);
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	bt_self_component_set_data(component, filter);
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

void symbolize_finalize(bt_self_component_filter *self)
{
	filter_destroy(
		bt_self_component_get_data(bt_self_component_filter_as_self_component(self)));
}

static void stack_fill(struct flow *flow, const struct record *record, bt_field *field)
{
	if (!flow->symbolizer && !flow->error) {
		flow->symbolizer =
			symbol_parameters_symbolizer(&flow->filter->symbols, &flow->error);
		if (flow->symbolizer)
			stack_writer_init(&flow->writer, flow->symbolizer,
					  reader_stacks(flow->reader),
					  flow->filter->has_full_paths);
	}
	if (flow->symbolizer)
		stack_writer_fill(&flow->writer, record, field);
}

static void record_take(const struct record *record, void *data)
{
	struct flow *flow = data;
	bt_field *stack = NULL;

	flow->newest_ns = MAX(flow->newest_ns, record->time_ns);
	if (!flow->traced_stream && record->process && record->process->is_traced &&
	    (record->message || record->kind == RECORD_OP)) {
		flow->traced_stream = record->message ? message_stream(record->message)
						      : reader_packed_stream(record);
		bt_stream_get_ref(flow->traced_stream);
	}
	if (record->kind == RECORD_MESSAGE)
		g_ptr_array_add(flow->output,
				(void *)mirror_message(&flow->mirror, record->message));
	else if (record->is_collected)
		stack = expander_move(&flow->expander, record, flow->output);
	else if (record->message)
		g_ptr_array_add(flow->output, mirror_event(&flow->mirror, record->message, &stack));
	else if (record->kind == RECORD_OP)
		stack = expander_add(&flow->expander, record, reader_stacks(flow->reader),
				     flow->output);
	if (stack)
		stack_fill(flow, record, stack);
	if (flow->output->len >= flow->capacity)
		reader_pause(flow->reader);
}

bt_message_iterator_class_initialize_method_status
symbolize_iterator_initialize(bt_self_message_iterator *self,
			      bt_self_message_iterator_configuration *configuration G_GNUC_UNUSED,
			      bt_self_component_port_output *port G_GNUC_UNUSED)
{
	struct filter *filter =
		bt_self_component_get_data(bt_self_message_iterator_borrow_component(self));
	bt_message_iterator *upstream;

	if (bt_message_iterator_create_from_message_iterator(self, filter->input, &upstream))
		return BT_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD_STATUS_ERROR;

	struct flow *flow = g_new0(struct flow, 1);
	struct reader_options options = {
		.handler = record_take, .data = flow, .keep_messages = true, .keep_foreign = true};

	flow->filter = filter;
	flow->upstream = upstream;
	flow->newest_ns = TIME_MIN_NS;
	flow->reader = reader_create(&options);
	flow->output = g_ptr_array_new();
	mirror_init(&flow->mirror, self);
	expander_init(&flow->expander, &flow->mirror);
	bt_self_message_iterator_set_data(self, flow);
	return BT_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

void symbolize_iterator_finalize(bt_self_message_iterator *self)
{
	struct flow *flow = bt_self_message_iterator_get_data(self);

	for (guint i = 0; i < flow->output->len; i++)
		bt_message_put_ref(flow->output->pdata[i]);
	for (uint64_t i = 0; i < flow->input_count; i++)
		bt_message_put_ref(flow->input[i]);
	if (flow->symbolizer) {
		stack_writer_deinit(&flow->writer);
		symbolizer_destroy(flow->symbolizer);
	}
	g_ptr_array_unref(flow->output);
	expander_deinit(&flow->expander);
	mirror_deinit(&flow->mirror);
	reader_destroy(flow->reader);
	bt_stream_put_ref(flow->traced_stream);
	bt_message_iterator_put_ref(flow->upstream);
	g_clear_error(&flow->error);
	g_free(flow);
}

static void warnings_print(struct flow *flow)
{
	const struct warning_list *warnings = reader_warnings(flow->reader);

	for (; flow->printed_warnings < warnings->items->len; flow->printed_warnings++)
		printable_warn(warning_list_at(warnings, flow->printed_warnings)->message);
}

static void input_push(struct flow *flow)
{
	const bt_message *message = *flow->input++;
	GError *error = NULL;

	flow->input_count--;
	symbol_parameters_note(&flow->filter->symbols, message);
	if (!reader_push(flow->reader, message, &error)) {
		g_clear_error(&flow->error);
		flow->error = error;
	}
	bt_message_put_ref(message);
}

/* Does the next piece of work that needs nothing from upstream. Returns false if there is none. */
static bool flow_step(struct flow *flow)
{
	if (reader_resume(flow->reader))
		return true;
	if (flow->input_count) {
		input_push(flow);
		return true;
	}
	if (!flow->has_input_ended || flow->has_ended)
		return false;
	if (flow->traced_stream)
		expander_add_gaps(&flow->expander, flow->traced_stream, reader_gaps(flow->reader),
				  flow->newest_ns, flow->output);
	expander_finish(&flow->expander, flow->newest_ns, flow->output);
	flow->has_ended = true;
	return true;
}

bt_message_iterator_class_next_method_status symbolize_next(bt_self_message_iterator *self,
							    bt_message_array_const messages,
							    uint64_t capacity, uint64_t *count)
{
	struct flow *flow = bt_self_message_iterator_get_data(self);

	flow->capacity = capacity;
	while (flow->output->len < capacity && !flow->error) {
		if (flow_step(flow))
			continue;
		if (flow->output->len || flow->has_ended)
			break;
		if (bt_self_message_iterator_is_interrupted(self))
			return BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_AGAIN;

		uint64_t received;
		bt_message_iterator_next_status status =
			bt_message_iterator_next(flow->upstream, &flow->input, &received);

		if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK) {
			flow->input_count = received;
		} else if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END) {
			flow->has_input_ended = true;
			reader_finish(flow->reader);
		} else {
			/* The two kinds of status have the same values. */
			return (bt_message_iterator_class_next_method_status)status;
		}
	}
	warnings_print(flow);
	if (flow->error) {
		component_fail(bt_self_message_iterator_borrow_component(self), flow->error);
		return BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_ERROR;
	}
	*count = MIN(flow->output->len, capacity);
	if (!*count)
		return BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_END;
	memcpy(messages, flow->output->pdata, *count * sizeof(void *));
	g_ptr_array_remove_range(flow->output, 0, *count);
	return BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_OK;
}
