/* Preloaded, it only starts a thread, as LTTng does. glibc's allocator then takes its locks. */
#include <pthread.h>
#include <unistd.h>

static void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

__attribute__((constructor)) static void idle_start(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, idle, NULL);
}
