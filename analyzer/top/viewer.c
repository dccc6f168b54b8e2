#include "analyzer/top/viewer.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "analyzer/base/printable.h"
#include "analyzer/base/spelling.h"
#include "analyzer/base/text_file.h"
#include "analyzer/ctf/follower.h"
#include "analyzer/top/screen.h"
#include "analyzer/top/standings_text.h"
#include "analyzer/top/tracker.h"

#define READ_PERIOD_US (G_TIME_SPAN_SECOND / 3)
#define PRINT_PERIOD_US G_TIME_SPAN_SECOND
/* A command that takes longer than this to end is worth a message. */
#define QUIET_STOP_US (3 * G_TIME_SPAN_SECOND)
/* How much longer than its duration a recording may take to show a process. */
#define START_GRACE_US (5 * G_TIME_SPAN_SECOND)
#define LEAST_LAG_NS UINT64_C(2000000000)
#define NEVER INT64_MAX

struct viewer {
	const struct viewer_options *options;
	struct recorder *recorder;
	struct reader *reader;
	struct follower *follower;
	struct tracker *tracker;
	/** NULL in a batch, and once the user has quit. */
	struct screen *screen;
	int signal_fd;
	struct follower_progress progress;
	/** Times of g_get_monotonic_time(), or NEVER. */
	int64_t read_us;
	int64_t show_us;
	int64_t stop_us;
	int64_t complain_us;
	/** What `stop_us` becomes once a process has been shown. */
	int64_t duration_end_us;
	bool is_stopping;
	/** The first failure. Nothing is read after it. */
	GError *error;
};

/* @is_told if the terminal has signalled the recorder and its command too. */
static void viewer_stop(struct viewer *viewer, bool is_told)
{
	g_clear_pointer(&viewer->screen, screen_destroy);
	if (viewer->recorder->pid && !is_told)
		kill(viewer->recorder->pid, SIGTERM);
	if (!viewer->is_stopping)
		viewer->complain_us = g_get_monotonic_time() + QUIET_STOP_US;
	viewer->is_stopping = true;
	viewer->stop_us = NEVER;
}

/* Returns what the user must know to trust the figures, or NULL. The caller frees it. */
static char *caution_describe(const struct viewer *viewer)
{
	const struct warning_list *warnings = reader_warnings(viewer->reader);

	if (viewer->progress.behind_ns >= LEAST_LAG_NS)
		return g_strdup_printf("warning: this is %s behind the program; use --sample",
				       DURATION(viewer->progress.behind_ns));
	if (!warnings->items->len)
		return g_strdup(viewer->progress.has_gaps
					? "warning: events were lost, so the figures are not exact"
					: NULL);

	const char *message = warning_list_at(warnings, warnings->items->len - 1)->message;
	g_autofree char *headline =
		g_strdup_printf("warning: %.*s", (int)strcspn(message, "\n"), message);

	return printable_dup(headline);
}

static void viewer_draw(const struct viewer *viewer)
{
	g_autofree char *caution = caution_describe(viewer);
	g_autofree char *output = recorder_last_line(viewer->recorder);
	g_autofree char *status =
		g_strconcat(viewer->read_us == NEVER ? "The recording has ended. " : "",
			    caution ?: output, NULL);

	screen_draw(viewer->screen, status);
}

static void batch_print(struct viewer *viewer, struct standings *standings)
{
	g_autofree char *caution = caution_describe(viewer);

	standings_print(stdout, standings, viewer->options->order, viewer->options->count);
	printf("%s%s\n", caution ?: "", caution ? "\n" : "");
	if (!fflush(stdout))
		return;
	/* As with `| head`, a reader that has had enough is no failure. */
	if (errno != EPIPE)
		text_refuse(&viewer->error, "cannot write the output: %s", g_strerror(errno));
	viewer_stop(viewer, false);
}

static void standings_show(struct viewer *viewer, int64_t now_us)
{
	int64_t period_us = viewer->screen ? READ_PERIOD_US : PRINT_PERIOD_US;
	g_autoptr(Standings) standings = tracker_take(viewer->tracker, viewer->progress.time_ns);

	if (!standings->process)
		return;
	if (viewer->stop_us != NEVER)
		viewer->stop_us = viewer->duration_end_us;
	/* Counted from when it was due, so that the pace does not drift. */
	viewer->show_us = now_us - viewer->show_us < period_us ? viewer->show_us + period_us
							       : now_us + period_us;
	if (viewer->screen)
		screen_offer(viewer->screen, g_steal_pointer(&standings));
	else if (viewer->options->is_batch && !ferror(stdout))
		batch_print(viewer, standings);
}

static void viewer_read(struct viewer *viewer, int64_t now_us)
{
	bool has_ended = !viewer->recorder->pid;
	bool had_begun = viewer->progress.has_begun;

	if (!follower_step(viewer->follower, has_ended, &viewer->progress, &viewer->error)) {
		viewer_stop(viewer, false);
		return;
	}
	if (viewer->progress.has_begun && !had_begun && viewer->options->duration_ns) {
		viewer->duration_end_us = now_us + (int64_t)(viewer->options->duration_ns / 1000);
		viewer->stop_us = viewer->duration_end_us + START_GRACE_US;
	}
	if (viewer->progress.has_more)
		viewer->read_us = now_us;
	else
		viewer->read_us = has_ended ? NEVER : now_us + READ_PERIOD_US;
	if (viewer->read_us == NEVER || (now_us >= viewer->show_us && !viewer->is_stopping))
		standings_show(viewer, now_us);
	/* This ends every process, so the last standings come first. */
	if (viewer->read_us == NEVER)
		reader_finish(viewer->reader);
}

