#include "analyzer/record/watcher.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "analyzer/base/printable.h"
#include "analyzer/base/spelling.h"
#include "analyzer/record/deadline.h"
#include "analyzer/record/kernel_symbols.h"
#include "analyzer/record/perf_support.h"
#include "analyzer/record/preload.h"
#include "analyzer/record/record_error.h"
#include "provider/wire/socket_address.h"

/* A process asks as soon as it has connected. */
#define QUESTION_TIMEOUT_MS 5000
#define MAX_QUESTION_BYTES (sizeof(struct calls_question) + CALLS_MODULES_BYTES)
#define SAMPLES_A_THRESHOLD 16
#define MIN_SAMPLE_PERIOD_NS 100000
#define MAX_SAMPLE_PERIOD_NS 1000000
#define MISS_CAUSES                                                                                \
	"A signal handler had interrupted the tracer, or SIGTRAP was blocked: by a raw system "    \
	"call, by libc around a thread's start or end, by the mask of a context or of a thread's " \
	"attributes, or by an obsolete call such as sighold."

struct watcher {
	struct watch_list *list;
	struct calls_plan plan;
	uint64_t token;
	struct manifest *manifest;
	void (*notify)(const char *message);
	char *library;
	char *socket_name;
	/** -1 once it has stopped listening. */
	int listener;
	/** Room for the longest, and a zero that ends any string in it. */
	struct calls_question *question;
	bool has_searched;
	/** The sums of the processes' complaints, or the last errno. */
	uint64_t complaints[TOPIC_COUNT][CALLS_MAX_WATCHES];
};

static void watcher_tell(const struct watcher *watcher, const char *label, const char *message)
{
	g_autoptr(GString) text = g_string_new(label);

	printable_append_lines(text, message, "  ");
	watcher->notify(text->str);
}

static void watcher_warn(const char *kind, const char *message, void *data)
{
	struct watcher *watcher = data;

	for (guint i = 0; i < watcher->manifest->problems->len; i++)
		if (!strcmp(manifest_problem_at(watcher->manifest, i)->message, message))
			return;
	manifest_add_problem(watcher->manifest, kind, false, "%s", message);
	watcher_tell(watcher, "warning: ", message);
}

static bool samples_plan(struct watcher *watcher, GError **error)
{
	struct calls_plan *plan = &watcher->plan;
	g_autofree char *obstacle = NULL;
	uint64_t threshold_ns = UINT64_MAX;

	for (uint32_t i = 0; i < plan->watch_count; i++)
		if (plan->watches[i].kind >= WATCH_SLOW)
			threshold_ns = MIN(threshold_ns, plan->watches[i].threshold_ns);
	if (threshold_ns == UINT64_MAX)
		return true;
	if (!perf_support_samples(&obstacle, error))
		return false;
	if (obstacle)
		watcher_warn("no-kernel-stacks", obstacle, watcher);
	else
		plan->sample_period_ns = CLAMP(threshold_ns / SAMPLES_A_THRESHOLD,
					       MIN_SAMPLE_PERIOD_NS, MAX_SAMPLE_PERIOD_NS);
	return true;
}

static bool breakpoints_plan(struct watcher *watcher, const char *executable, GError **error)
{
	struct calls_plan *plan = &watcher->plan;
	unsigned entry_count, available;
	bool has_returns = false;

	if (!watch_list_check(watcher->list, executable, &entry_count, error))
		return false;
	if (!entry_count)
		return true;
	if (!perf_support_breakpoints(&available, error))
		return false;
	for (uint32_t i = 0; i < plan->watch_count; i++)
		has_returns |= plan->watches[i].kind == WATCH_CALLS_AND_RETURNS ||
			       plan->watches[i].kind == WATCH_SLOW;
	plan->slot_count = available - has_returns;
	plan->has_return_slot = has_returns;
	plan->can_spare_slot = !has_returns && entry_count < available;
	return entry_count <= plan->slot_count ||
	       record_fail(
		       error, RECORD_ERROR_FAILED,
		       "too many functions to watch: they need %u hardware breakpoints (one for "
		       "each entry point%s), and the processor has %u; record them in several runs",
		       entry_count + has_returns, has_returns ? ", and one for returns" : "",
		       available);
}

static bool listener_open(struct watcher *watcher, GError **error)
{
	struct sockaddr_un address;
	socklen_t length = socket_address_make(watcher->socket_name, &address);
	int fd = watcher->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) || listen(fd, SOMAXCONN) ||
	    fcntl(fd, F_SETOWN, getpid()) || fcntl(fd, F_SETFL, O_ASYNC | O_NONBLOCK))
		return record_fail(error, RECORD_ERROR_FAILED, "cannot make a socket: %s",
				   g_strerror(errno));
	return true;
}

