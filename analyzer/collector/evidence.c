#include "analyzer/collector/evidence.h"

#include <string.h>

#include "analyzer/trace/completeness.h"
#include "analyzer/trace/lifetime.h"
#include "analyzer/trace/manifest.h"
#include "analyzer/trace/operations.h"
#include "analyzer/trace/spawns.h"

static struct trace_state state;
static struct manifest *manifest;
static struct watermark *collector;

static void record_take(const struct record *record, G_GNUC_UNUSED void *data)
{
	lifetime_show(&state, record);
	if (record->kind == RECORD_PROCESS_GONE)
		process_release(process_of(record->process));
}

void evidence_begin(bool is_attached)
{
	trace_state_init(&state, &(struct timeline_hooks){.record = record_take}, false);
	collector = timeline_add_collector(state.timeline);
	manifest = manifest_create("");
	manifest->attached = is_attached;
}

/* The clock counts nanoseconds, and nothing but a time in a warning depends on that. */
static void time_set(uint64_t time)
{
	state.event_ns = (int64_t)MIN(time, (uint64_t)TIME_MAX_NS - 1);
	state.now_ns = MAX(state.now_ns, state.event_ns);
	if (state.start_ns == TIME_MIN_NS)
		state.start_ns = state.now_ns;
}

static struct process *process_find(const struct wire_origin *origin)
{
	time_set(origin->at);
	if (!origin->pid)
		return NULL;

	struct process *process =
		lifetime_find(&state, &(struct process_key){"", origin->pid_ns, origin->pid});

	process->manifest = manifest;
	process->last_ns = state.now_ns;
	return process;
}

void evidence_take_event(const struct wire_origin *origin, const struct wire_event *event)
{
	struct process *process = process_find(origin);
	const char *name = event->name ?: "";
	const char *text = event->text ?: "";

	if (event->type == WIRE_EVENT_NOTICE) {
		trace_state_notice(&state, process, name, event->is_lossy, text);
	} else if (process && event->type == WIRE_EVENT_PROCESS) {
		const struct announcement announcement = {
			.form = FORM_PACKED,
			.instance = event->process.instance,
			.parent_pid = event->process.parent_pid,
			.is_forked = event->process.forked,
			.is_late = event->process.late,
			.is_collected = true,
			.name = name,
			.path = text,
		};

		lifetime_announce(&state, process, &announcement, collector);
	} else if (process && event->type == WIRE_EVENT_PROCESS_END) {
		const struct ending ending = {
			.form = FORM_PACKED,
			.reason = event->end.reason,
			.status = event->end.status,
			.emitted = event->end.emitted[WIRE_FORM_PACKED],
			.path = text,
		};

		lifetime_end(&state, process, &ending);
	} else if (process && event->type == WIRE_EVENT_SPAWN) {
		spawns_take(&state, process, event->child.pid, text);
	}
}

void evidence_take_batch(const struct wire_origin *origin, const struct wire_packed *batch)
{
	struct process *process = process_find(origin);

	if (process)
		operations_take_batch(&state, process_thread(process, batch->tid), batch->first,
				      &(struct batch_bytes){0});
}

void evidence_take_watermark(uint64_t time)
{
	time_set(time);
	timeline_mark_collector(state.timeline, collector, state.event_ns, state.now_ns);
	timeline_advance(state.timeline, state.now_ns);
}

struct control_verdict evidence_end(int32_t command_pid)
{
	const struct warning_list *gaps = &state.findings.gaps;
	g_autoptr(GPtrArray) manifests =
		g_ptr_array_new_with_free_func((GDestroyNotify)manifest_destroy);
	struct control_verdict verdict = {0};

	manifest->pid = command_pid;
	g_ptr_array_add(manifests, manifest);
	state.event_ns = state.now_ns;
	lifetime_finish(&state);
	timeline_advance(state.timeline, TIME_MAX_NS);
	verdict.is_complete = completeness_decide(&state, manifests);
	for (guint i = 0; i < MIN(gaps->items->len, G_N_ELEMENTS(verdict.gaps)); i++)
		g_strlcpy(verdict.gaps[i], warning_list_at(gaps, i)->message,
			  sizeof(*verdict.gaps));
	trace_state_deinit(&state);
	return verdict;
}
