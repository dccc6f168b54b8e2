#include "analyzer/record/recording.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/ctf/follower.h"
#include "analyzer/record/attachment.h"
#include "analyzer/record/census_desk.h"
#include "analyzer/record/collector_link.h"
#include "analyzer/record/command_line.h"
#include "analyzer/record/deadline.h"
#include "analyzer/record/executable.h"
#include "analyzer/record/inherited_files.h"
#include "analyzer/record/keeper.h"
#include "analyzer/record/preload.h"
#include "analyzer/record/program.h"
#include "analyzer/record/record_error.h"
#include "analyzer/record/shared_daemon.h"
#include "analyzer/record/target.h"
#include "analyzer/record/trace_folder.h"
#include "analyzer/record/trial_process.h"
#include "analyzer/record/watcher.h"
#include "analyzer/trace/manifest.h"
#include "provider/wire/shared_memory.h"

/* How often to look at the disk and the daemons. */
#define HEALTH_PERIOD_MS 1000
/* How often to look at an attached process, which sends no SIGCHLD. */
#define TARGET_PERIOD_MS 50
/* A provider that runs on emits what it holds within this time, even if it was dormant until now.
 */
#define BATCH_GRACE_MS 300
/* Descendants that end within this time are not worth a message. */
#define QUIET_LINGER_MS 300

struct recording {
	const struct recording_options *options;
	struct recording_summary *summary;
	struct signals signals;
	uint64_t token;
	char *session_name;
	/** The guest or the provider. */
	char *library;
	/** NULL unless it is the guest. */
	char *collector_path;
	struct collector_link collector;
	GArray *inherited_files;
	/** The command's file. NULL when attaching. */
	char *executable;
	bool preload_is_harmful;
	struct program program;
	/** Of struct target. NULL with a command. */
	GArray *targets;
	/** NULL unless the guest is in them. */
	struct attachment *attachment;
	/** Unused with a relay daemon. */
	struct trace_folder folder;
	bool has_folder;
	struct manifest *manifest;
	/** NULL unless functions are watched. */
	struct watcher *watcher;
	/** NULL with a relay daemon. */
	struct keeper *keeper;
	/** NULL without --leaks, and once the session has ended. */
	struct census_desk *census;
	/** NULL before the session, and once it has ended. */
	struct shared_daemon *daemon;
	/** Times of g_get_monotonic_time(). */
	int64_t begin;
	int64_t end_deadline;
	int64_t health_deadline;
	bool interrupted;
	/** Ctrl-C has reached ustack at some time. */
	bool had_sigint;
	/** The recording is to end before all that it records has. */
	bool leaves_processes;
};

static void tell(const struct recording *recording, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void tell(const struct recording *recording, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	recording->options->notify(message);
}

/** Tells the user now, and every reader of the trace later, that operations are missing. */
static void loss_note(struct recording *recording, const char *kind, const char *message)
{
	manifest_add_problem(recording->manifest, kind, true, "%s", message);
	recording->summary->verdict = VERDICT_INCOMPLETE;
	tell(recording, "warning: %s", message);
}

static void failure_note(struct recording *recording, const char *kind, const char *cause)
{
	/* The consumer daemon dies, without a word, of a file that reaches the limit. */
	const char *hint = buffer_limits_measure().file_bytes == UINT64_MAX
				   ? ""
				   : " (was `ulimit -f` reached?)";
	g_autofree char *message = g_strdup_printf("the trace ends early: %s%s", cause, hint);

	recording->summary->failed = true;
	loss_note(recording, kind, message);
}

static int64_t deadline_after(uint64_t ns)
{
	return ns == RECORDING_FOREVER ? DEADLINE_NEVER
				       : g_get_monotonic_time() + (int64_t)(ns / 1000);
}

/**
 * The guest serves the packed form. The provider has the tracepoints that the other options need,
 * and follows LTTng's clock plugins.
 */
static bool guest_serves(const struct recording_options *options)
{
	return !options->per_call && !options->events && !options->watches->count &&
	       !g_getenv("LTTNG_UST_CLOCK_PLUGIN") && collector_link_is_possible();
}

/** A provider that running processes have already is used, unless it cannot take the options. */
static bool targets_choose_way(struct recording *recording, bool *uses_guest, GError **error)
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

/** Checks what is to be recorded, and claims the trace's folder. */
static bool recording_prepare(struct recording *recording, GError **error)
{
	const struct recording_options *options = recording->options;

	if (options->argv && !(recording->executable = executable_find(options->argv[0], error)))
		return false;

	bool uses_guest = guest_serves(options);

	if (!options->argv && !targets_choose_way(recording, &uses_guest, error))
		return false;
	recording->library =
		preload_find_library(uses_guest ? GUEST_FILE_NAME : PROVIDER_FILE_NAME, error);
	if (!recording->library ||
	    (uses_guest && !(recording->collector_path = preload_find_collector(error))))
		return false;

	const struct target *first = options->argv ? NULL : target_at(recording->targets, 0);
	g_autofree char *command = command_line_quote(first ? first->argv : options->argv);

	recording->manifest = manifest_create(command);
	recording->manifest->per_call = options->per_call;
	recording->manifest->attached = !options->argv;

	g_autofree char *obstacle =
		options->argv
			? executable_obstacle(recording->executable, &recording->preload_is_harmful)
			: NULL;

	if (obstacle)
		loss_note(recording, "not-traceable", obstacle);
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
	recording->has_folder =
		trace_folder_claim(&recording->folder, options->output,
				   first ? first->entry.name : options->argv[0], error);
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
		tell(recording, "warning: --leaks needs every allocation, so with --sample no "
				"census is taken");
		g_clear_pointer(&recording->census, census_desk_destroy);
		return true;
	}
	return recording->census != NULL;
}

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

