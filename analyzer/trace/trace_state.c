#include "analyzer/trace/trace_state.h"

#include <string.h>

void trace_state_init(struct trace_state *state, const struct timeline_hooks *hooks,
		      bool waits_for_modules)
{
	*state = (struct trace_state){
		.stacks = stack_table_create(),
		.spawns = g_array_new(FALSE, FALSE, sizeof(struct spawn)),
		.nameless_spawns = g_array_new(FALSE, FALSE, sizeof(struct spawn)),
		.now_ns = TIME_MIN_NS,
		.event_ns = TIME_MIN_NS,
		.start_ns = TIME_MIN_NS,
	};
	findings_init(&state->findings);
	losses_init(&state->losses);
	census_schedule_init(&state->censuses);
	module_set_init(&state->modules);
	process_set_init(&state->processes, state->stacks);
	state->timeline = timeline_create(&state->processes, hooks, waits_for_modules);
}

void trace_state_deinit(struct trace_state *state)
{
	timeline_destroy(state->timeline);
	g_queue_clear(&state->ended);
	g_array_unref(state->spawns);
	g_array_unref(state->nameless_spawns);
	process_set_deinit(&state->processes);
	module_set_deinit(&state->modules);
	stack_table_destroy(state->stacks);
	losses_deinit(&state->losses);
	census_schedule_deinit(&state->censuses);
	findings_deinit(&state->findings);
}

void trace_state_add(struct trace_state *state, struct process *process, struct record record)
{
	record.time_ns = trace_state_time(state, process);
	record.process = process ? &process->shown : NULL;
	timeline_add(state->timeline, &record);
}

void trace_state_name_thread(struct trace_state *state, struct thread *thread, const char *name)
{
	thread->heard_ns = state->now_ns;
	if (!strcmp(thread->newest_name, name))
		return;
	name = g_intern_string(name);
	/* Its first operation can be a little older than the event that names it. */
	if (!*thread->newest_name && thread->shown.index == NO_INDEX)
		thread->shown.name = name;
	thread->newest_name = name;
	trace_state_add(state, process_of(thread->shown.process),
			(struct record){.kind = RECORD_THREAD_NAME,
					.thread = &thread->shown,
					.label = name});
}

void trace_state_damage(struct trace_state *state, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	findings_add(&state->findings, FINDING_DAMAGE, NULL, "%s", message);
	losses_cover(&state->losses, NULL, TIME_MAX_NS);
}

void trace_state_notice(struct trace_state *state, struct process *process, const char *kind,
			bool lossy, const char *message)
{
	findings_relay(&state->findings, process ? &process->shown : NULL, kind, lossy, message);
	if (lossy && !process)
		losses_cover(&state->losses, NULL, TIME_MAX_NS);
}
