#include "tests/trace/stage.h"

#include <inttypes.h>

#include "analyzer/trace/completeness.h"
#include "analyzer/trace/manifest.h"
#include "analyzer/trace/operations.h"
#include "provider/wire/packed_encoder.h"

static void record_note(const struct record *record, void *data)
{
	static const char *const words[] = {
		[RECORD_PROCESS_END] = "end",
		[RECORD_PROCESS_RESUMED] = "resumed",
		[RECORD_PROCESS_GONE] = "gone",
	};
	struct stage *stage = data;

	lifetime_show(&stage->state, record);
	g_assert_cmpint(record->time_ns, >=, stage->shown_ns);
	stage->shown_ns = record->time_ns;
	if (stage->shown->len)
		g_string_append_c(stage->shown, ' ');
	if (record->kind == RECORD_OP)
		g_string_append_printf(stage->shown, "%" PRIu64, record->op.size);
	else
		g_string_append(stage->shown, record->label ?: words[record->kind]);
	if (stage->pauses)
		timeline_pause(stage->state.timeline);
}

static void message_release(G_GNUC_UNUSED const struct bt_message *message)
{
}

struct stage *stage_create(void)
{
	struct stage *stage = g_new0(struct stage, 1);
	const struct timeline_hooks hooks = {record_note, stage,           record_note,
					     stage,       message_release, NULL};

	trace_state_init(&stage->state, &hooks, false);
	stage->state.start_ns = 0;
	stage->shown = g_string_new(NULL);
	stage_at(stage, 0, 0);
	return stage;
}

void stage_destroy(struct stage *stage)
{
	trace_state_deinit(&stage->state);
	manifest_destroy(stage->manifest);
	g_string_free(stage->shown, TRUE);
	g_free(stage);
}

void stage_at(struct stage *stage, int64_t now_ms, int64_t event_ms)
{
	stage->state.now_ns = now_ms * NS_PER_MS;
	stage->state.event_ns = event_ms * NS_PER_MS;
}

struct process *stage_find(struct stage *stage, int32_t pid)
{
	return lifetime_find(&stage->state, &(struct process_key){g_intern_string(""), 0, pid});
}

struct process *stage_announce(struct stage *stage, int32_t pid, struct watermark *collector,
			       struct announcement announcement)
{
	struct process *process = stage_find(stage, pid);

	announcement.form = announcement.form ?: FORM_PACKED;
	announcement.instance = announcement.instance ?: 1;
	announcement.is_collected = collector != NULL;
	announcement.name = announcement.path = "program";
	process->manifest = stage->manifest;
	process = lifetime_announce(&stage->state, process, &announcement, collector);
	process->clock.cycles_per_s = NS_PER_S;
	return process;
}

void stage_batch(struct stage *stage, struct process *process, int32_t tid, const int *times_ms,
		 size_t count)
{
	static struct packed_encoder encoder;
	struct thread *thread = process_thread(process, tid);
	struct wire_op ops[16] = {0};

	g_assert_cmpuint(count, <=, G_N_ELEMENTS(ops));
	for (size_t i = 0; i < count; i++)
		ops[i] = (struct wire_op){
			.time = times_ms[i] * NS_PER_MS, .ptr = 16, .size = times_ms[i]};
	g_assert_cmpuint(packed_encode_batch(&encoder, ops, UINT32_MAX, 0, count), ==, count);
	packed_pad(&encoder);
	operations_take_batch(
		&stage->state, thread, thread->next_sequence,
		&(struct batch_bytes){ops[0].time, count, encoder.data, encoder.size, false});
}

void stage_mark(struct stage *stage, struct process *process, const char *name)
{
	trace_state_add(&stage->state, process,
			(struct record){.kind = RECORD_EVENT, .label = g_intern_string(name)});
}

void stage_end(struct stage *stage, struct process *process, enum wire_end reason, int status)
{
	enum event_form form = process->life.is_packed ? FORM_PACKED : FORM_PER_CALL;
	const struct ending ending = {.form = form,
				      .reason = reason,
				      .status = status,
				      .emitted = process->tally.seen[form],
				      .path = "next"};

	lifetime_end(&stage->state, process, &ending);
}

static const char *shown_until(struct stage *stage, int64_t now_ns)
{
	g_string_truncate(stage->shown, 0);
	timeline_advance(stage->state.timeline, now_ns);
	return stage->shown->str;
}

const char *stage_advance(struct stage *stage)
{
	return shown_until(stage, stage->state.now_ns);
}

const char *stage_finish(struct stage *stage)
{
	stage->state.event_ns = stage->state.now_ns;
	lifetime_finish(&stage->state);
	return shown_until(stage, TIME_MAX_NS);
}

const char *stage_verdict(struct stage *stage)
{
	const struct warning_list *gaps = &stage->state.findings.gaps;
	g_autoptr(GPtrArray) manifests = g_ptr_array_new();

	if (stage->manifest)
		g_ptr_array_add(manifests, stage->manifest);
	stage_finish(stage);
	g_string_assign(stage->shown,
			completeness_decide(&stage->state, manifests) ? "complete" : "");
	for (guint i = 0; i < gaps->items->len; i++)
		g_string_append_printf(stage->shown, "%s%s", stage->shown->len ? " " : "",
				       warning_list_at(gaps, i)->kind);
	return stage->shown->str;
}
