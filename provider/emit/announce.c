#include "emit/announce.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/trace_clock.h"
#include "emit/notice.h"
#include "emit/stack_ids.h"

static struct process_event process;

/* What the audience has been told. Each moves only after its events, under tables_lock. */
static uint64_t told_audience;
static const struct module *told_module;
static uint32_t told_modules, told_stacks, told_notices;

void announce_reset(bool forked, bool is_from_start)
{
	process = (struct process_event){
		.instance = walker_hash(trace_clock_now(), getpid()),
		.parent_pid = getppid(),
		.forked = forked,
		.late = !is_from_start,
	};
	told_audience = 0;
}

static void process_announce(void)
{
	const struct module *executable = module_at(getauxval(AT_ENTRY));

	process.name = program_invocation_short_name;
	process.path = executable ? executable->path : "";
	emit_process(&process);
	process.late = true;
	FOR_EACH_THREAD (thread)
		if (thread->tid && thread->name[0])
			emit_thread_name(thread->tid, thread->name);
	told_module = NULL;
	STORE_RELAXED(told_modules, 0);
	STORE_RELAXED(told_notices, 0);
	STORE_RELAXED(told_stacks, WIRE_FIRST_STACK);
}

static void modules_announce(void)
{
	for (const struct module *module = told_module ? told_module->next : modules_first();
	     module; module = module->next) {
		emit_module(module);
		told_module = module;
		STORE_RELEASE(told_modules, module->id);
	}
}

static bool stack_encode(struct packed_encoder *encoder, uint32_t id)
{
	const struct stack_node *node = stack_node_at(id);
	const struct module *module = node->module;

	return packed_encode_stack(encoder, id, node->parent, module ? module->id : 0,
				   node->return_address - (module ? module->image.bias : 0));
}

static void stacks_announce(struct packed_encoder *encoder)
{
	uint32_t end = stack_ids_end();

	while (packed_is_enabled() && told_stacks < end) {
		struct packed_event event = {.first = told_stacks, .data = encoder->data};

		encoder->size = 0;
		while (event.first + event.count < end &&
		       stack_encode(encoder, event.first + event.count))
			event.count++;
		packed_pad(encoder);
		event.size = encoder->size;
		emit_stacks(&event);
		STORE_RELEASE(told_stacks, event.first + event.count);
	}
}

static bool is_up_to_date(void)
{
	return LOAD_ACQUIRE(told_audience) == events_audience() &&
	       LOAD_ACQUIRE(told_modules) == LOAD_RELAXED(modules_count) &&
	       LOAD_ACQUIRE(told_notices) == notices_count() &&
	       (!packed_is_enabled() || LOAD_ACQUIRE(told_stacks) == stack_ids_end());
}

void announce_update(struct thread *thread)
{
	if (UNLIKELY(!is_up_to_date())) {
		lock_take(&tables_lock);

		uint64_t audience = events_audience();

		if (told_audience != audience)
			process_announce();
		STORE_RELEASE(told_audience, audience);
		modules_announce();
		stacks_announce(&thread->encoder);
		for (; told_notices < notices_count();
		     STORE_RELEASE(told_notices, told_notices + 1))
			emit_notice(notice_at(told_notices));
		lock_release(&tables_lock);
	}
	if (UNLIKELY(!thread->name[0]) && !(self.guard & GUARD_TRACER)) {
		char name[THREAD_NAME_BYTES] = "";

		prctl(PR_GET_NAME, name);
		announce_thread_name(thread->tid, name[0] ? name : "?");
	}
}

void announce_thread_name(int32_t tid, const char *name)
{
	char cut[THREAD_NAME_BYTES] = "";

	memcpy(cut, name, strnlen(name, sizeof(cut) - 1));
	thread_rename(tid, cut);
	emit_thread_name(tid, cut);
}
