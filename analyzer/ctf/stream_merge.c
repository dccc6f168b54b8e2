#include "analyzer/ctf/stream_merge.h"

#include <errno.h>
#include <string.h>

#include "analyzer/ctf/message.h"
#include "analyzer/ctf/reader.h"

#define MESSAGES_PER_PROGRESS 256

struct timed_message {
	const bt_message *message;
	int64_t time_ns;
	bool is_event;
};

struct lane {
	/** The folders that its trace is made of. */
	const GPtrArray *folders;
	const bt_port_output *port;
	/** NULL once the stream has ended or failed. */
	bt_message_iterator *iterator;
	/** Of struct timed_message. Those from `next` up to `sound` can be pushed. */
	GArray *messages;
	guint next;
	guint sound;
	int64_t newest_ns;
	char *name;
	/** Whether its last event may be only partly there. */
	bool is_cut;
};

struct merge {
	struct reader *reader;
	/** Of struct lane. */
	GArray *lanes;
	/** Of struct lane: those with a message to push, as a heap by its time. */
	GPtrArray *heap;
	uint64_t packets;
	uint64_t packets_read;
	progress_handler progress;
	void *progress_data;
	GError *error;
};

static struct timed_message *message_at(const struct lane *lane, guint index)
{
	return &g_array_index(lane->messages, struct timed_message, index);
}

static void lane_drop_from(struct lane *lane, guint first)
{
	for (guint i = first; i < lane->messages->len; i++)
		bt_message_put_ref(message_at(lane, i)->message);
	g_array_set_size(lane->messages, first);
}

/* Names the stream as the user knows it, and not by a temporary copy. */
static void lane_identify(struct lane *lane, const bt_stream *stream)
{
	const char *name = bt_stream_get_name(stream) ?: "a stream";
	uint64_t class_id = bt_stream_class_get_id(bt_stream_borrow_class_const(stream));

	for (guint i = 0; i < lane->folders->len; i++) {
		const struct ctf_folder *folder = lane->folders->pdata[i];

		if (!lane->name && folder->copy && g_str_has_prefix(name, folder->copy)) {
			const char *file = name + strlen(folder->copy);

			lane->name = g_strdup_printf("%s%.*s", folder->path,
						     (int)strcspn(file, PIECE_SEPARATOR), file);
		}
		for (guint j = 0; j < folder->cut_streams->len; j++) {
			const struct cut_stream *cut =
				&g_array_index(folder->cut_streams, struct cut_stream, j);

			lane->is_cut |=
				cut->class_id == class_id && cut->id == bt_stream_get_id(stream);
		}
	}
	if (!lane->name)
		lane->name = g_strdup(name);
}

/* Damage shows only after the event that it starts in, so that one is dropped too. */
static void lane_fail(struct merge *merge, struct lane *lane, const char *cause)
{
	const struct ctf_folder *folder = lane->folders->pdata[0];

	lane_drop_from(lane, lane->sound);
	g_clear_pointer(&lane->iterator, bt_message_iterator_put_ref);
	losses_cover(&merge->reader->trace.losses, NULL, TIME_MAX_NS);
	if (!lane->is_cut)
		findings_add(&merge->reader->trace.findings, FINDING_DAMAGE, NULL,
			     "%s is damaged; the rest of this stream is left out\nBabeltrace: %s.",
			     lane->name ?: folder->path, cause);
}

/* Returns false if @message goes back in time. */
static bool lane_append(struct lane *lane, const bt_message *message)
{
	bt_message_type type = bt_message_get_type(message);
	struct timed_message timed = {message, lane->newest_ns, type == BT_MESSAGE_TYPE_EVENT};
	const bt_clock_snapshot *snapshot = message_clock_snapshot(message);
	bool is_in_order = !snapshot || (clock_snapshot_ns(snapshot, &timed.time_ns) &&
					 timed.time_ns >= lane->newest_ns);

	if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING && !lane->name)
		lane_identify(lane, message_stream(message));
	if (is_in_order && timed.is_event)
		lane->sound = lane->messages->len;
	lane->newest_ns = timed.time_ns;
	g_array_append_val(lane->messages, timed);
	return is_in_order;
}

