#include "analyzer/ctf/recording.h"

#include <string.h>

#include "analyzer/trace/losses.h"

/** How far a recording's manifest is above its deepest trace: archives/CHUNK/ust/uid/N/64-bit. */
#define MAX_MANIFEST_HEIGHT 6

char *recording_folder_above(const char *path)
{
	g_autofree char *above = g_strdup(path);

	for (int height = 0; height < MAX_MANIFEST_HEIGHT; height++) {
		char *slash = strrchr(above, '/');

		if (!slash || slash == above)
			break;
		*slash = '\0';

		g_autofree char *file = g_build_filename(above, MANIFEST_FILE_NAME, NULL);

		if (g_file_test(file, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&above);
	}
	return NULL;
}

char *recording_folder_of(const bt_stream *stream)
{
	const char *name = bt_stream_get_name(stream);
	g_autofree char *folder =
		name && g_path_is_absolute(name) ? g_path_get_dirname(name) : NULL;

	return folder ? recording_folder_above(folder) : NULL;
}

static void manifest_adopt(struct reader *reader, const struct manifest *manifest)
{
	if (!reader->facts.command)
		reader->facts.command = manifest->command;
	reader->facts.probes = reader->facts.probes ?: manifest->probes;
	reader->facts.slow_calls = reader->facts.slow_calls ?: manifest->slow_calls;
	for (guint i = 0; i < manifest->problems->len; i++) {
		const struct manifest_problem *problem = manifest_problem_at(manifest, i);

		findings_relay(&reader->findings, NULL, problem->kind, problem->lossy,
			       problem->message);
		if (problem->lossy)
			losses_cover(&reader->losses, NULL, TIME_MAX_NS);
	}
}

bool recording_load(struct reader *reader, const char *folder, const struct manifest **manifest,
		    GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (g_hash_table_lookup_extended(reader->manifests, folder, NULL, (void **)manifest))
		return true;
	*manifest = manifest_load(folder, &cause);
	g_hash_table_insert(reader->manifests, g_strdup(folder), (void *)*manifest);
	if (*manifest) {
		manifest_adopt(reader, *manifest);
	} else if (strstr(cause->message, "this ustack reads version")) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return false;
	} else if (!g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT) &&
		   !g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_ACCES)) {
		findings_add(&reader->findings, FINDING_DAMAGE, NULL,
			     "%s\nWhat `ustack record` noted about the recording is unknown.",
			     cause->message);
	}
	return true;
}
