#include "analyzer/record/process_table.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/proc_stat.h"

bool process_table_find(pid_t pid, struct process_entry *entry)
{
	g_auto(GStrv) fields = proc_stat_read(pid);

	if (!fields)
		return false;
	/* A process whose first thread has ended looks like a zombie while others run on. */
	if (strchr("ZX", *fields[PROC_STAT_STATE]) &&
	    proc_stat_number(fields, PROC_STAT_THREADS) <= 1)
		return false;

	entry->pid = pid;
	entry->parent = (pid_t)proc_stat_number(fields, PROC_STAT_PARENT);
	entry->stack_start = proc_stat_number(fields, PROC_STAT_STACK);
	entry->leader = (pid_t)proc_stat_number(fields, PROC_STAT_SESSION);
	entry->start_ticks = proc_stat_number(fields, PROC_STAT_START);
	g_strlcpy(entry->name, fields[PROC_STAT_NAME], sizeof(entry->name));
	return true;
}

/** @wanted spares reading the files of what may be thousands of other processes. */
static GArray *table_list(bool (*wanted)(pid_t pid, void *key), void *key)
{
	GArray *table = g_array_new(FALSE, FALSE, sizeof(struct process_entry));
	g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
	const char *name;

	while (folder && (name = g_dir_read_name(folder))) {
		pid_t pid = g_ascii_strtoll(name, NULL, 10);
		struct process_entry entry;

		if (pid > 0 && wanted(pid, key) && process_table_find(pid, &entry))
			g_array_append_val(table, entry);
	}
	return table;
}

static bool is_child(pid_t pid, G_GNUC_UNUSED void *key)
{
	siginfo_t info;

	return !waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT);
}

GArray *process_table_children(void)
{
	return table_list(is_child, NULL);
}

static bool is_in_session(pid_t pid, void *leader)
{
	return getsid(pid) == *(pid_t *)leader;
}

GArray *process_table_session(pid_t leader)
{
	return table_list(is_in_session, &leader);
}

struct pid_sets {
	GHashTable *old, *all;
};

static bool is_new(pid_t pid, void *key)
{
	struct pid_sets *sets = key;

	g_hash_table_add(sets->all, GINT_TO_POINTER(pid));
	return !sets->old || !g_hash_table_contains(sets->old, GINT_TO_POINTER(pid));
}

GArray *process_table_news(GHashTable *old, GHashTable *all)
{
	return table_list(is_new, &(struct pid_sets){old, all});
}

static bool is_descendant(pid_t pid, void *ancestor)
{
	struct process_entry entry = {.parent = pid};

	while (entry.parent > 1 && process_table_find(entry.parent, &entry))
		if (entry.parent == *(pid_t *)ancestor)
			return true;
	return false;
}

GArray *process_table_descendants(pid_t ancestor)
{
	return table_list(is_descendant, &ancestor);
}
