#include "analyzer/record/recording_command.h"

#include "analyzer/record/deadline.h"
#include "analyzer/record/inherited_files.h"
#include "analyzer/record/recording_session.h"

/* Descendants that end within this time are not worth a message. */
#define QUIET_LINGER_MS 300

static void survivors_follow(struct recording *recording)
{
	uint64_t linger_ns = recording->options->linger_ns;
	/* After Ctrl-C the descendants get time to end, but not for ever. */
	int64_t deadline = recording_deadline_after(
		recording->interrupted ? MIN(linger_ns, RECORDING_DEFAULT_LINGER_NS) : linger_ns);
	int64_t quiet_deadline = deadline_in(QUIET_LINGER_MS);

	recording->interrupted = false;
	while (recording->daemon) {
		g_autofree char *survivors = program_survivors(&recording->program);
		int64_t now = g_get_monotonic_time();

		if (!survivors)
			return;
		if (recording->interrupted || now >= deadline) {
			g_autofree char *message = g_strdup_printf(
				"the recording ended before %s did; `--linger forever` follows "
				"descendants to their end",
				survivors);

			recording_note_loss(recording, "ended-early", message);
			recording->leaves_processes = true;
			return;
		}
		if (now >= quiet_deadline) {
			recording_tell(recording,
				       "the command has ended; still recording %s (Ctrl-C stops)",
				       survivors);
			quiet_deadline = DEADLINE_NEVER;
		}
		recording_step(recording, MIN(deadline, quiet_deadline));
	}
}

static bool on_reaped(pid_t pid, int status, void *data)
{
	struct recording *recording = data;

	if (pid == recording->collector.pid) {
		recording->collector.pid = 0;
		recording_session_end(recording);
		return false;
	}
	if (recording->collector.pid)
		collector_link_tell_end(&recording->collector, pid, status);
	return true;
}

bool recording_follow_command(struct recording *recording, GError **error)
{
	const struct recording_options *options = recording->options;
	const struct preload_settings settings = recording_settings(recording);
	g_auto(GStrv) environment = recording->preload_is_harmful
					    ? g_get_environ()
					    : preload_environment(recording->library, &settings);

	if (recording->watcher && !recording->preload_is_harmful)
		environment = watcher_environment(recording->watcher, environment);
	if (recording->keeper && !recording->preload_is_harmful)
		environment = keeper_environment(recording->keeper, environment);
	if (g_getenv("USTACK_TOKEN"))
		recording_tell(recording,
			       "this runs inside another recording, which will not see %s",
			       options->argv[0]);
	recording->program = (struct program){.on_reaped = on_reaped, .data = recording};
	if (!program_launch(&recording->program, recording->executable, options->argv, environment,
			    &recording->signals, error))
		return false;
	inherited_files_release(recording->inherited_files);
	if (recording->keeper)
		keeper_start(recording->keeper);
	while (!recording->program.ended)
		recording_step(recording, DEADLINE_NEVER);
	recording->summary->status = recording->manifest->status = recording->program.status;
	recording->summary->died_of_interrupt =
		recording->had_sigint && recording->program.fatal_signal == SIGINT;
	survivors_follow(recording);
	return true;
}