struct watcher *watcher_create(struct watch_list *list, const char *executable, uint64_t token,
			       struct manifest *manifest, void (*notify)(const char *message),
			       GError **error)
{
	struct watcher *watcher = g_new(struct watcher, 1);
	g_autofree char *unique = g_uuid_string_random();

	*watcher = (struct watcher){
		.list = list,
		.plan.watch_count = list->count,
		.token = token,
		.manifest = manifest,
		.notify = notify,
		.socket_name = g_strconcat("ustack-", unique, NULL),
		.listener = -1,
		.question = g_malloc0(MAX_QUESTION_BYTES + 1),
	};
	for (guint i = 0; i < list->count; i++)
		watcher->plan.watches[i] = list->items[i].watch;
	if (breakpoints_plan(watcher, executable, error) && samples_plan(watcher, error) &&
	    (watcher->library = preload_find_library(CALLS_LIBRARY_NAME, error)) &&
	    listener_open(watcher, error))
		return watcher;
	watcher_destroy(watcher);
	return NULL;
}

void watcher_destroy(struct watcher *watcher)
{
	if (!watcher)
		return;
	if (watcher->listener >= 0)
		close(watcher->listener);
	g_free(watcher->question);
	g_free(watcher->library);
	g_free(watcher->socket_name);
	g_free(watcher);
}

char **watcher_environment(const struct watcher *watcher, char **environment)
{
	g_autofree char *preloads = g_strconcat(g_environ_getenv(environment, "LD_PRELOAD"), ":",
						watcher->library, NULL);

	environment = g_environ_setenv(environment, "LD_PRELOAD", preloads, TRUE);
	return g_environ_setenv(environment, CALLS_SOCKET_VARIABLE, watcher->socket_name, TRUE);
}

/* A long run should not be the first to reveal a slip of the keyboard. */
static void absences_tell(const struct watcher *watcher)
{
	for (guint i = 0; i < watcher->list->count; i++) {
		const struct watched *watched = &watcher->list->items[i];

		if (watched->was_found || (watched->file && !watched->was_file_loaded))
			continue;

		g_autofree char *message =
			g_strdup_printf("%s %s: %s", watched->option, watched->watch.name,
					watched->gap
						?: "not found so far; waiting for a library or a "
						   "program that has it");

		watcher_tell(watcher, "", message);
	}
}

static void loaded_file_clear(void *file)
{
	g_free(((struct loaded_file *)file)->path);
}

