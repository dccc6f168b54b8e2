#include "analyzer/record/target.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/attach/permission.h"
#include "analyzer/base/proc_files.h"
#include "analyzer/record/preload.h"
#include "analyzer/record/record_error.h"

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
static pid_t inner_pid_read(const char *status, pid_t pid)
{
	char *text = (char *)proc_status_find(status, "NStgid");

	while (*text && *text != '\n')
		pid = g_ascii_strtoll(text, &text, 10);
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

static bool target_inspect(struct target *target, pid_t pid, GError **error)
{
	g_autofree char *status = proc_read(pid, "status", NULL);

	/* A thread's id stands for its process. */
	if (!process_table_find((pid_t)proc_status_number(status, "Tgid", 10), &target->entry))
		return record_fail(error, RECORD_ERROR_FAILED, "there is no process %d", pid);
	pid = target->entry.pid;

	g_autofree char *namespace_path = g_strdup_printf("/proc/%d/ns/pid", pid);
	g_autofree char *maps = proc_read(proc_living_thread(pid), "maps", NULL);
	struct stat namespace;

	if (pid == getpid())
		return record_fail(error, RECORD_ERROR_FAILED, "process %d is ustack itself", pid);
	if (!maps || stat(namespace_path, &namespace)) {
		g_autofree char *name = g_strescape(target->entry.name, NULL);

		permission_explain(pid, error);
		g_prefix_error(error, "cannot attach to process %d (%s): ", pid, name);
		return false;
	}
	target->has_provider = strstr(maps, "/" PROVIDER_FILE_NAME);
	target->inner_pid = inner_pid_read(status, pid);
	target->pid_namespace = namespace.st_ino;
	target->argv = proc_read_strings(pid, "cmdline");
	environment_inspect(target);
	return true;
}

static void target_deinit(void *data)
{
	struct target *target = data;

	g_strfreev(target->argv);
	g_free(target->lttng_home);
}

GArray *targets_inspect(const GArray *pids, GError **error)
{
	g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(struct target));
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);

	g_array_set_clear_func(targets, target_deinit);
	for (guint i = 0; i < pids->len; i++) {
		struct target target = {0};

		if (!target_inspect(&target, g_array_index(pids, pid_t, i), error))
			return NULL;
		if (g_hash_table_add(known, GINT_TO_POINTER(target.entry.pid)))
			g_array_append_val(targets, target);
		else
			target_deinit(&target);
	}
	return g_steal_pointer(&targets);
}

bool targets_have_provider(const GArray *targets, GError **error)
{
	for (guint i = 0; i < targets->len; i++) {
		const struct target *target = target_at(targets, i);
		g_autofree char *name = g_strescape(target->entry.name, NULL);

		if (!target->has_provider)
			return record_fail(error, RECORD_ERROR_FAILED,
					   "process %d (%s) does not have the provider",
					   target->entry.pid, name);
		if (strcmp(target->lttng_home, target_at(targets, 0)->lttng_home) != 0)
			return record_fail(error, RECORD_ERROR_FAILED,
					   "process %d (%s) does not have the provider with the "
					   "same LTTNG_HOME or HOME as the first",
					   target->entry.pid, name);
	}
	return true;
}

char *targets_filter(const GArray *targets)
{
	GString *filter = g_string_new(NULL);

	for (guint i = 0; i < targets->len; i++)
		g_string_append_printf(filter, "%s($ctx.pid_ns == %" PRIu64 " && $ctx.vpid == %d)",
				       i ? " || " : "", target_at(targets, i)->pid_namespace,
				       target_at(targets, i)->inner_pid);
	return g_string_free(filter, FALSE);
}

char *targets_describe(const GArray *targets)
{
	GString *text = g_string_new(targets->len == 1 ? "process" : "processes");

	for (guint i = 0; i < targets->len; i++)
		g_string_append_printf(text, "%s %d", i ? "," : "",
				       target_at(targets, i)->entry.pid);
	return g_string_free(text, FALSE);
}

bool targets_run(const GArray *targets)
{
	struct process_entry entry;

	for (guint i = 0; i < targets->len; i++)
		if (process_table_find(target_at(targets, i)->entry.pid, &entry) &&
		    entry.start_ticks == target_at(targets, i)->entry.start_ticks)
			return true;
	return false;
}