static bool session_begin(struct recording *recording, GError **error)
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
		    ? collector_link_start(&recording->collector, recording->token, plan.blocking,
					   !options->argv, error)
		    : !has_trial || trial_process_run(recording->library, plan.folder, error))
		return true;

	g_autofree char *complaint = shared_daemon_complaint(recording->daemon);

	if (complaint)
		tell(recording, "lttng-sessiond says: %s", complaint);
	return false;
}

static void session_drain(struct recording *recording)
{
	g_autoptr(GError) error = NULL;

	if (!session_stop(recording->session_name, &recording->summary->lost_events, &error)) {
		if (!recording->summary->failed)
			failure_note(recording, "recording-failed", error->message);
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
		loss_note(recording, "stuck-buffer",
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
		failure_note(recording, "recording-failed", error->message);
	else if (!recording->summary->verdict)
		recording->summary->verdict = verdict_adopt(&answer, recording->options->notify);
}

/** Ends the session, if it still runs. The program may go on. */
static void session_end(struct recording *recording)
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

static void disk_check(struct recording *recording)
{
	if (recording->has_folder && !recording->summary->failed &&
	    trace_folder_disk_is_full(&recording->folder))
		failure_note(recording, "disk-full",
			     "the disk is full or over quota; free some room, pick another with "
			     "-o, or record less with --sample");
}

/** Ends a session that can no longer write, so that the program does not wait for it. */
static void health_check(struct recording *recording)
{
	g_autoptr(GError) error = NULL;

	disk_check(recording);
	if (!recording->summary->failed && !session_check(recording->session_name, &error))
		failure_note(recording, "recording-failed", error->message);
	if (recording->summary->failed)
		session_end(recording);
	recording->health_deadline = deadline_in(HEALTH_PERIOD_MS);
}

/** Looks after the session until @deadline at the latest, or until a signal has been handled. */
static void recording_step(struct recording *recording, int64_t deadline)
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
			loss_note(recording, "ended-early",
				  "--duration ended the recording while the program ran on");
		recording->leaves_processes = true;
		session_end(recording);
	} else if (recording->daemon && now >= recording->health_deadline) {
		health_check(recording);
	}
}

