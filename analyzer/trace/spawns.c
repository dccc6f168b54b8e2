#include "analyzer/trace/spawns.h"

/** A child can announce itself this long before its parent tells of it. */
#define SPAWN_RACE_NS (10 * NS_PER_S)

static GArray *spawns_of(struct trace_state *state, int32_t pid)
{
	return pid ? state->spawns : state->nameless_spawns;
}

/* With @pid 0, only those of @parent match. Returns whether there was one. */
static bool spawn_forget(struct trace_state *state, const struct process *parent, int32_t pid)
{
	GArray *spawns = spawns_of(state, pid);

	for (guint i = spawns->len; i-- > 0;) {
		const struct spawn *spawn = &g_array_index(spawns, struct spawn, i);

		if (spawn->pid == pid && (pid ? spawn->parent->shown.host == parent->shown.host
					      : spawn->parent == parent)) {
			g_array_remove_index(spawns, i);
			return true;
		}
	}
	return false;
}

static struct process *newest_find(struct trace_state *state, const char *host, int32_t pid)
{
	return process_set_find_newest(&state->processes, &(struct process_key){host, 0, pid});
}

/* Returns the first image of the child @pid if it has announced itself lately, or NULL. */
static struct process *child_find(struct trace_state *state, const char *host, int32_t pid)
{
	struct process *child = newest_find(state, host, pid);

	while (child && child->life.predecessor)
		child = child->life.predecessor;
	return child && child->life.is_announced && state->now_ns - child->first_ns <= SPAWN_RACE_NS
		       ? child
		       : NULL;
}

void spawns_take(struct trace_state *state, struct process *parent, int32_t pid, const char *path)
{
	struct spawn spawn = {parent, pid, process_set_intern(&state->processes, path)};
	struct process *child = pid ? child_find(state, parent->shown.host, pid) : NULL;

	if (pid || !*path)
		spawn_forget(state, parent, pid);
	if (*path && child)
		child->life.awaits_spawn = false;
	else if (*path)
		g_array_append_val(spawns_of(state, pid), spawn);
}

void spawns_take_child(struct trace_state *state, struct process *child)
{
	if (spawn_forget(state, child, child->shown.pid))
		child->life.awaits_spawn = false;
}

/* A child of popen() whose parent ends at once has another parent by the time that it starts. */
static bool child_answers(struct trace_state *state, const struct process *child,
			  const struct process *parent)
{
	if (!child->life.awaits_spawn || child->shown.host != parent->shown.host ||
	    child->manifest != parent->manifest)
		return false;
	return child->shown.parent_pid == parent->shown.pid ||
	       (parent->manifest && child->first_ns > parent->first_ns &&
		!newest_find(state, child->shown.host, child->shown.parent_pid));
}

void spawns_settle(struct trace_state *state)
{
	g_autoptr(GPtrArray) children = g_ptr_array_new();

	for (guint i = 0; i < state->processes.all->len; i++) {
		struct process *process = state->processes.all->pdata[i];

		if (process->life.awaits_spawn)
			g_ptr_array_add(children, process);
	}
	for (guint i = state->nameless_spawns->len; i-- > 0;) {
		const struct spawn *spawn = &g_array_index(state->nameless_spawns, struct spawn, i);
		guint end = children->len;

		while (end && !child_answers(state, children->pdata[end - 1], spawn->parent))
			end--;
		if (end)
			g_ptr_array_remove_index(children, end - 1);
		else
			g_array_append_val(state->spawns, *spawn);
	}
}
