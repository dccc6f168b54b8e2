#include "analyzer/ctf/recording.h"

#include <string.h>
#include <unistd.h>

/** How far a recording's manifest is above its deepest trace: archives/CHUNK/ust/uid/N/64-bit. */
#define MAX_MANIFEST_HEIGHT 6

#define NOTES_UNKNOWN "What `ustack record` noted about the recording is unknown."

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

static void files_check(struct reader *reader, const struct manifest *manifest, const char *folder)
{
	for (guint i = 0; i < manifest->files->len; i++) {
		g_autofree char *fault =
			file_sum_fault(&g_array_index(manifest->files, struct file_sum, i), folder);

		if (fault)
			trace_state_damage(&reader->trace, "%s", fault);
	}
}

static void manifest_adopt(struct reader *reader, struct manifest *manifest)
{
	g_ptr_array_add(reader->manifests, manifest);
	if (!reader->facts.command)
		reader->facts.command = manifest->command;
	reader->facts.probes = reader->facts.probes ?: manifest->probes;
	reader->facts.slow_calls = reader->facts.slow_calls ?: manifest->slow_calls;
	for (guint i = 0; i < manifest->problems->len; i++) {
		const struct manifest_problem *problem = manifest_problem_at(manifest, i);

		trace_state_notice(&reader->trace, NULL, problem->kind, problem->lossy,
				   problem->message);
	}
}

bool recording_load(struct reader *reader, const char *folder, const struct manifest **manifest,
		    GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (g_hash_table_lookup_extended(reader->manifests_by_folder, folder, NULL,
					 (void **)manifest))
		return true;

	struct manifest *loaded = manifest_load(folder, &cause);

	*manifest = loaded;
	g_hash_table_insert(reader->manifests_by_folder, g_strdup(folder), loaded);
	if (loaded) {
		manifest_adopt(reader, loaded);
		if (reader->options.takes_censuses)
			census_schedule_load(&reader->trace.censuses, folder);
		if (!reader->options.skims)
			files_check(reader, loaded, folder);
	} else if (cause->domain == MANIFEST_VERSION_ERROR) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return false;
	} else if (!g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT) &&
		   access(folder, X_OK) == 0) {
		trace_state_damage(&reader->trace, "%s\n" NOTES_UNKNOWN, cause->message);
	}
	return true;
}

void recording_miss(struct reader *reader, const bt_trace *trace)
{
	const bt_value *value =
		bt_trace_borrow_environment_entry_value_by_name_const(trace, "trace_name");

	if (value && bt_value_is_string(value) &&
	    g_str_has_suffix(bt_value_string_get(value), MANIFEST_SESSION_SUFFIX))
		trace_state_damage(
			&reader->trace,
			"`ustack record` made the trace, and its file " MANIFEST_FILE_NAME
			" is missing\n" NOTES_UNKNOWN " Copy the trace's whole folder.");
}