/* Returns false once the lane has nothing more to push. */
static bool lane_fill(struct merge *merge, struct lane *lane)
{
	while (lane->next == lane->sound && lane->iterator) {
		bt_message_array_const messages;
		uint64_t count = 0;

		errno = 0;

		bt_message_iterator_next_status status =
			bt_message_iterator_next(lane->iterator, &messages, &count);
		bool is_in_order = true;

		if (status < 0 && errno == ENOMEM && !merge->error)
			g_set_error(&merge->error, READER_ERROR, 0,
				    "out of memory while reading the trace; raise `ulimit -v`");
		/* Babeltrace 2.0 can succeed and leave an error, and then aborts at the next call.
		 */
		if (status >= 0)
			bt_current_thread_clear_error();
		g_array_remove_range(lane->messages, 0, lane->next);
		lane->next = lane->sound = 0;
		if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END) {
			lane->sound = lane->is_cut ? 0 : lane->messages->len;
			g_clear_pointer(&lane->iterator, bt_message_iterator_put_ref);
			break;
		}
		if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK) {
			g_autofree char *cause = babeltrace_take_error();

			lane_fail(merge, lane, cause);
			break;
		}
		for (uint64_t i = 0; i < count; i++) {
			if (is_in_order)
				is_in_order = lane_append(lane, messages[i]);
			else
				bt_message_put_ref(messages[i]);
		}
		if (!is_in_order)
			lane_fail(merge, lane, "Its times go backwards");
	}
	return lane->next < lane->sound;
}

static bool lane_is_earlier(const struct lane *a, const struct lane *b)
{
	int64_t a_ns = message_at(a, a->next)->time_ns;
	int64_t b_ns = message_at(b, b->next)->time_ns;

	return a_ns < b_ns || (a_ns == b_ns && a < b);
}

static void heap_sink(GPtrArray *heap, guint index)
{
	struct lane **lanes = (struct lane **)heap->pdata;

	for (guint child; (child = 2 * index + 1) < heap->len; index = child) {
		struct lane *lane = lanes[index];

		if (child + 1 < heap->len && lane_is_earlier(lanes[child + 1], lanes[child]))
			child++;
		if (!lane_is_earlier(lanes[child], lane))
			return;
		lanes[index] = lanes[child];
		lanes[child] = lane;
	}
}

static bool earliest_push(struct merge *merge)
{
	struct lane *lane = merge->heap->pdata[0];
	struct timed_message timed = *message_at(lane, lane->next++);
	const struct ctf_folder *folder = lane->folders->pdata[0];

	merge->reader->manifest = folder->manifest;

	bool is_taken = reader_push_at(merge->reader, timed.message, timed.time_ns, &merge->error);

	if (!timed.is_event && bt_message_get_type(timed.message) == BT_MESSAGE_TYPE_PACKET_END)
		merge->packets_read++;
	bt_message_put_ref(timed.message);
	if (!lane_fill(merge, lane))
		g_ptr_array_remove_index_fast(merge->heap, 0);
	heap_sink(merge->heap, 0);
	return is_taken;
}

static bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *self,
		bt_self_component_sink_configuration *configuration G_GNUC_UNUSED,
		const bt_value *parameters G_GNUC_UNUSED, void *data)
{
	struct merge *merge = data;

	bt_self_component_set_data(bt_self_component_sink_as_self_component(self), merge);
	for (guint i = 0; i < merge->lanes->len; i++) {
		g_autofree char *name = g_strdup_printf("%u", i);

		if (bt_self_component_sink_add_input_port(self, name, NULL, NULL))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static void lanes_start(struct merge *merge, bt_self_component_sink *self)
{
	for (guint i = 0; i < merge->lanes->len; i++) {
		struct lane *lane = &g_array_index(merge->lanes, struct lane, i);

		if (bt_message_iterator_create_from_sink_component(
			    self, bt_self_component_sink_borrow_input_port_by_index(self, i),
			    &lane->iterator)) {
			g_autofree char *cause = babeltrace_take_error();

			lane_fail(merge, lane, cause);
		}
		if (lane_fill(merge, lane))
			g_ptr_array_add(merge->heap, lane);
	}
	for (guint i = merge->heap->len / 2; i-- > 0;)
		heap_sink(merge->heap, i);
}

static bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *self)
{
	struct merge *merge =
		bt_self_component_get_data(bt_self_component_sink_as_self_component(self));

	lanes_start(merge, self);
	for (uint64_t pushed = 1; merge->heap->len && !merge->error && earliest_push(merge);
	     pushed++)
		if (merge->progress && pushed % MESSAGES_PER_PROGRESS == 0)
			merge->progress(MIN((double)merge->packets_read / (merge->packets + 1), 1),
					merge->progress_data);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
}

static void lane_clear(void *item)
{
	struct lane *lane = item;

	lane_drop_from(lane, lane->next);
	g_array_unref(lane->messages);
	bt_message_iterator_put_ref(lane->iterator);
	g_free(lane->name);
}

/* Chunks and snapshots of one trace go to one component, which joins their streams. */
static GPtrArray *folders_group(const bt_component_class_source *class, const GPtrArray *folders)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) by_name =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < folders->len; i++) {
		const char *input = ctf_folder_input(folders->pdata[i]);
		g_autofree char *name =
			folders->len > 1 ? ctf_source_group(class, input) : g_strdup(input);
		GPtrArray *group = g_hash_table_lookup(by_name, name);

		if (!group) {
			group = g_ptr_array_new();
			g_ptr_array_add(groups, group);
			g_hash_table_insert(by_name, g_steal_pointer(&name), group);
		}
		g_ptr_array_add(group, folders->pdata[i]);
	}
	return groups;
}

