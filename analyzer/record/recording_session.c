#include "analyzer/record/recording_session.h"

#include <inttypes.h>
#include <unistd.h>

#include "analyzer/ctf/follower.h"
#include "analyzer/record/deadline.h"
#include "analyzer/record/lttng_version.h"
#include "analyzer/record/record_error.h"
#include "analyzer/record/target.h"
#include "analyzer/record/trial_process.h"

/* A provider that runs on emits what it holds within this time, even if it was dormant so far. */
#define BATCH_GRACE_MS 300

/** Takes the census of whatever outlives the recording. */
static void census_end(struct recording *recording)
{
	if (!recording->census)
		return;
	if (recording->leaves_processes && recording->executable)
		census_desk_visit_family(recording->census, getpid());
	for (guint i = 0;
	     recording->leaves_processes && recording->targets && i < recording->targets->len; i++)
		census_desk_visit_family(recording->census,
					 target_at(recording->targets, i)->entry.pid);
	census_desk_serve(recording->census);
	g_clear_pointer(&recording->census, census_desk_destroy);
}

/**
 * Whether the consumer daemon would sleep for 200 ms if a process ended before its timer has had
 * the events' descriptions written. One that ustack started has shorter sleeps.
 */
static bool metadata_is_worth_awaiting(const struct recording *recording)
{
	return lttng_version_has_metadata_timer() && !shared_daemon_is_ours(recording->daemon);
}

bool recording_session_begin(struct recording *recording, GError **error)
{
	const struct recording_options *options = recording->options;
	/* Those whose own providers are to emit. */
	const GArray *targets = recording->collector_path ? NULL : recording->targets;
	g_autofree pid_t *pids = g_new(pid_t, targets ? targets->len : 1);
	const struct buffer_limits limits = buffer_limits_measure();
	const bool has_trial = options->argv && recording->has_folder && !recording->collector_path;
	/* Such a provider has no token of ours. LTTng selects it by pid, in any namespace. */
	g_autofree char *filter = targets ? targets_filter(targets)
					  : g_strdup_printf("token == %" PRIu64, recording->token);
	const unsigned flush_period_ms =
		options->is_followed ? FOLLOWER_FLUSH_PERIOD_MS : SESSION_FLUSH_PERIOD_MS;
	struct session_plan plan = {
		.name = recording->session_name,
		.folder = recording->folder.path,
		.relay_url = options->relay_url,
		.per_call = options->per_call,
		.blocking = !options->no_block,
		.metadata_period_ms = !targets && recording->has_folder ? TRIAL_METADATA_PERIOD_MS
									: flush_period_ms,
		.flush_period_ms = flush_period_ms,
		.filter = filter,
		.only_pids = pids,
		.events = options->events,
	};

	if (!lttng_buffers_choose(&limits, options->per_call, options->buffer_bytes, &plan.buffers,
				  error))
		return false;
	for (guint i = 0; targets && i < targets->len; i++)
		pids[plan.only_pid_count++] = target_at(targets, i)->inner_pid;
	recording->daemon = shared_daemon_acquire(
		&plan, targets ? target_at(targets, 0)->lttng_home : NULL, error);
	if (!recording->daemon)
		return false;
	if (recording->collector_path) {
		if (!collector_link_spawn(&recording->collector, recording->collector_path, error))
			return false;
		pids[plan.only_pid_count++] = recording->collector.pid;
	}
	if ((plan.only_pid_count && !session_track(&plan, error)) ||
	    (targets && !session_await_process(&plan, error)) || !session_start(plan.name, error))
		return false;
	if (recording->collector_path
		    ? collector_link_start(&recording->collector, recording->token,
					   plan.buffers.subbuffer_bytes, plan.blocking,
					   !options->argv, error)
		    : !has_trial || trial_process_run(recording->library, plan.folder,
						      metadata_is_worth_awaiting(recording), error))
		return !options->is_followed || !recording->collector_path ||
		       session_write_metadata(&plan, error);

	g_autofree char *complaint = shared_daemon_complaint(recording->daemon);

	if (complaint)
		recording_tell(recording, "lttng-sessiond says: %s", complaint);
	return false;
}

