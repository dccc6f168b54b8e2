#include "analyzer/ctf/follower.h"

#include "analyzer/ctf/ctf_source.h"
#include "analyzer/ctf/growing_trace.h"
#include "analyzer/ctf/message.h"
#include "analyzer/ctf/reader_state.h"

/* LTTng's clock counts nanoseconds. */
#define SETTLE_NS (2 * NS_PER_MS * FOLLOWER_FLUSH_PERIOD_MS)
/* A trace lies at ust/uid/N/64-bit. */
#define TRACE_DEPTH 4
/* The description of an event can reach the disk after the event. Any longer, and it is damage. */
#define MAX_UNREADABLE_US (10 * G_TIME_SPAN_SECOND)
#define MAX_UNREAD_BYTES (UINT64_C(1) << 30)
#define THREAD_SILENCE_NS (5 * NS_PER_S)

struct follower {
	struct reader *reader;
	char *folder;
	bool frees_read;
	bool forgets_threads;
	/** Of struct growing_trace *. */
	GPtrArray *traces;
	/** The reader's, or NULL. */
	struct manifest *manifest;
	const bt_component_class_source *source;
	const bt_component_class_filter *muxer;
	/** The end of the newest packet at `seen_us`, and the same from the time before. */
	uint64_t seen_until;
	int64_t seen_us;
	uint64_t settled_until;
	uint64_t read_until;
	/** Since when Babeltrace has refused each excerpt, or 0. */
	int64_t unreadable_us;
};

/* One excerpt on its way to the reader. */
struct excerpt {
	struct reader *reader;
	/** From the name of a stream to its struct excerpt_stream. */
	GHashTable *streams;
	uint64_t until;
	GError *error;
};

struct excerpt_stream {
	struct growing_stream *stream;
	/** Its events up to this time were in an earlier excerpt too. */
	uint64_t known_until;
};

struct follower *follower_create(struct reader *reader, const struct follower_options *options)
{
	struct follower *follower = g_new0(struct follower, 1);

	follower->reader = reader;
	follower->folder = g_strdup(options->folder);
	follower->frees_read = options->frees_read;
	follower->forgets_threads = options->forgets_threads;
	follower->traces = g_ptr_array_new_with_free_func((GDestroyNotify)growing_trace_destroy);
	reader->is_following = true;
	return follower;
}

void follower_destroy(struct follower *follower)
{
	bt_component_class_source_put_ref(follower->source);
	bt_component_class_filter_put_ref(follower->muxer);
	g_ptr_array_unref(follower->traces);
	g_free(follower->folder);
	g_free(follower);
}

/* Processes point at the manifest, so a newer one takes its place in memory. */
static void manifest_refresh(struct follower *follower, bool has_ended)
{
	struct reader *reader = follower->reader;
	g_autoptr(Manifest) newer = manifest_load(follower->folder, NULL);

	if (!newer)
		return;
	if (!follower->manifest) {
		reader->manifest = follower->manifest = manifest_create("");
		g_ptr_array_add(reader->manifests, follower->manifest);
	}

	struct manifest *manifest = follower->manifest;
	struct manifest older = *manifest;

	*manifest = *newer;
	*newer = older;
	reader->facts.command = manifest->command;
	for (guint i = 0; i < manifest->problems->len; i++) {
		const struct manifest_problem *problem = manifest_problem_at(manifest, i);

		if (has_ended || !g_str_equal(problem->kind, "unfinished-recording"))
			trace_state_notice(&reader->trace, NULL, problem->kind, problem->lossy,
					   problem->message);
	}
}

static gboolean trace_is_at(const void *trace, const void *path)
{
	return g_str_equal(((const struct growing_trace *)trace)->path, path);
}

static bool traces_find(struct follower *follower, const char *path, int depth, GError **error)
{
	g_autofree char *metadata = g_build_filename(path, "metadata", NULL);
	g_autoptr(GDir) dir = depth < TRACE_DEPTH ? g_dir_open(path, 0, NULL) : NULL;

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		g_autofree char *child = g_build_filename(path, name, NULL);

		if (!traces_find(follower, child, depth + 1, error))
			return false;
	}
	if (depth < TRACE_DEPTH || !g_file_test(metadata, G_FILE_TEST_IS_REGULAR) ||
	    g_ptr_array_find_with_equal_func(follower->traces, path, trace_is_at, NULL))
		return true;

	struct growing_trace *trace = growing_trace_create(path, error);

	if (trace)
		g_ptr_array_add(follower->traces, trace);
	return trace;
}

