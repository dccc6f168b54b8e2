#include "loader/mapped_path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"

#define DELETED_SUFFIX " (deleted)"

/* A line reads "START-END PERMISSIONS OFFSET DEVICE INODE   PATH". */
static struct range line_range(const char *line)
{
	char *rest;
	uintptr_t start = strtoul(line, &rest, 16);

	return (struct range){start, *rest == '-' ? strtoul(rest + 1, NULL, 16) : start};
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

/* Returns the line for @address, which lasts until the next call, or NULL. */
static const char *line_find(uintptr_t address)
{
	/* Not on the stack, which may be small. */
	static char text[2 * PATH_MAX];
	/* The process's own file is empty once its main thread has ended. */
	int fd = file_open("/proc/thread-self/maps");
	off_t offset = 0;
	size_t kept = 0;
	ssize_t length;

	if (fd < 0)
		return NULL;
	while ((length = file_read_text(fd, text + kept, sizeof(text) - kept, offset)) > 0) {
		char *line = text;

		offset += length;
		for (char *end; (end = strchr(line, '\n')); line = end + 1) {
			*end = '\0';
			if (range_has(line_range(line), address)) {
				file_close(fd);
				return line;
			}
		}
		kept = strlen(line);
		memmove(text, line, kept);
	}
	file_close(fd);
	return NULL;
}

bool mapped_path_find(uintptr_t address, char *path, size_t size)
{
	const char *line = line_find(address);

	return line && line_copy_path(line, path, size);
}

bool mapped_code_find(uintptr_t address, struct range *code)
{
	const char *line = line_find(address);
	const char *permissions = line ? strchr(line, ' ') : NULL;

	if (!permissions || strnlen(permissions, 4) < 4 || permissions[3] != 'x')
		return false;
	*code = line_range(line);
	return true;
}
