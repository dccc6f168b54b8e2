#include "analyzer/trace/manifest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORDING_GROUP "recording"
#define PROBLEM_GROUP_PREFIX "problem "
#define MANIFEST_MAX_BYTES (4 << 20)

static void problem_clear(void *item)
{
	struct manifest_problem *problem = item;

	g_free(problem->kind);
	g_free(problem->message);
}

struct manifest *manifest_create(const char *command)
{
	struct manifest *manifest = g_new0(struct manifest, 1);

	manifest->command = g_utf8_make_valid(command, -1);
	manifest->status = MANIFEST_NO_STATUS;
	manifest->problems = g_array_new(FALSE, FALSE, sizeof(struct manifest_problem));
	g_array_set_clear_func(manifest->problems, problem_clear);
	return manifest;
}

void manifest_destroy(struct manifest *manifest)
{
	if (!manifest)
		return;
	g_free(manifest->command);
	g_strfreev(manifest->probes);
	g_strfreev(manifest->slow_calls);
	g_array_unref(manifest->problems);
	g_free(manifest);
}

void manifest_add_problem(struct manifest *manifest, const char *kind, bool lossy,
			  const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	/* A key file holds only UTF-8, and a message may quote a path. */
	struct manifest_problem problem = {g_strdup(kind), g_utf8_make_valid(message, -1), lossy};

	g_array_append_val(manifest->problems, problem);
}

static void names_write(GKeyFile *keys, const char *key, char **names)
{
	if (names && *names)
		g_key_file_set_string_list(keys, RECORDING_GROUP, key, (const char *const *)names,
					   g_strv_length(names));
}

bool manifest_save(const struct manifest *manifest, const char *folder, GError **error)
{
	g_autoptr(GKeyFile) keys = g_key_file_new();

	g_key_file_set_integer(keys, RECORDING_GROUP, "version", MANIFEST_VERSION);
	g_key_file_set_string(keys, RECORDING_GROUP, "command", manifest->command);
	g_key_file_set_string(keys, RECORDING_GROUP, "form",
			      manifest->per_call ? "per-call" : "packed");
	g_key_file_set_boolean(keys, RECORDING_GROUP, "attached", manifest->attached);
	g_key_file_set_boolean(keys, RECORDING_GROUP, "finished", manifest->finished);
	if (manifest->status != MANIFEST_NO_STATUS)
		g_key_file_set_integer(keys, RECORDING_GROUP, "status", manifest->status);
	names_write(keys, "probes", manifest->probes);
	names_write(keys, "slow", manifest->slow_calls);

	for (guint i = 0; i < manifest->problems->len; i++) {
		const struct manifest_problem *problem = manifest_problem_at(manifest, i);
		g_autofree char *group = g_strdup_printf(PROBLEM_GROUP_PREFIX "%u", i + 1);

		g_key_file_set_string(keys, group, "kind", problem->kind);
		g_key_file_set_string(keys, group, "message", problem->message);
		g_key_file_set_boolean(keys, group, "lossy", problem->lossy);
	}

	g_autofree char *path = g_build_filename(folder, MANIFEST_FILE_NAME, NULL);
	g_autofree char *draft = g_build_filename(folder, "." MANIFEST_FILE_NAME, NULL);
	g_autofree char *text = g_key_file_to_data(keys, NULL, NULL);

	/* GLib's own replacement syncs the disk, which would wait for the whole trace. */
	bool saved =
		g_file_set_contents_full(draft, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);

	if (saved && rename(draft, path)) {
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "%s: %s", path,
			    g_strerror(errno));
		saved = false;
	}
	if (!saved)
		unlink(draft);
	return saved;
}

static bool flag_read(GKeyFile *keys, const char *group, const char *key, bool *flag,
		      GError **error)
{
	GError *cause = NULL;

	*flag = g_key_file_get_boolean(keys, group, key, &cause);
	if (cause)
		g_propagate_error(error, cause);
	return !cause;
}

static bool problem_read(struct manifest *manifest, GKeyFile *keys, const char *group,
			 GError **error)
{
	g_autofree char *kind = g_key_file_get_string(keys, group, "kind", error);
	g_autofree char *message =
		kind ? g_key_file_get_string(keys, group, "message", error) : NULL;
	bool lossy;

	if (!message || !flag_read(keys, group, "lossy", &lossy, error))
		return false;
	manifest_add_problem(manifest, kind, lossy, "%s", message);
	return true;
}

static bool details_read(struct manifest *manifest, GKeyFile *keys, GError **error)
{
	g_autofree char *form = g_key_file_get_string(keys, RECORDING_GROUP, "form", NULL);
	g_auto(GStrv) groups = g_key_file_get_groups(keys, NULL);

	manifest->per_call = !g_strcmp0(form, "per-call");
	manifest->probes = g_key_file_get_string_list(keys, RECORDING_GROUP, "probes", NULL, NULL);
	manifest->slow_calls =
		g_key_file_get_string_list(keys, RECORDING_GROUP, "slow", NULL, NULL);
	if (g_key_file_has_key(keys, RECORDING_GROUP, "status", NULL))
		manifest->status = g_key_file_get_integer(keys, RECORDING_GROUP, "status", NULL);
	if (!flag_read(keys, RECORDING_GROUP, "attached", &manifest->attached, error) ||
	    !flag_read(keys, RECORDING_GROUP, "finished", &manifest->finished, error))
		return false;
	for (char **group = groups; *group; group++)
		if (g_str_has_prefix(*group, PROBLEM_GROUP_PREFIX) &&
		    !problem_read(manifest, keys, *group, error))
			return false;
	if (!manifest->finished)
		manifest_add_problem(manifest, "unfinished-recording", true,
				     "`ustack record` is still running, was killed or ran out of "
				     "disk space, so the end of the trace may be missing");
	return true;
}

static struct manifest *manifest_parse(GKeyFile *keys, GError **error)
{
	g_autofree char *version = g_key_file_get_string(keys, RECORDING_GROUP, "version", error);

	if (!version)
		return NULL;
	if (strcmp(version, G_STRINGIFY(MANIFEST_VERSION)) != 0) {
		g_set_error(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE,
			    "version %.20s is unknown; this ustack reads version %d", version,
			    MANIFEST_VERSION);
		return NULL;
	}

	g_autofree char *command = g_key_file_get_string(keys, RECORDING_GROUP, "command", error);

	if (!command)
		return NULL;

	struct manifest *manifest = manifest_create(command);

	if (!details_read(manifest, keys, error))
		g_clear_pointer(&manifest, manifest_destroy);
	return manifest;
}

struct manifest *manifest_load(const char *folder, GError **error)
{
	g_autofree char *path = g_build_filename(folder, MANIFEST_FILE_NAME, NULL);
	g_autoptr(GKeyFile) keys = g_key_file_new();
	struct manifest *manifest = NULL;
	struct stat status;

	if (stat(path, &status))
		g_set_error_literal(error, G_FILE_ERROR,
				    g_file_error_from_errno(errno == ENOTDIR ? ENOENT : errno),
				    g_strerror(errno));
	else if (!S_ISREG(status.st_mode) || status.st_size > MANIFEST_MAX_BYTES)
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
			    "not a plain file of at most %d MiB", MANIFEST_MAX_BYTES >> 20);
	else if (g_key_file_load_from_file(keys, path, G_KEY_FILE_NONE, error))
		manifest = manifest_parse(keys, error);
	if (!manifest)
		g_prefix_error(error, "%s: ", path);
	return manifest;
}