/* Sets @newest to the end of the newest whole packet. */
static bool traces_scan(struct follower *follower, uint64_t *newest, GError **error)
{
	g_autofree char *user_space = g_build_filename(follower->folder, "ust", NULL);
	uint64_t lost_events = 0;
	uint64_t unread_bytes = 0;

	if (!traces_find(follower, user_space, 1, error))
		return false;
	for (guint i = 0; i < follower->traces->len; i++) {
		struct growing_trace *trace = follower->traces->pdata[i];

		if (!growing_trace_scan(trace, error))
			return false;
		for (guint j = 0; j < trace->streams->len; j++) {
			const struct growing_stream *stream = trace->streams->pdata[j];

			*newest = MAX(*newest, stream->whole_until);
			lost_events += stream->lost_events;
			unread_bytes += stream->whole_offset - stream->read_offset;
		}
	}
	follower->reader->trace.losses.events = lost_events;
	if (!follower->frees_read || unread_bytes <= MAX_UNREAD_BYTES)
		return true;
	g_set_error(error, READER_ERROR, 0,
		    "the program allocates faster than its trace can be read; use --sample");
	return false;
}

static uint64_t settled_find(struct follower *follower, uint64_t newest)
{
	int64_t now_us = g_get_monotonic_time();

	if (now_us - follower->seen_us >= SETTLE_NS / 1000) {
		follower->settled_until = follower->seen_until;
		follower->seen_until = newest;
		follower->seen_us = now_us;
	}
	/* Time passes also while LTTng's consumer is held up, and then only its packets tell. */
	return MIN(follower->settled_until, newest - MIN(newest, (uint64_t)SETTLE_NS));
}

static bool message_take(struct excerpt *excerpt, const bt_message *message)
{
	if (bt_message_get_type(message) != BT_MESSAGE_TYPE_EVENT)
		return true;

	const struct excerpt_stream *entry =
		g_hash_table_lookup(excerpt->streams, bt_stream_get_name(message_stream(message)));
	uint64_t time = bt_clock_snapshot_get_value(message_clock_snapshot(message));

	if (!entry) {
		g_set_error(&excerpt->error, READER_ERROR, 0,
			    "Babeltrace has renamed the stream %s",
			    bt_stream_get_name(message_stream(message)));
		return false;
	}
	if (time <= entry->known_until || time > excerpt->until)
		return time <= excerpt->until;
	entry->stream->read_until = time;
	return reader_push(excerpt->reader, message, &excerpt->error);
}

static bt_graph_simple_sink_component_consume_func_status
excerpt_consume(bt_message_iterator *iterator, void *excerpt)
{
	bt_message_array_const messages;
	uint64_t count = 0;
	bt_message_iterator_next_status status =
		bt_message_iterator_next(iterator, &messages, &count);
	bool goes_on = status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK;

	if (status < 0)
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
	/* Babeltrace 2.0 can succeed and leave an error, and then aborts at the next call. */
	bt_current_thread_clear_error();
	for (uint64_t i = 0; status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK && i < count; i++) {
		goes_on = goes_on && message_take(excerpt, messages[i]);
		bt_message_put_ref(messages[i]);
	}
	return goes_on ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK
		       : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
}

/* The muxer adds a port whenever one is connected, so its last one is free. */
static bool source_connect(const struct follower *follower, bt_graph *graph,
			   const bt_component_filter *muxer, const char *folder)
{
	g_autoptr(GPtrArray) inputs = g_ptr_array_new();

	g_ptr_array_add(inputs, (void *)folder);

	const bt_component_source *source = ctf_source_add(follower->source, graph, folder, inputs);

	for (uint64_t i = 0; source && i < bt_component_source_get_output_port_count(source); i++)
		if (bt_graph_connect_ports(
			    graph, bt_component_source_borrow_output_port_by_index_const(source, i),
			    bt_component_filter_borrow_input_port_by_index_const(
				    muxer, bt_component_filter_get_input_port_count(muxer) - 1),
			    NULL))
			return false;
	return source;
}

/* Returns false, and leaves Babeltrace's error, if it cannot read all of the excerpts @folders. */
static bool excerpt_read(const struct follower *follower, const GPtrArray *folders,
			 struct excerpt *excerpt)
{
	bt_graph *graph = bt_graph_create(NEWEST_MIP_VERSION);
	const bt_component_filter *muxer;
	const bt_component_sink *sink;
	bool is_read = !bt_graph_add_filter_component(graph, follower->muxer, "muxer", NULL,
						      BT_LOGGING_LEVEL_NONE, &muxer);

	for (guint i = 0; is_read && i < folders->len; i++)
		is_read = source_connect(follower, graph, muxer, folders->pdata[i]);
	is_read = is_read &&
		  !bt_graph_add_simple_sink_component(graph, "sink", NULL, excerpt_consume, NULL,
						      excerpt, &sink) &&
		  !bt_graph_connect_ports(
			  graph, bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
			  bt_component_sink_borrow_input_port_by_index_const(sink, 0), NULL) &&
		  !bt_graph_run(graph);
	/* Each excerpt has classes of its own. */
	g_hash_table_remove_all(follower->reader->sources);
	bt_graph_put_ref(graph);
	return is_read;
}

