#include "analyzer/attach/attach.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/attach/guest_loader.h"
#include "analyzer/attach/sandbox.h"
#include "analyzer/base/proc_files.h"

/* How long one view of the process's mappings is used. */
#define VIEW_LIFE_US (250 * 1000)
/* Between two rounds of tries, so that the process gets on. */
#define ROUND_GAP_US 500
#define CHECK_PATIENCE_US G_USEC_PER_SEC

/* What the helper does, and in shared memory what comes of it. */
struct errand {
	pid_t pid;
	const char *library;
	const struct attach_request *request;
	int64_t deadline;
	bool sandbox_is_tried;
	bool is_done;
	int64_t pause_us;
	int error_code;
	char message[1024];
};

static bool process_check(const struct remote_process *process, GError **error)
{
	g_autofree char *status = proc_read(process->view, "status", NULL);
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", process->view);
	g_autofree char *executable = g_file_read_link(link, NULL);
	g_autofree char *offsets = proc_read(process->view, "timens_offsets", NULL);
	g_autofree char *own_offsets = proc_read(getpid(), "timens_offsets", NULL);

	for (guint i = 0; i < process->modules->len; i++) {
		const struct remote_module *module = process->modules->pdata[i];

		if (!g_strcmp0(module->path, executable) && remote_address(module, "malloc"))
			return attach_fail(error, ATTACH_ERROR_FAILED,
					   "it has a malloc of its own, whose calls cannot be "
					   "rebound; link the allocator as a shared library");
	}
	if (g_str_has_prefix(proc_status_find(status, "x86_Thread_features"), "shstk"))
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "it has a shadow stack; start it under `ustack record --`");
	if (offsets && g_strcmp0(offsets, own_offsets))
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "its clock is that of another time namespace; run ustack under "
				   "`nsenter --time --target %d`",
				   process->pid);
	return borrowed_thread_find_room(process).start ||
	       attach_fail(error, ATTACH_ERROR_FAILED,
			   "its code has no spare bytes; start it under `ustack record --`");
}

/* Says whether to try again after @failure, and then clears it. */
static bool failure_passes(GError **failure, int64_t deadline)
{
	if (!attach_error_is(*failure, ATTACH_ERROR_NOT_NOW) || g_get_monotonic_time() >= deadline)
		return false;
	g_clear_error(failure);
	g_usleep(ROUND_GAP_US);
	return true;
}

bool attach_check(pid_t pid, GError **error)
{
	int64_t deadline = g_get_monotonic_time() + CHECK_PATIENCE_US;
	GError *failure = NULL;

	do {
		g_autoptr(RemoteProcess) process = remote_process_open(pid, &failure);

		if (process && process_check(process, &failure))
			return true;
	} while (failure_passes(&failure, deadline));
	g_propagate_error(error, failure);
	return false;
}

static bool thread_use(const struct errand *errand, struct safe_points *points,
		       const struct guest_loader *loader, const struct held_thread *held,
		       GError **error)
{
	const char *objection = safe_points_object(points, held);
	struct borrowed_thread thread;

	if (objection)
		return attach_fail(error, ATTACH_ERROR_NOT_NOW,
				   "no thread came to a safe point: the last one tried was %s",
				   objection);

	bool is_done = borrowed_thread_begin(&thread, points, held, error) &&
		       guest_loader_ask(loader, &thread, *errand->request, error);

	borrowed_thread_end(&thread);
	return is_done;
}

static void thread_release(struct errand *errand, const struct held_thread *held)
{
	int64_t pause_us = held_thread_release(held, 0);

	errand->pause_us = MAX(errand->pause_us, pause_us);
}

static bool sandbox_check(struct errand *errand, pid_t tid, GError **error)
{
	struct held_thread held;

	if (errand->sandbox_is_tried || !sandbox_is_foreign(tid))
		return true;
	if (!held_thread_take(&held, tid, error))
		return false;

	g_autoptr(GPtrArray) filters = sandbox_read(&held, error);

	thread_release(errand, &held);
	return filters && sandbox_try(filters, error);
}

static bool thread_try(struct errand *errand, struct safe_points *points,
		       const struct guest_loader *loader, pid_t tid, GError **error)
{
	struct held_thread held;

	if (!sandbox_check(errand, tid, error))
		return false;
	errand->sandbox_is_tried |= sandbox_is_foreign(tid);
	if (!held_thread_take(&held, tid, error))
		return false;

	bool is_done = thread_use(errand, points, loader, &held, error);

	thread_release(errand, &held);
	return is_done;
}

