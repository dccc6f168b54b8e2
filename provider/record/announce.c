#include "record/announce.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "base/assertion.h"
#include "base/census_guide.h"
#include "base/notice.h"
#include "base/phase.h"
#include "base/settings.h"
#include "base/system.h"
#include "record/ring_writer.h"

static struct wire_process process;

/* What the audience has been told. Each moves only after its events, under tables_lock. */
static uint64_t told_audience;
static const struct loaded_module *told_module;
static uint32_t told_modules, told_notices;
/* A signal handler that emits may have interrupted the telling. */
static bool is_under_way;

uint64_t announce_reset(int32_t parent_pid, bool is_forked, bool is_from_start)
{
	process = (struct wire_process){
		.instance = walker_hash(trace_clock_now(), own_pid),
		.sample_bytes = settings.sample_bytes,
		.parent_pid = parent_pid,
		.forked = is_forked,
		.late = !is_from_start,
	};
	told_audience = 0;
	is_under_way = false;
	census_guide.instance = process.instance;
	census_guide.pid = own_pid;
	return process.instance;
}

static void name_emit(int32_t tid, uint32_t serial, const char *name)
{
	outlet_emit(&(struct wire_event){.type = WIRE_EVENT_THREAD_NAME,
					 .thread = {tid, serial},
					 .name = name},
		    NULL);
}

static bool process_emit(void)
{
	const struct loaded_module *executable = module_at(getauxval(AT_ENTRY));
	const char *name = program_invocation_short_name;
	const char *path = executable ? executable->path : "";

	/* Before libc's constructor, the name is not there yet. */
	if (!*name && strrchr(path, '/'))
		name = strrchr(path, '/') + 1;
	if (!outlet_emit(&(struct wire_event){.type = WIRE_EVENT_PROCESS,
					      .process = process,
					      .name = name,
					      .text = path},
			 NULL))
		return false;
	process.late = true;
	FOR_EACH_THREAD (thread)
		if (thread->tid && thread->name[0])
			name_emit(thread->tid, thread->serial, thread->name);
	told_module = NULL;
	STORE_RELAXED(told_modules, 0);
	STORE_RELAXED(told_notices, 0);
	return true;
}

static bool module_emit(const struct loaded_module *module)
{
	struct wire_event event = {
		.type = WIRE_EVENT_MODULE,
		.text = module->path,
		.module = {.id = module->id,
			   .bias = module->image.bias,
			   .start = module->image.range.start,
			   .end = module->image.range.end,
			   .since = module->since,
			   .until = module->until,
			   .file_bytes = module->file_bytes,
			   .file_mtime_ns = module->file_mtime_ns,
			   .build_id_size = module->build_id_size},
	};

	memcpy(event.module.build_id, module->build_id, module->build_id_size);
	return outlet_emit(&event, NULL);
}

static bool description_emit(void)
{
	uint64_t audience = outlet_audience();

	if (told_audience != audience && !process_emit())
		return false;
	STORE_RELEASE(told_audience, audience);
	for (const struct loaded_module *module = told_module ? told_module->next : modules_first();
	     module; module = module->next) {
		if (!module_emit(module))
			return false;
		told_module = module;
		STORE_RELEASE(told_modules, module->id);
	}
	for (; told_notices < notices_count(); STORE_RELEASE(told_notices, told_notices + 1)) {
		struct wire_event notice = notice_at(told_notices);

		if (!outlet_emit(&notice, NULL))
			return false;
	}
	return true;
}

static bool description_is_told(void)
{
	return LOAD_ACQUIRE(told_audience) == outlet_audience() &&
	       LOAD_ACQUIRE(told_modules) == LOAD_RELAXED(modules_count) &&
	       LOAD_ACQUIRE(told_notices) == notices_count();
}

static void name_take(int32_t tid, const char *name)
{
	char cut[THREAD_NAME_BYTES] = "";

	memcpy(cut, name, strnlen(name, sizeof(cut) - 1));
	name_emit(tid, thread_rename(tid, cut), cut);
}

bool announce_update(struct thread_state *thread)
{
	bool is_told = description_is_told();

	ASSERT(self.guard);
	if (UNLIKELY(!is_told)) {
		lock_take(&tables_lock);
		if (!is_under_way && self_is_current()) {
			is_under_way = true;
			is_told = description_emit();
			is_under_way = false;
		}
		lock_release(&tables_lock);
	}
	if (UNLIKELY(!thread->name[0]) && !(self.guard & GUARD_TRACER) && is_told) {
		char name[THREAD_NAME_BYTES] = "";

		if (!LOAD_RELAXED(is_sandboxed))
			SYSTEM_CALL(SYS_prctl, PR_GET_NAME, name);
		name_take(thread->tid, name[0] ? name : "?");
	}
	return is_told;
}

void announce_thread(struct thread_state *thread)
{
	if (LOAD_RELAXED(cycles_thread) != thread)
		cycles_stop();
	if (!thread->name[0] && outlet_section_enter(thread)) {
		announce_update(thread);
		outlet_section_leave(thread);
	}
}

struct thread_state *announce_section_open(void)
{
	struct thread_state *thread = outlet_is_open() ? thread_current() : NULL;

	if (!thread || !outlet_section_enter(thread))
		return NULL;
	announce_update(thread);
	return thread;
}

void announce_event(const struct wire_event *event)
{
	TRACER_SCOPE(entry);
	struct thread_state *thread = announce_section_open();

	if (!thread)
		return;
	if (event)
		outlet_emit(event, NULL);
	outlet_section_leave(thread);
}

void announce_mark(enum wire_event_type type, const char *name, const void *caller)
{
	TRACER_SCOPE(entry);
	struct thread_state *thread = announce_section_open();

	if (!thread)
		return;
	cycles_stop();
	clock_await_tick();
	outlet_emit(&(struct wire_event){.type = type, .name = name}, caller);
	clock_await_tick();
	outlet_section_leave(thread);
}

void announce_thread_name(int32_t tid, const char *name)
{
	TRACER_SCOPE(entry);
	struct thread_state *thread = announce_section_open();

	if (thread) {
		name_take(tid, name);
		outlet_section_leave(thread);
	} else if (phase_get() == PHASE_ACTIVE) {
		thread_rename(tid, name);
	}
}