static void signals_take(struct viewer *viewer)
{
	struct signalfd_siginfo info;

	while (read(viewer->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGWINCH && viewer->screen)
			screen_resize();
		else if (info.ssi_signo == SIGINT || info.ssi_signo == SIGQUIT)
			viewer_stop(viewer, info.ssi_code == SI_KERNEL);
		else if (info.ssi_signo == SIGTERM || info.ssi_signo == SIGHUP)
			viewer_stop(viewer, false);
	}
}

/* Returns whether the screen should be drawn again. */
static bool events_await(struct viewer *viewer)
{
	struct pollfd fds[] = {
		{viewer->signal_fd, POLLIN, 0},
		{viewer->screen ? STDIN_FILENO : -1, POLLIN, 0},
		{viewer->recorder->output_fd, POLLIN, 0},
	};
	int64_t due_us = MIN(MIN(viewer->error ? NEVER : viewer->read_us, viewer->stop_us),
			     viewer->complain_us);
	bool was_running = viewer->recorder->pid;

	poll(fds, G_N_ELEMENTS(fds),
	     (int)CLAMP((due_us - g_get_monotonic_time()) / 1000 + 1, 0, G_MAXINT));
	signals_take(viewer);
	if (viewer->screen && fds[1].revents &&
	    (fds[1].revents != POLLIN || !screen_take_keys(viewer->screen)))
		viewer_stop(viewer, false);
	recorder_poll(viewer->recorder);
	if (was_running && !viewer->recorder->pid)
		viewer->read_us = 0;
	return fds[0].revents || fds[1].revents;
}

/* A screen stays up after the recording, unless that never began or a duration was given. */
static bool viewer_is_done(const struct viewer *viewer)
{
	if (viewer->recorder->pid || (viewer->read_us != NEVER && !viewer->error))
		return false;
	return !viewer->screen || !viewer->progress.has_begun || viewer->options->duration_ns;
}

static void viewer_loop(struct viewer *viewer)
{
	while (!viewer_is_done(viewer)) {
		bool has_news = events_await(viewer);
		int64_t now_us = g_get_monotonic_time();

		if (now_us >= viewer->stop_us)
			viewer_stop(viewer, false);
		if (now_us >= viewer->complain_us) {
			viewer->complain_us = NEVER;
			if (viewer->recorder->pid)
				fputs("ustack: waiting for the command and its recording to end\n",
				      stderr);
		}
		if (now_us >= viewer->read_us && !viewer->error) {
			viewer_read(viewer, now_us);
			has_news = true;
		}
		if (has_news && viewer->screen)
			viewer_draw(viewer);
	}
}

/* They stay blocked to the end, so that top always gives the terminal and its folders back. */
static int signals_block(sigset_t *original)
{
	static const int taken[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGCHLD, SIGWINCH};
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < G_N_ELEMENTS(taken); i++) {
		struct sigaction action;

		/* As under nohup. */
		if (taken[i] != SIGHUP || sigaction(SIGHUP, NULL, &action) ||
		    action.sa_handler != SIG_IGN)
			sigaddset(&set, taken[i]);
	}
	sigprocmask(SIG_BLOCK, &set, original);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool viewer_run(const struct viewer_options *options, struct recorder *recorder,
		struct analysis *analysis, bool *has_begun, GError **error)
{
	struct reader *reader = analysis_reader(analysis);
	const struct follower_options following = {
		.folder = recorder->folder,
		.frees_read = recorder->scratch != NULL,
		.forgets_threads = !analysis_profile(analysis)->selector.threads.count,
	};
	g_autoptr(Follower) follower = follower_create(reader, &following);
	g_autoptr(Tracker) tracker =
		tracker_create(analysis_profile(analysis), analysis_resolver(analysis));
	sigset_t original_mask;
	struct viewer viewer = {
		.options = options,
		.recorder = recorder,
		.reader = reader,
		.follower = follower,
		.tracker = tracker,
		.signal_fd = signals_block(&original_mask),
		.stop_us = NEVER,
		.complain_us = NEVER,
	};

	if (viewer.signal_fd < 0)
		return text_refuse(error, "cannot wait for signals: %s", g_strerror(errno));
	if ((options->is_batch || (viewer.screen = screen_create(options->order, &viewer.error))) &&
	    recorder_start(recorder, options->record_arguments, &original_mask, !options->is_batch,
			   &viewer.error))
		viewer_loop(&viewer);
	g_clear_pointer(&viewer.screen, screen_destroy);
	close(viewer.signal_fd);
	*has_begun = viewer.progress.has_begun;
	if (viewer.error)
		g_propagate_error(error, viewer.error);
	return !viewer.error;
}
