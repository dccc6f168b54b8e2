/*
 * For a program that is about to end without warning. A thread that dies in the middle of an event
 * wedges LTTng's buffer, and all that the buffer holds is lost.
 */
#pragma once

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

static int threads_count_awake(void)
{
	glob_t found;
	int awake = 0;

	if (glob("/proc/self/task/*/stat", 0, NULL, &found))
		return 0;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *file = fopen(found.gl_pathv[i], "r");
		char state;

		if (!file)
			continue;
		awake += fscanf(file, "%*[^)]) %c", &state) == 1 && state != 'S';
		fclose(file);
	}
	globfree(&found);
	return awake;
}

/* Returns once all other threads sleep. */
static void quiet_await(void)
{
	while (threads_count_awake() > 1)
		usleep(100);
}
