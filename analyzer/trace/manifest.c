#include "analyzer/trace/manifest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define RECORDING_GROUP "recording"
#define PROBLEM_GROUP_PREFIX "problem "
#define END_GROUP_PREFIX "end "
#define FILE_GROUP_PREFIX "file "
/** Ends a manifest of version 2, with the checksum of all before it. */
#define SEAL_FORMAT "\n[seal]\ncrc32=%08lx\n"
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
	manifest->ends = g_array_new(FALSE, FALSE, sizeof(struct manifest_end));
	manifest->files = file_sums_create();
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
	g_array_unref(manifest->ends);
	g_array_unref(manifest->files);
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

const struct manifest_end *manifest_find_end(const struct manifest *manifest, uint64_t pid_ns,
					     int32_t pid)
{
	if (!manifest || (pid_ns && manifest->pid_ns && pid_ns != manifest->pid_ns))
		return NULL;
	for (guint i = manifest->ends->len; i-- > 0;) {
		const struct manifest_end *end =
			&g_array_index(manifest->ends, struct manifest_end, i);

		if (end->pid == pid)
			return end;
	}
	return NULL;
}

static char *seal_create(const char *text, size_t length)
{
	return g_strdup_printf(SEAL_FORMAT, crc32(0, (const Bytef *)text, length));
}

static void evidence_write(const struct manifest *manifest, GKeyFile *keys)
{
	if (manifest->pid) {
		g_key_file_set_integer(keys, RECORDING_GROUP, "pid", manifest->pid);
		g_key_file_set_uint64(keys, RECORDING_GROUP, "pid_ns", manifest->pid_ns);
	}
	if (manifest->ended)
		g_key_file_set_boolean(keys, RECORDING_GROUP, "ended", TRUE);
	if (manifest->drained)
		g_key_file_set_boolean(keys, RECORDING_GROUP, "drained", TRUE);
	for (guint i = 0; i < manifest->ends->len; i++) {
		const struct manifest_end *end =
			&g_array_index(manifest->ends, struct manifest_end, i);
		g_autofree char *group = g_strdup_printf(END_GROUP_PREFIX "%u", i + 1);

		g_key_file_set_integer(keys, group, "pid", end->pid);
		g_key_file_set_integer(keys, group, end->is_signal ? "signal" : "status",
				       end->status);
	}
	for (guint i = 0; i < manifest->files->len; i++) {
		const struct file_sum *sum = &g_array_index(manifest->files, struct file_sum, i);
		g_autofree char *group = g_strdup_printf(FILE_GROUP_PREFIX "%u", i + 1);

		g_key_file_set_string(keys, group, "path", sum->path);
		g_key_file_set_uint64(keys, group, "bytes", sum->bytes);
		g_key_file_set_uint64(keys, group, "crc32", sum->crc);
	}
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
	evidence_write(manifest, keys);

	g_autofree char *path = g_build_filename(folder, MANIFEST_FILE_NAME, NULL);
	g_autofree char *draft = g_build_filename(folder, "." MANIFEST_FILE_NAME, NULL);
	g_autofree char *body = g_key_file_to_data(keys, NULL, NULL);
	g_autofree char *seal = seal_create(body, strlen(body));
	g_autofree char *text = g_strconcat(body, seal, NULL);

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

/* All of it is new in version 2, where the seal vouches for it. */
static void evidence_read(struct manifest *manifest, GKeyFile *keys, char **groups)
{
	manifest->pid = g_key_file_get_integer(keys, RECORDING_GROUP, "pid", NULL);
	manifest->pid_ns = g_key_file_get_uint64(keys, RECORDING_GROUP, "pid_ns", NULL);
	manifest->ended = g_key_file_get_boolean(keys, RECORDING_GROUP, "ended", NULL);
	manifest->drained = g_key_file_get_boolean(keys, RECORDING_GROUP, "drained", NULL);
	for (char **group = groups; *group; group++) {
		if (g_str_has_prefix(*group, END_GROUP_PREFIX)) {
			bool is_signal = g_key_file_has_key(keys, *group, "signal", NULL);
			struct manifest_end end = {
				.pid = g_key_file_get_integer(keys, *group, "pid", NULL),
				.is_signal = is_signal,
				.status = g_key_file_get_integer(
					keys, *group, is_signal ? "signal" : "status", NULL),
			};

			g_array_append_val(manifest->ends, end);
		} else if (g_str_has_prefix(*group, FILE_GROUP_PREFIX)) {
			struct file_sum sum = {
				.path = g_key_file_get_string(keys, *group, "path", NULL),
				.bytes = g_key_file_get_uint64(keys, *group, "bytes", NULL),
				.crc = g_key_file_get_uint64(keys, *group, "crc32", NULL),
			};

			/* A manifest must not lead its reader to files outside the trace. */
			if (sum.path && !strstr(sum.path, ".."))
				g_array_append_val(manifest->files, sum);
			else
				g_free(sum.path);
		}
	}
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
	evidence_read(manifest, keys, groups);
	if (!manifest->finished)
		manifest_add_problem(manifest, "unfinished-recording", true,
				     "`ustack record` is still running, was killed or ran out of "
				     "disk space, so the end of the trace may be missing");
	return true;
}

static bool seal_holds(const char *text, size_t length)
{
	g_autofree char *any = seal_create("", 0);
	size_t body = length - MIN(length, strlen(any));
	g_autofree char *seal = seal_create(text, body);

	return !strcmp(text + body, seal);
}

static struct manifest *manifest_parse(const char *text, size_t length, GError **error)
{
	g_autoptr(GKeyFile) keys = g_key_file_new();
	g_autofree char *version =
		g_key_file_load_from_data(keys, text, length, G_KEY_FILE_NONE, error)
			? g_key_file_get_string(keys, RECORDING_GROUP, "version", error)
			: NULL;

	if (!version)
		return NULL;

	bool is_first = !strcmp(version, "1");

	if (*version && !is_first && strcmp(version, G_STRINGIFY(MANIFEST_VERSION)) != 0) {
		g_set_error(error, MANIFEST_VERSION_ERROR, 0,
			    "version %.20s is unknown; this ustack reads versions 1 and %d",
			    version, MANIFEST_VERSION);
		return NULL;
	}
	if (!is_first && !seal_holds(text, length)) {
		g_set_error_literal(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_PARSE,
				    "it is cut short, or has changed since it was written");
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
	g_autofree char *text = NULL;
	gsize length;
	struct manifest *manifest = NULL;
	struct stat status;

	if (stat(path, &status))
		g_set_error_literal(error, G_FILE_ERROR,
				    g_file_error_from_errno(errno == ENOTDIR ? ENOENT : errno),
				    g_strerror(errno));
	else if (!S_ISREG(status.st_mode) || status.st_size > MANIFEST_MAX_BYTES)
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
			    "not a plain file of at most %d MiB", MANIFEST_MAX_BYTES >> 20);
	else if (g_file_get_contents(path, &text, &length, error))
		manifest = manifest_parse(text, length, error);
	if (!manifest)
		g_prefix_error(error, "%s: ", path);
	return manifest;
}
