#include "analyzer/collector/process_status.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/proc_files.h"
#include "analyzer/base/proc_stat.h"
#include "base/system.h"

/* The kernel's PF_EXITING. */
#define FLAG_EXITING 4

/* Returns 0 without the permission that the exit code also takes. */
static uint64_t namespace_of(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/ns/pid", pid);
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

/* The line NStgid lists a process's pid in each namespace, from that of /proc inwards. */
static GStrv pids_read(const char *process)
{
	g_autofree char *path = g_strdup_printf("/proc/%s/status", process);
	g_autofree char *status = NULL;

	g_file_get_contents(path, &status, NULL, NULL);

	const char *list = proc_status_find(status, "NStgid");
	g_autofree char *line = g_strndup(list, strcspn(list, "\n"));

	return g_strsplit(line, "\t", -1);
}

static pid_t inner_pid_of(const char *process)
{
	g_auto(GStrv) pids = pids_read(process);

	return *pids ? (pid_t)g_ascii_strtoll(pids[g_strv_length(pids) - 1], NULL, 10) : 0;
}

/* It may be that of an outer one. */
static bool proc_is_of_our_namespace(void)
{
	g_auto(GStrv) pids = pids_read("self");

	return g_strv_length(pids) == 1;
}

pid_t process_status_find(uint64_t pid_ns, pid_t pid)
{
	if (pid_ns == pid_namespace_read() && proc_is_of_our_namespace()) {
		g_autofree char *name = g_strdup_printf("%d", pid);

		return inner_pid_of(name) == pid && (namespace_of(pid) ?: pid_ns) == pid_ns ? pid
											    : -1;
	}

	g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);

	for (const char *name; pid_ns && folder && (name = g_dir_read_name(folder));) {
		pid_t outer = (pid_t)g_ascii_strtoll(name, NULL, 10);

		if (outer > 0 && namespace_of(outer) == pid_ns && inner_pid_of(name) == pid)
			return outer;
	}
	return -1;
}

uint64_t process_status_resident_bytes(pid_t pid)
{
	g_autofree char *text = proc_read(pid, "statm", NULL);
	/* The second figure counts resident pages. */
	const char *figure = text ? strchr(text, ' ') : NULL;

	return figure ? g_ascii_strtoull(figure, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
}

enum process_state process_status_read(pid_t pid, int *status)
{
	g_auto(GStrv) fields = proc_stat_read(pid);

	if (!fields)
		return STATE_UNKNOWN;
	if (!(proc_stat_number(fields, PROC_STAT_FLAGS) & FLAG_EXITING))
		return STATE_RUNNING;
	if (proc_stat_number(fields, PROC_STAT_THREADS) > 1)
		return STATE_WITHOUT_MAIN_THREAD;
	*status = (int)proc_stat_number(fields, PROC_STAT_EXIT_CODE);

	bool is_zombie = *fields[PROC_STAT_STATE] == 'Z';

	/* The code is there once it is a zombie, and reads as 0 without permission. */
	return *status || (is_zombie && namespace_of(pid)) ? STATE_ENDED : STATE_UNKNOWN;
}
