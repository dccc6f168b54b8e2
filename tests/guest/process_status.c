/* Finding a recorded process in /proc. */
#include "analyzer/collector/process_status.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/proc_files.h"
#include "provider/base/system.h"

#define BYSTANDERS 40

static pid_t sleeper_start(void)
{
	pid_t pid = fork();

	g_assert_cmpint(pid, >=, 0);
	if (!pid)
		_exit(sleep(600) != 0);
	return pid;
}

static void sleeper_end(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

/* How many calls of read() this process has made, or 0 if the kernel does not count them. */
static uint64_t reads_count(void)
{
	g_autofree char *text = proc_read(getpid(), "io", NULL);
	const char *line = text ? strstr(text, "syscr:") : NULL;

	return line ? g_ascii_strtoull(line + strlen("syscr:"), NULL, 10) : 0;
}

/* Most processes of a build are gone by the first look, and a server may have thousands of others.
 */
static void test_ended(void)
{
	g_autofree char *shown = g_file_read_link("/proc/self", NULL);
	pid_t bystanders[BYSTANDERS];

	if (!shown || g_ascii_strtoll(shown, NULL, 10) != getpid() || !reads_count()) {
		g_test_skip("/proc is of another namespace, or does not count reads");
		return;
	}
	for (int i = 0; i < BYSTANDERS; i++)
		bystanders[i] = sleeper_start();

	pid_t pid = sleeper_start();
	pid_t while_running = process_status_find(pid_namespace_read(), pid);

	sleeper_end(pid);

	uint64_t before = reads_count();
	pid_t once_ended = process_status_find(pid_namespace_read(), pid);
	uint64_t reads = reads_count() - before;

	for (int i = 0; i < BYSTANDERS; i++)
		sleeper_end(bystanders[i]);
	g_assert_cmpint(while_running, ==, pid);
	g_assert_cmpint(once_ended, ==, -1);
	g_assert_cmpuint(reads, <, BYSTANDERS);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/process_status/ended", test_ended);
	return g_test_run();
}
