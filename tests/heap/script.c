#include "tests/heap/script.h"

struct script *script_create(const struct selection *selection)
{
	struct script *script = g_new0(struct script, 1);

	script->model = model_create(selection ?: &(struct selection){0});
	for (int i = 0; i < SCRIPT_PROCESSES; i++)
		script->processes[i] = (struct trace_process){
			.index = i, .host = "", .pid = 100 + i, .name = "program", .path = ""};
	for (int i = 0; i < SCRIPT_THREADS; i++)
		script->threads[i] = (struct trace_thread){
			.index = i,
			.process = &script->processes[i / SCRIPT_THREADS_EACH],
			.tid = 200 + i,
			.name = "program",
		};
	return script;
}

void script_destroy(struct script *script)
{
	model_destroy(script->model);
	g_free(script);
}

void script_record(struct script *script, int thread, struct record record)
{
	record.time_ns = script->time_ns += 1000;
	record.thread = &script->threads[thread];
	record.process = record.thread->process;
	model_take(&record, script->model);
}

void script_op(struct script *script, int thread, uint32_t stack, struct wire_op op)
{
	script_record(script, thread, (struct record){.kind = RECORD_OP, .stack = stack, .op = op});
}

void script_malloc(struct script *script, int thread, uint32_t stack, uint64_t ptr, uint64_t size)
{
	script_op(script, thread, stack,
		  (struct wire_op){.type = WIRE_OP_MALLOC, .ptr = ptr, .size = size});
}

void script_free(struct script *script, int thread, uint64_t ptr)
{
	script_op(script, thread, 0, (struct wire_op){.type = WIRE_OP_FREE, .ptr = ptr});
}

void script_event(struct script *script, int thread, const char *name)
{
	script_record(script, thread,
		      (struct record){.kind = RECORD_EVENT, .event_name = g_intern_string(name)});
}

void script_end(struct script *script, int process, enum process_end end)
{
	int thread = process * SCRIPT_THREADS_EACH;

	script->processes[process].end = end;
	script_record(script, thread, (struct record){.kind = RECORD_PROCESS_END});
	script_record(script, thread, (struct record){.kind = RECORD_PROCESS_GONE});
}

struct figures stack_figures(const struct ledger *ledger, uint32_t stack)
{
	struct figures sum = {0};

	for (guint i = 0; i < ledger->cells->len; i++)
		if (ledger_cell(ledger, i)->stack == stack)
			ledger_add_to(&sum, ledger, i);
	return sum;
}