/* Adds @trace's excerpt to @folders, unless it is empty. Clears @is_readable if it is not ready. */
static bool excerpt_prepare(const struct follower *follower, struct growing_trace *trace,
			    struct excerpt *excerpt, GPtrArray *folders, bool *is_readable)
{
	gsize metadata_bytes;
	bool has_any;

	if (!growing_trace_copy_packets(trace, excerpt->until, &has_any, &excerpt->error))
		return false;
	if (!has_any)
		return true;
	if (!growing_trace_copy_metadata(trace, &metadata_bytes, &excerpt->error))
		return false;
	/* Metadata that was caught half written can make Babeltrace abort. */
	if (metadata_bytes)
		trace->metadata_bytes =
			ctf_source_can_open(follower->source, (const char *const[]){trace->copy}, 1)
				? metadata_bytes
				: 0;
	*is_readable &= trace->metadata_bytes != 0;
	g_ptr_array_add(folders, trace->copy);
	for (guint i = 0; i < trace->streams->len; i++) {
		struct growing_stream *stream = trace->streams->pdata[i];
		struct excerpt_stream entry = {stream, stream->read_until};

		g_hash_table_insert(excerpt->streams, stream->copy,
				    g_memdup2(&entry, sizeof(entry)));
	}
	return true;
}

static void traces_advance(struct follower *follower, uint64_t until)
{
	follower->unreadable_us = 0;
	follower->read_until = until;
	for (guint i = 0; i < follower->traces->len; i++) {
		g_autoptr(GError) error = NULL;

		growing_trace_advance(follower->traces->pdata[i], until);
		if (follower->frees_read &&
		    !growing_trace_free_read(follower->traces->pdata[i], &error)) {
			follower->frees_read = false;
			findings_add(
				&follower->reader->trace.findings, FINDING_NOTICE, NULL,
				"the temporary trace keeps growing; set TMPDIR to a local file "
				"system\n%s",
				error->message);
		}
	}
}

/* Babeltrace's refusal of an excerpt is an error only if it lasts, or nothing more can come. */
static bool traces_read(struct follower *follower, uint64_t until, bool has_ended, GError **error)
{
	g_autoptr(GHashTable) streams =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	g_autoptr(GPtrArray) folders = g_ptr_array_new();
	struct excerpt excerpt = {follower->reader, streams, until, NULL};
	bool is_readable = true;

	for (guint i = 0; i < follower->traces->len; i++)
		if (!excerpt_prepare(follower, follower->traces->pdata[i], &excerpt, folders,
				     &is_readable))
			break;
	if (!excerpt.error && is_readable && folders->len)
		is_readable = excerpt_read(follower, folders, &excerpt);
	if (excerpt.error) {
		g_propagate_error(error, excerpt.error);
		return false;
	}
	if (is_readable) {
		traces_advance(follower, until);
		return true;
	}

	g_autofree char *cause = babeltrace_take_error();

	follower->unreadable_us = follower->unreadable_us ?: g_get_monotonic_time();
	if (!has_ended && g_get_monotonic_time() - follower->unreadable_us < MAX_UNREADABLE_US)
		return true;
	g_set_error(error, READER_ERROR, 0, "Babeltrace cannot read the recording in %s: %s",
		    follower->folder, cause);
	return false;
}

/* Returns whether operations are known to be missing. */
static bool processes_review(const struct follower *follower)
{
	const struct trace_state *trace = &follower->reader->trace;
	bool has_gaps = trace->losses.events || trace->findings.gaps.items->len;
	GHashTableIter iterator;
	void *item;

	g_hash_table_iter_init(&iterator, trace->processes.live);
	while (g_hash_table_iter_next(&iterator, NULL, &item)) {
		struct process *process = item;

		has_gaps |= process->tally.missing_batches || process->tally.damaged_events;
		if (follower->forgets_threads)
			process_forget_threads(process, trace->now_ns - THREAD_SILENCE_NS);
	}
	return has_gaps;
}

bool follower_step(struct follower *follower, bool has_ended, struct follower_progress *progress,
		   GError **error)
{
	uint64_t newest = 0;

	if (!follower->source && !(follower->source = ctf_source_load(error)))
		return false;
	if (!follower->muxer && !(follower->muxer = ctf_muxer_load(error)))
		return false;
	if (!traces_scan(follower, &newest, error))
		return false;
	if (has_ended || (newest && !follower->manifest))
		manifest_refresh(follower, has_ended);

	uint64_t settled = has_ended ? newest : settled_find(follower, newest);
	uint64_t until = settled;

	for (guint i = 0; i < follower->traces->len; i++)
		until = growing_trace_limit(follower->traces->pdata[i], until);
	if ((until > follower->read_until || has_ended) &&
	    !traces_read(follower, until, has_ended, error))
		return false;
	*progress = (struct follower_progress){
		.has_begun = newest != 0,
		.has_more = until < settled && !follower->unreadable_us,
		.behind_ns = settled - until,
		.time_ns = follower->reader->trace.now_ns,
		.has_gaps = processes_review(follower),
	};
	return true;
}
