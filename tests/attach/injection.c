/* Borrowing a thread, without a session: at no safe point, and with a tracer that is killed. */
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/attach/attach.h"
#include "analyzer/attach/permission.h"
#include "analyzer/base/proc_files.h"
#include "provider/wire/shared_memory.h"

#define PATIENCE_MS 20000
#define SHORT_PATIENCE_MS 50

static char *busy, *guest;
static struct attach_request request = {.token = 5, .settings = "USTACK_TOKEN=5"};
/* The helper is killed in place of its ptrace call of this number. */
static int fatal_call;

long ptrace(int operation, ...);

long ptrace(int operation, ...)
{
	va_list arguments;

	va_start(arguments, operation);

	pid_t tid = va_arg(arguments, pid_t);
	long address = va_arg(arguments, long), data = va_arg(arguments, long);

	va_end(arguments);
	if (fatal_call && !--fatal_call)
		raise(SIGKILL);
	return syscall(SYS_ptrace, operation, tid, address, data);
}

static void rings_make(void)
{
	request.rings_fd = memfd_create(SHARED_FILE_NAME, MFD_CLOEXEC);
	g_assert_no_errno(ftruncate(request.rings_fd, (off_t)shared_slot_offset(1024)));

	struct shared_header *header = mmap(NULL, sizeof(*header), PROT_READ | PROT_WRITE,
					    MAP_SHARED, request.rings_fd, 0);

	header->token = request.token;
}

static char *status_line(pid_t pid, const char *key)
{
	g_autofree char *status = proc_read(pid, "status", NULL);
	const char *value = proc_status_find(status, key);

	return g_strndup(value, strcspn(value, "\n"));
}

static void status_await(pid_t pid, const char *key, const char *value)
{
	for (int64_t end = g_get_monotonic_time() + PATIENCE_MS * INT64_C(1000);; g_usleep(200)) {
		g_autofree char *line = status_line(pid, key);

		if (g_str_has_prefix(line, value))
			return;
		g_assert_cmpint(g_get_monotonic_time(), <, end);
	}
}

static pid_t busy_start(const char *way)
{
	char ready;
	GPid pid;
	int output;

	g_assert_true(g_spawn_async_with_pipes(NULL, (char *[]){busy, (char *)way, NULL}, NULL,
					       G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid, NULL,
					       &output, NULL, NULL));
	g_assert_cmpint(read(output, &ready, 1), ==, 1);
	close(output);
	return pid;
}

static void busy_end(pid_t pid)
{
	int status;

	kill(pid, SIGTERM);
	waitpid(pid, &status, 0);
	g_assert_cmphex(status, ==, 0);
}

static bool request_send(pid_t pid, enum attach_command command, int patience_ms, GError **error)
{
	int64_t pause_us;

	request.command = command;
	return attach_send(pid, guest, &request, patience_ms, &pause_us, error);
}

static bool attaching_is_possible(void)
{
	g_autoptr(GError) error = NULL;
	pid_t pid = busy_start("poll");

	if (!attach_check(pid, &error) &&
	    (strstr(error->message, "x86-64 only") || strstr(error->message, "no permission")))
		g_test_skip(error->message);
	busy_end(pid);
	return !g_test_failed();
}

static guint descriptors_count(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	guint count = 0;

	while (g_dir_read_name(folder))
		count++;
	return count;
}

static void test_killed(const void *way)
{
	bool is_done = false;
	int moment = 0;

	if (!attaching_is_possible())
		return;
	while (!is_done) {
		pid_t pid = busy_start(way);
		guint descriptors = descriptors_count(pid);

		if (strcmp(way, "registers") != 0)
			status_await(pid, "State", "S");
		fatal_call = ++moment;
		is_done = request_send(pid, ATTACH_START, PATIENCE_MS, NULL);
		fatal_call = 0;
		/* The thread is back in the program, without its locks, if this works. */
		g_assert_true(request_send(pid, ATTACH_START, PATIENCE_MS, NULL));
		status_await(pid, "SigBlk", "0000000000000000");
		g_assert_cmpuint(descriptors_count(pid), ==, descriptors);
		busy_end(pid);
	}
	g_assert_cmpint(moment, >, 20);
}

static void refusal_expect(pid_t pid, const char *part)
{
	g_autoptr(GError) error = NULL;

	g_assert_false(request_send(pid, ATTACH_START, SHORT_PATIENCE_MS, &error));
	g_assert_error(error, ATTACH_ERROR, ATTACH_ERROR_NOT_NOW);
	g_assert_nonnull(strstr(error->message, part));
}

static void test_unsafe(void)
{
	static const char *const ways[][2] = {
		{"write", "such as a large write"},
		{"handler", "in a signal handler"},
	};

	if (!attaching_is_possible())
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		pid_t pid = busy_start(ways[i][0]);

		status_await(pid, "State", "S");
		refusal_expect(pid, ways[i][1]);
		busy_end(pid);
	}

	pid_t pid = busy_start("poll");

	kill(pid, SIGSTOP);
	status_await(pid, "State", "T");
	refusal_expect(pid, "kill -CONT");
	kill(pid, SIGCONT);
	busy_end(pid);
}

/* The only thread is inside malloc most of the time, where dlopen would wreck the heap. */
static void test_inside_malloc(void)
{
	if (!attaching_is_possible())
		return;
	for (int round = 0; round < 10; round++) {
		pid_t pid = busy_start("malloc");

		g_assert_true(request_send(pid, ATTACH_START, PATIENCE_MS, NULL));
		g_assert_true(request_send(pid, ATTACH_STOP, PATIENCE_MS, NULL));
		busy_end(pid);
	}
}

static void test_advice(void)
{
	static const struct {
		struct ptrace_facts facts;
		const char *part;
	} cases[] = {
		{{.tracer = 77, .is_same_user = true}, "process 77 is tracing it"},
		{{.yama_scope = 1, .is_same_user = true}, "sysctl kernel.yama.ptrace_scope=0"},
		{{.yama_scope = 1}, "another user or group; run the same command with sudo"},
		{{.yama_scope = 3, .is_root = true, .has_capability = true}, "only a reboot"},
		{{.is_root = true}, "--cap-add SYS_PTRACE"},
		{{.is_same_user = true, .is_privileged = true}, "undumpable"},
		{{.is_root = true, .has_capability = true}, "SELinux"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *advice = permission_advice(&cases[i].facts);

		g_assert_nonnull(strstr(advice, cases[i].part));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	busy = g_build_filename(g_getenv("USTACK_BUILD"), "tests/attach/busy", NULL);
	guest = g_build_filename(g_getenv("USTACK_BUILD"), "provider/.libs", GUEST_FILE_NAME, NULL);
	rings_make();
	g_test_add_func("/attach/advice", test_advice);
	g_test_add_func("/attach/unsafe", test_unsafe);
	g_test_add_func("/attach/inside-malloc", test_inside_malloc);
	g_test_add_data_func("/attach/killed/nanosleep", "nanosleep", test_killed);
	g_test_add_data_func("/attach/killed/registers", "registers", test_killed);
	return g_test_run();
}
