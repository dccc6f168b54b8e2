#include "analyzer/record/recording_targets.h"

#include "analyzer/record/deadline.h"
#include "analyzer/record/record_error.h"
#include "analyzer/record/recording_session.h"
#include "analyzer/record/target.h"

/* How often to look at an attached process, which sends no SIGCHLD. */
#define TARGET_PERIOD_MS 50

bool recording_inspect_targets(struct recording *recording, bool *uses_guest, GError **error)
{
	const struct recording_options *options = recording->options;
	bool needs_guest = options->sample_bytes || options->free_stacks || options->children ||
			   options->leaks;
	g_autoptr(GError) lack = NULL;

	if (needs_guest && !*uses_guest)
		return record_fail(
			error, RECORD_ERROR_FAILED,
			"--per-call, --event and a low `ulimit -f` need the provider, "
			"with which a running process keeps its settings, gets no census, and its "
			"children are left out: launch it with USTACK_SAMPLE=SIZE or "
			"USTACK_FREE_STACKS=1");
	recording->targets = targets_inspect(options->pids, error);
	if (!recording->targets)
		return false;
	if (!needs_guest && targets_have_provider(recording->targets, &lack)) {
		*uses_guest = false;
		return true;
	}
	if (*uses_guest)
		return attachment_check(recording->targets, error);

	g_autofree char *provider = preload_find_library(PROVIDER_FILE_NAME, error);

	return provider && record_fail(error, RECORD_ERROR_FAILED,
				       "%s: launch it with LD_PRELOAD=%s "
				       "LTTNG_UST_ALLOW_BLOCKING=1, or leave out --per-call and "
				       "--event, and raise a low `ulimit -f`",
				       lack->message, provider);
}

static void on_process_lost(const char *message, void *recording)
{
	recording_note_loss(recording, "untraced-program", message);
}

static bool targets_attach(struct recording *recording, GError **error)
{
	const struct preload_settings settings = recording_settings(recording);

	recording->attachment = attachment_create(&(struct attachment_plan){
		.targets = recording->targets,
		.library = recording->library,
		.settings = &settings,
		.follows_children = recording->options->children,
		.keeper = recording->keeper,
		.on_loss = on_process_lost,
		.data = recording,
		.notify = recording->options->notify,
	});
	if (!attachment_start(recording->attachment, error))
		return false;

	g_autofree char *account = attachment_describe(recording->attachment);

	recording_tell(recording, "%s", account);
	recording->end_deadline = recording_deadline_after(recording->options->duration_ns);
	return true;
}

static bool targets_remain(struct recording *recording)
{
	return recording->attachment ? attachment_update(recording->attachment)
				     : targets_run(recording->targets);
}

bool recording_follow_targets(struct recording *recording, GError **error)
{
	const GArray *targets = recording->targets;
	g_autofree char *names = targets_describe(targets);

	if (recording->collector_path && !targets_attach(recording, error))
		return false;
	for (guint i = 0; i < targets->len && !recording->collector_path; i++)
		if (!target_at(targets, i)->may_block && !recording->options->no_block)
			recording_tell(
				recording,
				"process %d was launched without LTTNG_UST_ALLOW_BLOCKING=1, so it "
				"drops events when its buffer is full",
				target_at(targets, i)->entry.pid);
	for (guint i = 0; i < targets->len && recording->keeper; i++)
		keeper_expect_perf_map(recording->keeper, target_at(targets, i)->entry.pid,
				       target_at(targets, i)->inner_pid);
	recording_tell(recording, "recording %s (Ctrl-C stops)", names);
	while (recording->daemon && !recording->interrupted && targets_remain(recording))
		recording_step(recording, deadline_in(TARGET_PERIOD_MS));
	/* The collector tells of each process whether it has ended. */
	recording->leaves_processes = recording->collector_path || targets_run(targets);
	return true;
}
