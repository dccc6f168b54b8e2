/* The machine's living processes, from /proc. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_entry {
	pid_t pid, parent;
	/** The leader of its session, in the sense of setsid(). */
	pid_t leader;
	/** Since boot. Tells apart the processes that have had one pid. */
	uint64_t start_ticks;
	/** Changes when it starts another program. 0 in the middle of that, or without permission.
	 */
	uint64_t stack_start;
	char name[16];
};

/** Returns false if @pid has ended, whether or not its parent has reaped it. */
bool process_table_find(pid_t pid, struct process_entry *entry);

/** These return an array of struct process_entry that the caller owns. */
GArray *process_table_children(void);
GArray *process_table_session(pid_t leader);
GArray *process_table_descendants(pid_t ancestor);
/** Those whose pids are not in the set @old, which may be NULL. All pids are added to @all. */
GArray *process_table_news(GHashTable *old, GHashTable *all);

static inline const struct process_entry *process_table_at(const GArray *table, guint index)
{
	return &g_array_index(table, struct process_entry, index);
}
