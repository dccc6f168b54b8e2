/* For a program that must not go on until another thread has begun to wait. It never allocates. */
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/** Waits until *@tid has been set, and then until that thread or process sleeps. */
static inline void asleep_await(const volatile pid_t *tid)
{
	char path[32], text[256] = "";

	while (!*tid)
		usleep(1000);
	snprintf(path, sizeof(path), "/proc/%d/stat", *tid);
	for (; !strstr(text, ") S "); usleep(1000)) {
		int fd = open(path, O_RDONLY);

		if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
			abort();
		close(fd);
	}
}
