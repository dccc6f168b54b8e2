#include "lttng/tracer_threads.h"

#include <stdlib.h>
#include <string.h>

#include "base/self.h"
#include "base/system.h"
#include "lttng/descriptors.h"
#include "lttng/originals.h"
#include "lttng/registration.h"

/* In /proc/PID/stat, counted from the state, which follows the name. */
#define THREAD_COUNT_FIELD 17
/* The default is `ulimit -s`, which may not fit in `ulimit -v`, and which mlockall() would fill. */
#define STACK_BYTES (128 << 10)

struct thread_start {
	void *(*body)(void *);
	void *argument;
};

/* LTTng starts two listeners and perhaps a timer thread, and we start one or two. */
static struct thread_start starts[8];
static uint32_t started, running;

static void *tracer_thread_run(void *data)
{
	const struct thread_start *start = data;

	self.guard |= GUARD_TRACER;

	void *result = start->body(start->argument);

	__atomic_fetch_sub(&running, 1, __ATOMIC_RELAXED);
	registration_abandon();
	return result;
}

static int thread_start(pthread_t *thread, const pthread_attr_t *wanted, struct thread_start *start)
{
	int detach_state = PTHREAD_CREATE_JOINABLE;
	pthread_attr_t small;

	if (wanted)
		pthread_attr_getdetachstate(wanted, &detach_state);
	pthread_attr_init(&small);
	pthread_attr_setdetachstate(&small, detach_state);
	/* The program's thread-local data comes out of every thread's stack. */
	if (original.minimum_stack_bytes)
		pthread_attr_setstacksize(&small,
					  original.minimum_stack_bytes(&small) + STACK_BYTES);

	int error = original.pthread_create(thread, &small, tracer_thread_run, start);

	pthread_attr_destroy(&small);
	return error;
}

int tracer_thread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
			 void *argument)
{
	uint32_t index = __atomic_fetch_add(&started, 1, __ATOMIC_RELAXED);
	struct thread_start *start = &starts[index % LENGTH_OF(starts)];
	TRACER_SCOPE(entry);

	if (!index)
		descriptors_make_room();
	*start = (struct thread_start){body, argument};

	int error = thread_start(thread, attributes, start);

	if (!error)
		__atomic_fetch_add(&running, 1, __ATOMIC_RELAXED);
	return error;
}

/* @main_state is how /proc ends the name and gives the state. */
static bool has_no_other_threads(const char *main_state)
{
	char text[512];
	int fd = file_open("/proc/self/stat");

	if (fd < 0)
		return false;
	file_read_text(fd, text, sizeof(text), 0);
	file_close(fd);

	const char *field = strrchr(text, ')');

	if (!field || strncmp(field, main_state, strlen(main_state)) != 0)
		return false;
	for (int i = 0; field && i <= THREAD_COUNT_FIELD; i++)
		field = strchr(field + 1, ' ');
	/* The main thread stays, as a zombie, until the process ends. */
	return field && strtoul(field, NULL, 10) == LOAD_RELAXED(running) + 1;
}

bool tracer_threads_are_alone(void)
{
	return has_no_other_threads(") Z");
}

bool tracer_threads_are_alone_with_main(void)
{
	return has_no_other_threads(") ");
}

bool tracer_threads_have_started(void)
{
	return LOAD_RELAXED(started);
}

void tracer_threads_reset_in_child(void)
{
	started = running = 0;
}
