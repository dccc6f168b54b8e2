/* What libc allocates for the program, beside what it keeps for itself. */
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *volatile kept;

static void for_the_program(void)
{
	FILE *file = fopen("/proc/self/status", "r");
	char *line = NULL;
	size_t size = 0;

	if (getline(&line, &size, file) > 0)
		kept = strdup("four");
}

static void *nothing(void *unused)
{
	return unused;
}

static void for_itself(void)
{
	pthread_t thread;

	setlocale(LC_ALL, "C.UTF-8");
	setenv("LIBC_USERS", "yes", 1);
	puts("buffered");
	pthread_create(&thread, NULL, nothing, NULL);
	pthread_join(thread, NULL);
}

int main(void)
{
	for_the_program();
	for_itself();
	return 0;
}