static void survivors_follow(struct recording *recording)
{
	uint64_t linger_ns = recording->options->linger_ns;
	/* After Ctrl-C the descendants get time to end, but not for ever. */
	int64_t deadline = deadline_after(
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

			loss_note(recording, "ended-early", message);
			recording->leaves_processes = true;
			return;
		}
		if (now >= quiet_deadline) {
			tell(recording, "the command has ended; still recording %s (Ctrl-C stops)",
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
		session_end(recording);
		return false;
	}
	if (recording->collector.pid)
		collector_link_tell_end(&recording->collector, pid, status);
	return true;
}

static struct preload_settings settings_of(const struct recording *recording)
{
	const struct recording_options *options = recording->options;

	return (struct preload_settings){
		.token = recording->token,
		.sample_bytes = options->sample_bytes,
		.free_stacks = options->free_stacks,
		.census_socket = recording->census ? census_desk_name(recording->census) : NULL,
		.blocking = !options->no_block,
		.events = options->events,
		.rings_path = recording->collector_path ? recording->collector.rings_path : NULL,
		.door = recording->collector_path ? recording->collector.door : NULL,
	};
}

static bool program_follow(struct recording *recording, GError **error)
{
	const struct recording_options *options = recording->options;
	const struct preload_settings settings = settings_of(recording);
	g_auto(GStrv) environment = recording->preload_is_harmful
					    ? g_get_environ()
					    : preload_environment(recording->library, &settings);

	if (recording->watcher && !recording->preload_is_harmful)
		environment = watcher_environment(recording->watcher, environment);
	if (recording->keeper && !recording->preload_is_harmful)
		environment = keeper_environment(recording->keeper, environment);
	if (g_getenv("USTACK_TOKEN"))
		tell(recording, "this runs inside another recording, which will not see %s",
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

static void on_process_lost(const char *message, void *recording)
{
	loss_note(recording, "untraced-program", message);
}

static bool targets_attach(struct recording *recording, GError **error)
{
	const struct preload_settings settings = settings_of(recording);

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

	tell(recording, "%s", account);
	recording->end_deadline = deadline_after(recording->options->duration_ns);
	return true;
}

static bool targets_remain(struct recording *recording)
{
	return recording->attachment ? attachment_update(recording->attachment)
				     : targets_run(recording->targets);
}

static bool targets_follow(struct recording *recording, GError **error)
{
	const GArray *targets = recording->targets;
	g_autofree char *names = targets_describe(targets);

	if (recording->collector_path && !targets_attach(recording, error))
		return false;
	for (guint i = 0; i < targets->len && !recording->collector_path; i++)
		if (!target_at(targets, i)->may_block && !recording->options->no_block)
			tell(recording,
			     "process %d was launched without LTTNG_UST_ALLOW_BLOCKING=1, so it "
			     "drops events when its buffer is full",
			     target_at(targets, i)->entry.pid);
	for (guint i = 0; i < targets->len && recording->keeper; i++)
		keeper_expect_perf_map(recording->keeper, target_at(targets, i)->entry.pid,
				       target_at(targets, i)->inner_pid);
	tell(recording, "recording %s (Ctrl-C stops)", names);
	while (recording->daemon && !recording->interrupted && targets_remain(recording))
		recording_step(recording, deadline_in(TARGET_PERIOD_MS));
	/* The collector tells of each process whether it has ended. */
	recording->leaves_processes = recording->collector_path || targets_run(targets);
	return true;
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

	session_end(recording);
	disk_check(recording);
	if (recording->has_folder && !summary->failed && !recording->options->is_scratch &&
	    trace_folder_has_cut_stream(&recording->folder))
		failure_note(recording, "disk-full",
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
		tell(recording, "cannot finish the trace: %s", error->message);
	}
	summary->trace_bytes = trace_folder_bytes(&recording->folder);
	if (!summary->verdict && !recording->options->is_scratch)
		summary->verdict = verdict_reach(recording->folder.path, summary->trace_bytes,
						 recording->options->notify);
}

static bool recording_perform(struct recording *recording, GError **error)
{
	if (!recording_prepare(recording, error) || !census_prepare(recording, error) ||
	    !session_begin(recording, error))
		return false;

	int interrupt = signals_take_interrupt(&recording->signals);

	if (interrupt) {
		recording->summary->status = 128 + interrupt;
		recording->summary->died_of_interrupt = interrupt == SIGINT;
		return true;
	}

	recording->begin = g_get_monotonic_time();
	recording->end_deadline = deadline_after(recording->options->duration_ns);
	recording->health_deadline = deadline_in(HEALTH_PERIOD_MS);
	if (!(recording->executable ? program_follow : targets_follow)(recording, error))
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
