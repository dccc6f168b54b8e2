/*
 * usage: subject STEP...
 * Takes its steps in order, and uses files in the current folder to keep pace with a test.
 *
 *   allocate=N  makes N short-lived blocks in churn()
 *   touch=FILE  creates FILE, holding the pid
 *   await=FILE  waits for FILE, or gives up after a minute
 *   mark        emits lttng_ust_tracef:event
 *   catch       from now on, counts SIGINT, SIGTERM and SIGHUP, and creates "caught"
 *   signals     prints that count
 *   daemon      goes on in a daemon while the command ends
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef WITH_TRACEPOINT
#include <lttng/tracef.h>
#endif

static volatile sig_atomic_t signals_caught;
static void *volatile sink;

__attribute__((noinline)) static void churn(long count)
{
	for (long i = 0; i < count; i++) {
		sink = malloc(1000 + i % 64);
		free(sink);
	}
}

static void file_touch(const char *name)
{
	char draft[32];

	snprintf(draft, sizeof(draft), "draft.%d", getpid());

	int fd = open(draft, O_WRONLY | O_CREAT, 0666);

	dprintf(fd, "%d\n", getpid());
	close(fd);
	rename(draft, name);
}

static void file_await(const char *name)
{
	for (int i = 0; access(name, F_OK) != 0; i++) {
		if (i == 6000)
			exit(99);
		usleep(10000);
	}
}

static void signal_count(int number)
{
	(void)number;
	signals_caught++;
	close(creat("caught", 0666));
}

static void signals_catch(void)
{
	const struct sigaction action = {.sa_handler = signal_count};

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
}

static int step_take(const char *name, const char *value)
{
	if (!strcmp(name, "allocate"))
		churn(strtol(value, NULL, 10));
	else if (!strcmp(name, "touch"))
		file_touch(value);
	else if (!strcmp(name, "await"))
		file_await(value);
	else if (!strcmp(name, "catch"))
		signals_catch();
	else if (!strcmp(name, "signals"))
		printf("signals: %d\n", signals_caught);
	else if (!strcmp(name, "daemon"))
		return daemon(1, 0);
#ifdef WITH_TRACEPOINT
	else if (!strcmp(name, "mark"))
		lttng_ust_tracef("marked");
#endif
	else
		return -1;
	return 0;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		char *equals = strchr(argv[i], '=');

		if (equals)
			*equals = '\0';
		if (step_take(argv[i], equals ? equals + 1 : ""))
			return 98;
	}
	return 0;
}
