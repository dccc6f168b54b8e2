#include "analyzer/record/recording.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "analyzer/record/command_line.h"
#include "analyzer/record/deadline.h"
#include "analyzer/record/executable.h"
#include "analyzer/record/inherited_files.h"
#include "analyzer/record/recording_command.h"
#include "analyzer/record/recording_session.h"
#include "analyzer/record/recording_targets.h"
#include "analyzer/record/target.h"
#include "provider/wire/shared_memory.h"

/**
 * The guest serves the packed form. The provider has the tracepoints that the other options need,
 * and follows LTTng's clock plugins.
 */
static bool guest_serves(const struct recording_options *options)
{
	return !options->per_call && !options->events && !options->watches->count &&
	       !g_getenv("LTTNG_UST_CLOCK_PLUGIN") && collector_link_is_possible();
}

/** Checks what is to be recorded, and claims the trace's folder. */
static bool recording_prepare(struct recording *recording, GError **error)
{
	const struct recording_options *options = recording->options;

	if (options->argv && !(recording->executable = executable_find(options->argv[0], error)))
		return false;

	bool uses_guest = guest_serves(options);

	if (!options->argv && !recording_inspect_targets(recording, &uses_guest, error))
		return false;
	recording->library =
		preload_find_library(uses_guest ? GUEST_FILE_NAME : PROVIDER_FILE_NAME, error);
	if (!recording->library ||
	    (uses_guest && !(recording->collector_path = preload_find_collector(error))))
		return false;

	g_autofree char *command =
		command_line_quote(options->argv ?: target_at(recording->targets, 0)->argv);

	recording->manifest = manifest_create(command);
	recording->manifest->per_call = options->per_call;
	recording->manifest->attached = !options->argv;

	g_autofree char *obstacle =
		options->argv
			? executable_obstacle(recording->executable, &recording->preload_is_harmful)
			: NULL;

	if (obstacle)
		recording_note_loss(recording, "not-traceable", obstacle);
	if (options->watches->count) {
		recording->watcher =
			watcher_create(options->watches, recording->executable, recording->token,
				       recording->manifest, options->notify, error);
		if (!recording->watcher)
			return false;
	}
	if (options->relay_url)
		return true;

	g_autofree char *name = recording->session_name;

	recording->session_name = g_strconcat(name, MANIFEST_SESSION_SUFFIX, NULL);
	recording->has_folder = trace_folder_claim(
		&recording->folder, options->output,
		options->argv ? options->argv[0] : target_at(recording->targets, 0)->entry.name,
		error);
	if (recording->has_folder)
		recording->keeper =
			keeper_create(recording->folder.path, options->keep_bytes, options->notify);
	return recording->has_folder &&
	       manifest_save(recording->manifest, recording->folder.path, error);
}

static bool census_prepare(struct recording *recording, GError **error)
{
	const struct recording_options *options = recording->options;

	if (!options->leaks)
		return true;
	recording->census = census_desk_create(recording->folder.path, recording->token,
					       recording->manifest, options->notify, error);
	if (recording->census && options->sample_bytes) {
		recording_tell(recording,
			       "warning: --leaks needs every allocation, so with --sample no "
			       "census is taken");
		g_clear_pointer(&recording->census, census_desk_destroy);
		return true;
	}
	return recording->census != NULL;
}

static void evidence_note(struct recording *recording)
{
	struct manifest *manifest = recording->manifest;
	const GArray *ends = recording->program.ends;
	struct stat pid_namespace;

	if (!recording->options->is_scratch)
		file_sums_add(manifest->files, recording->folder.path);
	manifest->ended = manifest->attached && !recording->leaves_processes;
	manifest->pid = recording->program.pid;
	if (!stat("/proc/self/ns/pid", &pid_namespace))
		manifest->pid_ns = pid_namespace.st_ino;
	if (ends)
		g_array_append_vals(manifest->ends, ends->data, ends->len);
}