static void session_drain(struct recording *recording)
{
	g_autoptr(GError) error = NULL;

	if (!session_stop(recording->session_name, &recording->summary->lost_events, &error)) {
		if (!recording->summary->failed)
			recording_note_failure(recording, "recording-failed", error->message);
		return;
	}
	if (recording->collector_path)
		return;
	/* Only the slow way of destroying a session shows this, and only a sudden end causes it. */
	if (!recording->program.saw_kill &&
	    !(recording->options->per_call && recording->executable &&
	      preload_misses_exit(recording->executable)))
		return;
	recording->manifest->drained = session_destroy_fully(recording->session_name, &error);
	if (record_error_is(error, RECORD_ERROR_TIMEOUT))
		recording_note_loss(
			recording, "stuck-buffer",
			"a process was killed while writing an event, so LTTng cannot read out "
			"the end of that CPU's buffer");
}

static void collector_drain(struct recording *recording)
{
	g_autoptr(GError) error = NULL;
	struct control_verdict answer;

	/* Once LTTng has failed, the collector would only wait for it. */
	if (recording->summary->failed)
		return;
	if (!collector_link_finish(&recording->collector, recording->program.pid, &answer, &error))
		recording_note_failure(recording, "recording-failed", error->message);
	else if (!recording->summary->verdict)
		recording->summary->verdict = verdict_adopt(&answer, recording->options->notify);
}

void recording_session_end(struct recording *recording)
{
	if (!recording->daemon)
		return;
	census_end(recording);
	if (recording->collector_path)
		collector_drain(recording);
	else if (recording->leaves_processes && !recording->options->per_call)
		g_usleep(BATCH_GRACE_MS * 1000);
	recording->summary->duration_ns = (g_get_monotonic_time() - recording->begin) * 1000;
	g_clear_pointer(&recording->attachment, attachment_end);
	session_drain(recording);
	collector_link_close(&recording->collector);
	g_clear_pointer(&recording->daemon, shared_daemon_release);
}

void recording_check_disk(struct recording *recording)
{
	if (recording->has_folder && !recording->summary->failed &&
	    trace_folder_disk_is_full(&recording->folder))
		recording_note_failure(
			recording, "disk-full",
			"the disk is full or over quota; free some room, pick another with "
			"-o, or record less with --sample");
}

/** Ends a session that can no longer write, so that the program does not wait for it. */
static void health_check(struct recording *recording)
{
	g_autoptr(GError) error = NULL;

	recording_check_disk(recording);
	if (!recording->summary->failed && !session_check(recording->session_name, &error))
		recording_note_failure(recording, "recording-failed", error->message);
	if (recording->summary->failed)
		recording_session_end(recording);
	recording->health_deadline = deadline_in(RECORDING_HEALTH_PERIOD_MS);
}

void recording_step(struct recording *recording, int64_t deadline)
{
	siginfo_t info;

	if (recording->daemon)
		deadline = MIN(deadline, MIN(recording->end_deadline, recording->health_deadline));
	if (signals_wait(&recording->signals, deadline, &info)) {
		recording->interrupted |= signals_is_interrupt(info.si_signo);
		recording->had_sigint |= info.si_signo == SIGINT;
		if (info.si_signo == SIGIO && recording->watcher)
			watcher_serve(recording->watcher);
		if (info.si_signo == SIGIO && recording->census)
			census_desk_serve(recording->census);
		if (recording->executable &&
		    (info.si_signo != SIGIO || !(recording->watcher || recording->options->leaks)))
			program_handle_signal(&recording->program, &info);
	}

	int64_t now = g_get_monotonic_time();

	if (recording->daemon && now >= recording->end_deadline) {
		if (recording->executable)
			recording_note_loss(
				recording, "ended-early",
				"--duration ended the recording while the program ran on");
		recording->leaves_processes = true;
		recording_session_end(recording);
	} else if (recording->daemon && now >= recording->health_deadline) {
		health_check(recording);
	}
}
