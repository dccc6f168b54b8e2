#include "analyzer/record/target.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/record/preload.h"
#include "analyzer/record/record_error.h"

static char *proc_read(pid_t pid, const char *name, size_t *bytes)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *text = NULL;

	g_file_get_contents(path, &text, bytes, NULL);
	return text;
}

/** Reads a file of strings that each end with a zero byte. */
static char **proc_read_strings(pid_t pid, const char *name)
{
	g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
	size_t bytes = 0;
	g_autofree char *text = proc_read(pid, name, &bytes);

	for (size_t at = 0; text && at < bytes; at += strlen(text + at) + 1)
		if (text[at])
			g_strv_builder_add(strings, text + at);
	return g_strv_builder_end(strings);
}

/** The line NStgid lists the process's pid in each namespace, innermost last. */
static pid_t inner_pid_read(pid_t pid)
{
	g_autofree char *status = proc_read(pid, "status", NULL);
	g_auto(GStrv) lines = g_strsplit(status ? status : "", "\n", -1);

	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, "NStgid:\t"))
			return g_ascii_strtoll(strrchr(*line, '\t'), NULL, 10);
	return pid;
}

static void environment_inspect(struct target *target)
{
	g_auto(GStrv) environment = proc_read_strings(target->entry.pid, "environ");
	/* A server that sets its title, as Redis does, overwrites what /proc shows. */
	bool intact =
		g_environ_getenv(environment, "PATH") || g_environ_getenv(environment, "HOME");
	const char *homes[] = {g_environ_getenv(environment, "LTTNG_HOME"),
			       g_environ_getenv(environment, "HOME"), g_getenv("LTTNG_HOME"),
			       g_get_home_dir()};

	target->may_block = !intact || g_environ_getenv(environment, "LTTNG_UST_ALLOW_BLOCKING");
	for (size_t i = 0; i < G_N_ELEMENTS(homes) && !target->lttng_home; i++)
		target->lttng_home = g_strdup(homes[i]);
}

bool target_inspect(struct target *target, pid_t pid, const char *provider, GError **error)
{
	g_autofree char *namespace_path = g_strdup_printf("/proc/%d/ns/pid", pid);
	struct stat namespace;

	*target = (struct target){0};
	if (!process_table_find(pid, &target->entry))
		return record_fail(error, RECORD_ERROR_FAILED, "there is no process %d", pid);

	g_autofree char *name = g_strescape(target->entry.name, NULL);
	g_autofree char *maps = proc_read(pid, "maps", NULL);

	if (!maps || stat(namespace_path, &namespace))
		return record_fail(error, RECORD_ERROR_FAILED,
				   "no permission to inspect process %d (%s): record as its user, "
				   "or as root",
				   pid, name);
	if (!strstr(maps, "/" PROVIDER_FILE_NAME))
		return record_fail(error, RECORD_ERROR_FAILED,
				   "process %d (%s) does not have the provider: launch it with "
				   "LD_PRELOAD=%s LTTNG_UST_ALLOW_BLOCKING=1",
				   pid, name, provider);

	target->inner_pid = inner_pid_read(pid);
	target->pid_namespace = namespace.st_ino;
	target->argv = proc_read_strings(pid, "cmdline");
	environment_inspect(target);
	return true;
}

void target_deinit(struct target *target)
{
	g_clear_pointer(&target->argv, g_strfreev);
	g_clear_pointer(&target->lttng_home, g_free);
}

bool target_runs(const struct target *target)
{
	struct process_entry entry;

	return process_table_find(target->entry.pid, &entry) &&
	       entry.start_ticks == target->entry.start_ticks;
}