static void recording_finish(struct recording *recording)
{
	struct recording_summary *summary = recording->summary;
	g_autoptr(GError) error = NULL;

	recording_session_end(recording);
	recording_check_disk(recording);
	if (recording->has_folder && !summary->failed && !recording->options->is_scratch &&
	    trace_folder_has_cut_stream(&recording->folder))
		recording_note_failure(
			recording, "disk-full",
			"LTTng could not write all of it; the disk was full or over quota for "
			"a time, or is faulty");
	if (recording->watcher && !watcher_finish(recording->watcher, recording->folder.path))
		summary->failed = true;
	if (summary->lost_events)
		summary->verdict = VERDICT_INCOMPLETE;
	summary->recorded = true;
	summary->location =
		g_strdup(recording->has_folder ? recording->folder.name : recording->session_name);
	if (!recording->has_folder)
		return;

	keeper_finish(recording->keeper);
	trace_folder_release_reserve(&recording->folder);
	evidence_note(recording);
	recording->manifest->finished = true;
	if (!manifest_save(recording->manifest, recording->folder.path, &error)) {
		summary->failed = true;
		summary->verdict = VERDICT_INCOMPLETE;
		recording_tell(recording, "cannot finish the trace: %s", error->message);
	}
	summary->trace_bytes = trace_folder_bytes(&recording->folder);
	if (!summary->verdict && !recording->options->is_scratch)
		summary->verdict = verdict_reach(recording->folder.path, summary->trace_bytes,
						 recording->options->notify);
}

static bool recording_perform(struct recording *recording, GError **error)
{
	if (!recording_prepare(recording, error) || !census_prepare(recording, error) ||
	    !recording_session_begin(recording, error))
		return false;

	int interrupt = signals_take_interrupt(&recording->signals);

	if (interrupt) {
		recording->summary->status = 128 + interrupt;
		recording->summary->died_of_interrupt = interrupt == SIGINT;
		return true;
	}

	recording->begin = g_get_monotonic_time();
	recording->end_deadline = recording_deadline_after(recording->options->duration_ns);
	recording->health_deadline = deadline_in(RECORDING_HEALTH_PERIOD_MS);
	if (!(recording->executable ? recording_follow_command
				    : recording_follow_targets)(recording, error))
		return false;
	recording_finish(recording);
	return true;
}

static void recording_deinit(struct recording *recording)
{
	collector_link_close(&recording->collector);
	g_clear_pointer(&recording->attachment, attachment_end);
	g_clear_pointer(&recording->daemon, shared_daemon_release);
	keeper_destroy(recording->keeper);
	if (recording->has_folder && !recording->summary->recorded)
		trace_folder_discard(&recording->folder);
	trace_folder_deinit(&recording->folder);
	g_clear_pointer(&recording->census, census_desk_destroy);
	watcher_destroy(recording->watcher);
	manifest_destroy(recording->manifest);
	g_clear_pointer(&recording->targets, g_array_unref);
	program_deinit(&recording->program);
	g_free(recording->executable);
	g_free(recording->library);
	g_free(recording->collector_path);
	g_array_unref(recording->inherited_files);
	g_free(recording->session_name);
}

bool recording_run(const struct recording_options *options, struct recording_summary *summary,
		   GError **error)
{
	struct recording recording = {.options = options, .summary = summary};

	*summary = (struct recording_summary){0};
	recording.inherited_files = inherited_files_list();
	signals_take_over(&recording.signals);
	/* Below 2^63, and never the 0 of a process without a token. */
	recording.token = (uint64_t)g_random_int() << 31 | g_random_int() >> 1 | 1;
	recording.session_name =
		g_strdup_printf(SHARED_DAEMON_SESSION_PREFIX "%016" PRIx64, recording.token);

	bool performed = recording_perform(&recording, error);

	recording_deinit(&recording);
	return performed;
}
