#include "analyzer/heap/call_log.h"

#include <string.h>

static void slow_call_destroy(void *item)
{
	struct slow_call *call = item;

	g_array_unref(call->samples);
	g_free(call);
}

void call_log_init(struct call_log *log, const struct selection *selection)
{
	*log = (struct call_log){
		.probes = g_array_new(FALSE, FALSE, sizeof(struct probe_site)),
		.slow_calls = g_ptr_array_new_with_free_func(slow_call_destroy),
		.open_calls = g_hash_table_new_full(NULL, NULL, NULL, slow_call_destroy),
		.counts_kernel_events = !selection->begin_event,
	};
	selector_init(&log->selector, selection);
}

void call_log_deinit(struct call_log *log)
{
	g_array_unref(log->probes);
	g_ptr_array_unref(log->slow_calls);
	g_hash_table_unref(log->open_calls);
	id_map_clear(&log->probe_places);
	selector_deinit(&log->selector);
}

static void probe_count(struct call_log *log, const char *name, uint32_t stack, bool is_kernel)
{
	GQuark quark = g_quark_from_string(name);
	struct probe_site fresh = {g_quark_to_string(quark), stack, is_kernel, 0};
	uint32_t at = id_map_intern(&log->probe_places, id_pair(quark, stack), log->probes->len);

	if (at == log->probes->len)
		g_array_append_val(log->probes, fresh);
	g_array_index(log->probes, struct probe_site, at).hits++;
}

static int slow_call_compare(const void *left, const void *right)
{
	uint64_t a = (*(const struct slow_call *const *)left)->duration_ns;
	uint64_t b = (*(const struct slow_call *const *)right)->duration_ns;

	return (a < b) - (a > b);
}

static void slow_calls_trim(struct call_log *log)
{
	g_ptr_array_sort(log->slow_calls, slow_call_compare);
	g_ptr_array_set_size(log->slow_calls, MIN(log->slow_calls->len, CALL_LOG_MAX_SLOW_CALLS));
}

static gboolean slow_call_keep(G_GNUC_UNUSED void *thread, void *call, void *data)
{
	struct call_log *log = data;

	g_ptr_array_add(log->slow_calls, call);
	if (log->slow_calls->len == 2 * CALL_LOG_MAX_SLOW_CALLS)
		slow_calls_trim(log);
	return TRUE;
}

static void slow_call_open(struct call_log *log, const struct record *record,
			   const struct call_fields *fields)
{
	struct slow_call *call = g_new(struct slow_call, 1);

	*call = (struct slow_call){
		.name = g_intern_string(fields->name),
		.thread_name = record->thread->name,
		.thread = record->thread,
		.end_ns = record->time_ns,
		.duration_ns = fields->time_ns,
		.sampled_ns = MIN(fields->sampled_ns, fields->time_ns),
		.stack = record->stack,
		.samples = g_array_new(FALSE, FALSE, sizeof(struct slow_sample)),
	};
	g_hash_table_insert(log->open_calls, record->thread, call);
	log->slow_count++;
}

/* A kernel event may lack the contexts that tell its thread. */
static bool record_is_selected(struct call_log *log, const struct record *record)
{
	struct selector *selector = &log->selector;

	return selector_has_time(selector, record->time_ns) &&
	       (record->thread ? selector_judge(selector, record->thread).is_selected
			       : !selector->threads.count && !selector->processes.count);
}

void call_log_add(struct call_log *log, const struct record *record)
{
	if (!log->has_begun)
		log->selector.begin_ns = record->time_ns;
	log->has_begun = true;
	if (record->kind != RECORD_EVENT)
		return;
	if (!record->call && log->counts_kernel_events && stack_has_frames(record->kernel_stack) &&
	    record_is_selected(log, record))
		probe_count(log, record->event_name, record->kernel_stack, true);
	if (!record->call || !record->thread)
		return;

	struct call_fields fields = *record->call_fields;
	struct slow_call *open = g_hash_table_lookup(log->open_calls, record->thread);

	if (open && record->call == CALL_SAMPLE && !strcmp(open->name, fields.name)) {
		struct slow_sample sample = {record->kernel_stack, fields.state, fields.time_ns};

		g_array_append_val(open->samples, sample);
	} else if (open && record->call == CALL_SLOW) {
		g_hash_table_steal(log->open_calls, record->thread);
		slow_call_keep(NULL, open, log);
	}
	if (!record_is_selected(log, record))
		return;
	if (record->call == CALL_PROBE)
		probe_count(log, fields.name, record->stack, false);
	else if (record->call == CALL_SLOW)
		slow_call_open(log, record, &fields);
}

static int probe_compare(const void *left, const void *right)
{
	const struct probe_site *a = left, *b = right;

	return strcmp(a->name, b->name) ?: (a->hits < b->hits) - (a->hits > b->hits);
}

int slow_sample_compare(const void *left, const void *right)
{
	const struct slow_sample *a = left, *b = right;

	return (a->time_ns < b->time_ns) - (a->time_ns > b->time_ns);
}

/* The provider may send one stack in several parts. */
static void samples_rank(GArray *samples)
{
	struct slow_sample *all = (struct slow_sample *)samples->data;
	struct id_map places = {0};
	guint count = 0;

	for (guint i = 0; i < samples->len; i++) {
		uint32_t at =
			id_map_intern(&places, id_pair(all[i].kernel_stack, all[i].state), count);

		if (at == count)
			all[count++] = all[i];
		else
			all[at].time_ns += all[i].time_ns;
	}
	id_map_clear(&places);
	g_array_sort(g_array_set_size(samples, count), slow_sample_compare);
}

void call_log_finish(struct call_log *log, bool (*selects)(uint32_t stack, void *data), void *data)
{
	g_hash_table_foreach_steal(log->open_calls, slow_call_keep, log);
	for (guint i = log->probes->len; i--;)
		if (!selects(g_array_index(log->probes, struct probe_site, i).stack, data))
			g_array_remove_index_fast(log->probes, i);
	g_array_sort(log->probes, probe_compare);
	for (guint i = log->slow_calls->len; i--;) {
		struct slow_call *call = log->slow_calls->pdata[i];

		samples_rank(call->samples);
		if (!selects(call->stack, data)) {
			g_ptr_array_remove_index_fast(log->slow_calls, i);
			log->slow_count--;
		}
	}
	slow_calls_trim(log);
}
