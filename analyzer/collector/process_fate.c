#include "analyzer/collector/process_fate.h"

#include <sys/wait.h>

#include "analyzer/collector/process_status.h"
#include "base/system.h"

/* How long a parent that has reaped a process may take to say so, on a busy machine. */
#define MAX_PENDING_NS (500 * NS_PER_MS)
#define UNKNOWN_PROGRAM "(a program, by a raw system call)"

static enum process_fate fate_tell(struct guest_process *process, enum wire_end reason, int status,
				   const char *path, uint64_t at)
{
	guest_process_end(process, reason, status, path,
			  MAX(at, MAX(process->last_time, process->last_alive)));
	return FATE_ENDED;
}

static enum process_fate status_tell(struct guest_process *process, int status, uint64_t at)
{
	return WIFSIGNALED(status) ? fate_tell(process, WIRE_END_SIGNAL, WTERMSIG(status), "", at)
				   : fate_tell(process, WIRE_END_EXIT, WEXITSTATUS(status), "", at);
}

static const struct child_end *child_end_find(const struct guest_process *process)
{
	const GArray *ends = process->context->child_ends;

	for (guint i = ends->len; i-- > 0;) {
		const struct child_end *end = &g_array_index(ends, struct child_end, i);

		if (end->pid == process->owner.pid && end->pid_ns == process->owner.pid_ns &&
		    end->at >= process->owner.since)
			return end;
	}
	return NULL;
}

bool process_fate_has_stranded_rings(struct guest_process *process, bool has_successor)
{
	bool has_others = false;
	int status = 0;

	for (guint i = 0; i < process->rings->len; i++) {
		const struct guest_ring *ring = process->rings->pdata[i];

		if (!ring->has_ended && ring->owner.tid == ring->owner.pid)
			return false;
		has_others |= !ring->has_ended;
	}
	if (!has_others || !process->has_main_ring)
		return false;
	if (has_successor || child_end_find(process))
		return true;

	enum process_state state = process_status_read(guest_process_shown_pid(process), &status);

	if (state == STATE_UNKNOWN)
		return process->told.is_told && process->told.end.reason == WIRE_END_EXEC;
	return state != STATE_WITHOUT_MAIN_THREAD;
}

enum process_fate process_fate_settle(struct guest_process *process, uint64_t now,
				      bool has_successor)
{
	const struct told_end *told = &process->told;
	int status = 0;

	if (told->is_told)
		return fate_tell(process, told->end.reason, told->end.status, told->path, told->at);
	if (has_successor)
		return fate_tell(process, WIRE_END_EXEC, 0, UNKNOWN_PROGRAM, 0);
	process->silent_since = process->silent_since ?: now;

	/* Whichever came first, the parent or the collector, is nearer to the moment itself. */
	const struct child_end *end = child_end_find(process);

	if (end)
		return status_tell(process, end->status, MIN(end->at, process->silent_since));

	enum process_state state = process_status_read(guest_process_shown_pid(process), &status);

	if (state == STATE_ENDED)
		return status_tell(process, status, process->silent_since);
	if (state == STATE_RUNNING && process->has_main_ring)
		return fate_tell(process, WIRE_END_EXEC, 0, UNKNOWN_PROGRAM, 0);
	if (state != STATE_RUNNING && now - process->silent_since < MAX_PENDING_NS)
		return FATE_PENDING;
	if (state == STATE_UNKNOWN)
		return fate_tell(process, WIRE_END_GONE, 0, "", process->silent_since);
	process->silent_since = 0;
	return FATE_ALIVE;
}