static void modules_answer(struct watcher *watcher, int fd, const char *modules, size_t bytes)
{
	g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct loaded_file));
	struct calls_entries entries;
	struct ucred peer = {0};

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)});
	g_array_set_clear_func(files, loaded_file_clear);
	for (size_t at = 0; at + sizeof(struct calls_module) < bytes;) {
		const struct calls_module *module = (const struct calls_module *)(modules + at);
		struct loaded_file file = {module->handle, NULL, module->inode};

		/* A library may be loaded from a descriptor. */
		file.path = g_str_has_prefix(module->path, "/proc/self/")
				    ? g_strdup_printf("/proc/%d/%s", peer.pid,
						      module->path + strlen("/proc/self/"))
				    : g_strdup(module->path);
		g_array_append_val(files, file);
		at += calls_module_bytes(module);
	}
	watch_list_find(watcher->list, files, &entries, watcher_warn, watcher);
	if (!watcher->has_searched)
		absences_tell(watcher);
	watcher->has_searched = true;
	send(fd, &entries, sizeof(entries), MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void question_answer(struct watcher *watcher, int fd)
{
	struct calls_question *question = watcher->question;
	ssize_t bytes = deadline_wait_readable(deadline_in(QUESTION_TIMEOUT_MS), fd)
				? recv(fd, question, MAX_QUESTION_BYTES, MSG_DONTWAIT)
				: 0;

	/* Anyone can connect, but only the recording's processes know the token. */
	if (bytes < (ssize_t)sizeof(*question) || question->token != watcher->token ||
	    question->version != CALLS_VERSION || question->topic >= TOPIC_COUNT ||
	    question->watch >= watcher->list->count)
		return;
	if (question->topic == TOPIC_PLAN)
		send(fd, &watcher->plan, sizeof(watcher->plan), MSG_NOSIGNAL | MSG_DONTWAIT);
	else if (question->topic == TOPIC_MODULES)
		modules_answer(watcher, fd, (const char *)(question + 1),
			       bytes - sizeof(*question));
	else if (question->topic >= TOPIC_NO_BREAKPOINT)
		watcher->complaints[question->topic][0] = question->number;
	else
		watcher->complaints[question->topic][question->watch] += question->number;
}

void watcher_serve(struct watcher *watcher)
{
	for (int fd; (fd = accept4(watcher->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(fd))
		question_answer(watcher, fd);
}

static char *complaint_word(enum calls_topic topic, const char *name, uint64_t number)
{
	switch (topic) {
	case TOPIC_MISSED_HITS:
		return g_strdup_printf("missed %s of %s\n" MISS_CAUSES, COUNT_OF(number, "call"),
				       name);
	case TOPIC_MISSED_PASSES:
		return g_strdup_printf("missed up to %s of %s\n" MISS_CAUSES,
				       COUNT_OF(number, "call"), name);
	case TOPIC_MISSED_LOADS:
		return g_strdup(
			"a library was loaded or unloaded while SIGTRAP was blocked, so calls "
			"in it may be missing");
	case TOPIC_MISSED_RETURNS:
		return g_strdup_printf(
			"saw no return from %s of %s\n"
			"An exception, a longjmp or a switch of fibers left them, a tail call "
			"began them anew, or they were nested too deeply.",
			COUNT_OF(number, "call"), name);
	case TOPIC_TIMED_PASSES:
		return g_strdup_printf(
			"the durations of %s include the cost of %s in its calls\n"
			"It loops back to its first instruction, where the breakpoint is. Time its "
			"caller instead, or build it with -fpatchable-function-entry=1.",
			name, COUNT_OF(number, "breakpoint hit"));
	case TOPIC_DOUBTFUL_CALLS:
		return g_strdup_printf(
			"%s of %s may be no more than a loop going back to its first instruction\n"
			"Only a return tells them apart, and no breakpoint was free for that, or a "
			"call was left without one. Watch at most three functions, or build it "
			"with "
			"-fpatchable-function-entry=1.",
			COUNT_OF(number, "recorded call"), name);
	case TOPIC_NO_SLOT:
		return g_strdup_printf(
			"an entry point of %s found no hardware breakpoint free, so its "
			"calls are missing; watch fewer functions, or give FILE:FUNC",
			name);
	case TOPIC_NO_BREAKPOINT:
		return g_strdup_printf(
			"a process could not set a breakpoint (%s), so calls are "
			"missing; it may have dropped privileges, or run out of files",
			g_strerror((int)number));
	default:
		return g_strdup_printf(
			"some slow calls have no kernel stacks (%s): the process may "
			"have dropped privileges, or reached `ulimit -l` or `ulimit -n`",
			g_strerror((int)number));
	}
}

static const char *complaint_kind(enum calls_topic topic)
{
	switch (topic) {
	case TOPIC_NO_SAMPLES:
		return "no-kernel-stacks";
	case TOPIC_MISSED_RETURNS:
		return "returns-missed";
	case TOPIC_TIMED_PASSES:
	case TOPIC_DOUBTFUL_CALLS:
		return "probe-loops";
	default:
		return "calls-missed";
	}
}

static void complaints_warn(struct watcher *watcher)
{
	for (enum calls_topic topic = TOPIC_MISSED_HITS; topic < TOPIC_COUNT; topic++) {
		for (guint i = 0; i < watcher->list->count; i++) {
			uint64_t number = watcher->complaints[topic][i];
			g_autofree char *message =
				number ? complaint_word(topic, watcher->plan.watches[i].name,
							number)
				       : NULL;

			if (message)
				watcher_warn(complaint_kind(topic), message, watcher);
		}
	}
}

/* So that a report can tell a function that was not called from one that was not watched. */
static char **found_names(const struct watch_list *list, bool of_slow_calls)
{
	char **names = g_new0(char *, list->count + 1);

	for (guint i = 0, count = 0; i < list->count; i++) {
		const struct watched *watched = &list->items[i];

		if (watched->was_found && (watched->watch.kind >= WATCH_SLOW) == of_slow_calls)
			names[count++] = g_utf8_make_valid(watched->watch.name, -1);
	}
	return names;
}

bool watcher_finish(struct watcher *watcher, const char *folder)
{
	g_autoptr(GError) error = NULL;
	bool are_all_found = true;

	watcher_serve(watcher);
	close(watcher->listener);
	watcher->listener = -1;
	complaints_warn(watcher);
	watcher->manifest->probes = found_names(watcher->list, false);
	watcher->manifest->slow_calls = found_names(watcher->list, true);
	for (guint i = 0; i < watcher->list->count; i++) {
		const struct watched *watched = &watcher->list->items[i];

		if (watched->was_found)
			continue;

		g_autofree char *cause = watched_explain_absence(watched);
		g_autofree char *message = g_strdup_printf(
			"%s %s was never armed: %s", watched->option, watched->watch.name, cause);

		watcher_warn("probe-not-armed", message, watcher);
		are_all_found = false;
	}
	if (watcher->plan.sample_period_ns && !folder)
		watcher_tell(
			watcher, "",
			"to name kernel frames, copy /proc/kallsyms and pass it as --kallsyms");
	else if (watcher->plan.sample_period_ns && !kernel_symbols_save(folder, &error))
		watcher_warn("no-kernel-symbols", error->message, watcher);
	return are_all_found;
}