static bool idleness_explain(pid_t pid, GError **error)
{
	g_autofree char *status = proc_read(pid, "status", NULL);
	pid_t tracer = (pid_t)proc_status_number(status, "TracerPid", 10);

	if (tracer)
		return attach_fail(error, ATTACH_ERROR_NOT_NOW,
				   "process %d has it stopped; detach that debugger first", tracer);
	if (*proc_status_find(status, "State") == 'T')
		return attach_fail(error, ATTACH_ERROR_NOT_NOW,
				   "it is stopped; let it go on with `kill -CONT %d`", pid);
	return attach_fail(error, ATTACH_ERROR_NOT_NOW,
			   "each of its threads is in a system call that a stop would cut short, "
			   "such as a large write; try again when it has got on");
}

/* Tries each thread once. */
static bool round_run(struct errand *errand, struct safe_points *points,
		      const struct guest_loader *loader, GError **error)
{
	g_autoptr(GArray) threads = held_thread_candidates(errand->pid);

	if (!threads->len)
		return idleness_explain(errand->pid, error);
	for (guint i = 0; i < threads->len; i++) {
		g_clear_error(error);
		if (thread_try(errand, points, loader, g_array_index(threads, pid_t, i), error))
			return true;
		if (!attach_error_is(*error, ATTACH_ERROR_NOT_NOW))
			break;
	}
	return false;
}

static bool view_use(struct errand *errand, const struct remote_process *process,
		     const struct guest_loader *loader, GError **error)
{
	int64_t deadline = MIN(errand->deadline, g_get_monotonic_time() + VIEW_LIFE_US);
	struct remote_range trampoline = borrowed_thread_find_room(process);
	struct safe_points points;
	bool is_done = false;

	if (safe_points_init(&points, process, !loader->entry, error)) {
		g_array_append_val(points.forbidden, trampoline);
		do
			is_done = round_run(errand, &points, loader, error);
		while (!is_done && remote_process_is_current(process) &&
		       failure_passes(error, deadline));
	}
	safe_points_deinit(&points);
	return is_done;
}

static bool errand_try(struct errand *errand, GError **error)
{
	g_autoptr(RemoteProcess) process = remote_process_open(errand->pid, error);
	struct guest_loader loader;

	if (!process || !process_check(process, error))
		return false;

	/* Without a guest there is nothing to stop. */
	bool is_done = guest_loader_init(&loader, process, errand->library, error) &&
		       ((errand->request->command == ATTACH_STOP && !loader.entry) ||
			view_use(errand, process, &loader, error));

	guest_loader_deinit(&loader);
	return is_done;
}

/* Neither Ctrl-C nor the death of ustack reaches the helper, so it finishes what it has begun. */
static G_GNUC_NORETURN void helper_run(struct errand *errand)
{
	GError *error = NULL;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setpgid(0, 0);
	/* The thread waits for the helper at each step. Without the privilege this does nothing. */
	setpriority(PRIO_PROCESS, 0, PRIO_MIN);
	do
		errand->is_done = errand_try(errand, &error);
	while (!errand->is_done && failure_passes(&error, errand->deadline));
	if (error) {
		errand->error_code = error->code;
		g_strlcpy(errand->message, error->message, sizeof(errand->message));
	}
	_exit(0);
}

bool attach_send(pid_t pid, const char *library, const struct attach_request *request,
		 int patience_ms, int64_t *pause_us, GError **error)
{
	struct errand *errand = mmap(NULL, sizeof(*errand), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (errand == MAP_FAILED)
		return attach_fail(error, ATTACH_ERROR_FAILED, "%s", g_strerror(errno));
	*errand = (struct errand){
		.pid = pid,
		.library = library,
		.request = request,
		.deadline = g_get_monotonic_time() + patience_ms * INT64_C(1000),
		.message = "ustack's helper process was killed",
	};

	pid_t helper = fork();

	if (!helper)
		helper_run(errand);
	if (helper < 0)
		g_strlcpy(errand->message, g_strerror(errno), sizeof(errand->message));
	while (helper > 0 && waitpid(helper, NULL, 0) < 0 && errno == EINTR)
		continue;

	bool is_done =
		errand->is_done || attach_fail(error, errand->error_code, "%s", errand->message);

	*pause_us = errand->pause_us;
	munmap(errand, sizeof(*errand));
	return is_done;
}
