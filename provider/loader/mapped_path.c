#include "loader/mapped_path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"

#define DELETED_SUFFIX " (deleted)"

/* A line reads "START-END PERMISSIONS OFFSET DEVICE INODE   PATH". */
static bool line_holds(const char *line, uintptr_t address)
{
	char *rest;
	uintptr_t start = strtoul(line, &rest, 16);

	return *rest == '-' && start <= address && address < strtoul(rest + 1, NULL, 16);
}

static bool line_copy_path(const char *line, char *path, size_t size)
{
	const char *name = strchr(line, '/');
	size_t length = name ? strlen(name) : 0;
	size_t suffix = strlen(DELETED_SUFFIX);

	if (length > suffix && !strcmp(name + length - suffix, DELETED_SUFFIX))
		length -= suffix;
	if (!length || length >= size)
		return false;
	memcpy(path, name, length);
	path[length] = '\0';
	return true;
}

bool mapped_path_find(uintptr_t address, char *path, size_t size)
{
	/* Not on the stack, which may be small. */
	static char text[2 * PATH_MAX];
	/* The process's own file is empty once its main thread has ended. */
	int fd = file_open("/proc/thread-self/maps");
	off_t offset = 0;
	size_t kept = 0;
	ssize_t length;

	if (fd < 0)
		return false;
	while ((length = file_read_text(fd, text + kept, sizeof(text) - kept, offset)) > 0) {
		char *line = text;

		offset += length;
		for (char *end; (end = strchr(line, '\n')); line = end + 1) {
			*end = '\0';
			if (line_holds(line, address)) {
				file_close(fd);
				return line_copy_path(line, path, size);
			}
		}
		kept = strlen(line);
		memmove(text, line, kept);
	}
	file_close(fd);
	return false;
}