static bool group_add(struct merge *merge, const bt_component_class_source *class, bt_graph *graph,
		      const GPtrArray *group)
{
	g_autoptr(GPtrArray) inputs = g_ptr_array_new();

	for (guint i = 0; i < group->len; i++) {
		const struct ctf_folder *folder = group->pdata[i];

		g_ptr_array_add(inputs, (void *)ctf_folder_input(folder));
		merge->packets += folder->packets;
	}

	const bt_component_source *source = ctf_source_add(class, graph, inputs->pdata[0], inputs);

	for (uint64_t i = 0; source && i < bt_component_source_get_output_port_count(source); i++) {
		struct lane lane = {
			.folders = group,
			.port = bt_component_source_borrow_output_port_by_index_const(source, i),
			.messages = g_array_new(FALSE, FALSE, sizeof(struct timed_message)),
			.newest_ns = TIME_MIN_NS,
		};

		g_array_append_val(merge->lanes, lane);
	}
	return source;
}

static bool graph_run(struct merge *merge, bt_graph *graph)
{
	bt_component_class_sink *class = bt_component_class_sink_create("merge", sink_consume);
	const bt_component_sink *sink;

	bt_component_class_sink_set_initialize_method(class, sink_initialize);

	bool is_built = !bt_graph_add_sink_component_with_initialize_method_data(
		graph, class, "merge", NULL, merge, BT_LOGGING_LEVEL_NONE, &sink);

	bt_component_class_sink_put_ref(class);
	for (guint i = 0; is_built && i < merge->lanes->len; i++)
		is_built = !bt_graph_connect_ports(
			graph, g_array_index(merge->lanes, struct lane, i).port,
			bt_component_sink_borrow_input_port_by_index_const(sink, i), NULL);
	return is_built && !bt_graph_run(graph);
}

bool stream_merge_run(struct reader *reader, const bt_component_class_source *class,
		      const GPtrArray *folders, progress_handler progress, void *progress_data,
		      GError **error)
{
	g_autoptr(GPtrArray) groups = folders_group(class, folders);
	g_autoptr(GPtrArray) heap = g_ptr_array_new();
	struct merge merge = {
		.reader = reader,
		.lanes = g_array_new(FALSE, FALSE, sizeof(struct lane)),
		.heap = heap,
		.progress = progress,
		.progress_data = progress_data,
	};
	bt_graph *graph = bt_graph_create(NEWEST_MIP_VERSION);
	bool has_run = true;

	g_array_set_clear_func(merge.lanes, lane_clear);
	for (guint i = 0; has_run && i < groups->len; i++)
		has_run = group_add(&merge, class, graph, groups->pdata[i]);
	if (!has_run || !graph_run(&merge, graph)) {
		g_autofree char *cause = babeltrace_take_error();

		g_clear_error(&merge.error);
		g_set_error(&merge.error, READER_ERROR, 0,
			    "Babeltrace cannot read these traces together: %s", cause);
	}
	/* Held messages belong to the graph. */
	if (!merge.error)
		reader_finish(reader);
	g_array_unref(merge.lanes);
	bt_graph_put_ref(graph);
	if (merge.error)
		g_propagate_error(error, merge.error);
	return !merge.error;
}
