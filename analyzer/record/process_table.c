#include "analyzer/record/process_table.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/proc_files.h"

/** Places in /proc/PID/stat, counted from the field after the name. */
enum stat_field {
	STAT_STATE = 0,
	STAT_PARENT = 1,
	STAT_SESSION = 3,
	STAT_THREADS = 17,
	STAT_START = 19,
	STAT_STACK = 25,
};

bool process_table_find(pid_t pid, struct process_entry *entry)
{
	g_autofree char *text = proc_read(pid, "stat", NULL);

	if (!text)
		return false;

	/* The name may itself hold spaces and brackets. */
	char *name = strchr(text, '(');
	char *name_end = strrchr(text, ')');

	if (!name || !name_end || !name_end[1])
		return false;
	*name_end = '\0';

	g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", STAT_STACK + 2);

	if (g_strv_length(fields) <= STAT_STACK)
		return false;
	/* A process whose first thread has ended looks like a zombie while others run on. */
	if (strchr("ZX", fields[STAT_STATE][0]) &&
	    g_ascii_strtoll(fields[STAT_THREADS], NULL, 10) <= 1)
		return false;

	entry->pid = pid;
	entry->parent = g_ascii_strtoll(fields[STAT_PARENT], NULL, 10);
	entry->stack_start = g_ascii_strtoull(fields[STAT_STACK], NULL, 10);
	entry->leader = g_ascii_strtoll(fields[STAT_SESSION], NULL, 10);
	entry->start_ticks = g_ascii_strtoull(fields[STAT_START], NULL, 10);
	g_strlcpy(entry->name, name + 1, sizeof(entry->name));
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
