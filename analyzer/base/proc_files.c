#include "analyzer/base/proc_files.h"

#include <string.h>

char *proc_read(pid_t pid, const char *name, size_t *bytes)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *text = NULL;

	g_file_get_contents(path, &text, bytes, NULL);
	return text;
}

const char *proc_status_find(const char *status, const char *key)
{
	/* The kernel escapes a newline in the name, which is the first line. */
	g_autofree char *label = g_strdup_printf("\n%s:\t", key);
	const char *line = status ? g_strstr_len(status, -1, label) : NULL;

	return line ? line + strlen(label) : "";
}

GArray *proc_threads(pid_t pid)
{
	GArray *threads = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		pid_t tid = g_ascii_strtoll(name, NULL, 10);

		g_array_append_val(threads, tid);
	}
	return threads;
}

bool proc_thread_lives(pid_t tid)
{
	g_autofree char *status = proc_read(tid, "status", NULL);

	return !strchr("ZX", *proc_status_find(status, "State"));
}

pid_t proc_living_thread(pid_t pid)
{
	if (proc_thread_lives(pid))
		return pid;

	g_autoptr(GArray) threads = proc_threads(pid);

	for (guint i = 0; i < threads->len; i++)
		if (proc_thread_lives(g_array_index(threads, pid_t, i)))
			return g_array_index(threads, pid_t, i);
	return 0;
}

/* A line reads "START-END PERMISSIONS OFFSET DEVICE INODE   PATH". */
struct proc_mapping proc_mapping_parse(char *line)
{
	struct proc_mapping mapping = {.start = g_ascii_strtoull(line, &line, 16)};

	mapping.end = g_ascii_strtoull(line + 1, &line, 16);
	mapping.is_writable = line[strlen(" r")] == 'w';
	mapping.is_executable = line[strlen(" rw")] == 'x';
	mapping.is_shared = line[strlen(" rwx")] == 's';
	mapping.offset = g_ascii_strtoull(line + strlen(" rwxp"), &line, 16);
	mapping.inode = g_ascii_strtoull(strchrnul(line + 1, ' '), &line, 10);
	*strchrnul(line, '\n') = '\0';
	mapping.path = line + strspn(line, " ");
	return mapping;
}
