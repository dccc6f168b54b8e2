#include "analyzer/record/inherited_files.h"

#include <fcntl.h>
#include <unistd.h>

static void standard_descriptors_fill(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		continue;
	if (fd >= 0)
		close(fd);
}

GArray *inherited_files_list(void)
{
	GArray *files = g_array_new(FALSE, FALSE, sizeof(int));

	standard_descriptors_fill();

	g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		int fd = (int)g_ascii_strtoll(name, NULL, 10);

		/* One that has come through exec is not marked to close on it. */
		if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
			g_array_append_val(files, fd);
	}
	return files;
}

void inherited_files_release(const GArray *files)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null >= 0) {
		dup2(null, STDIN_FILENO);
		dup2(null, STDOUT_FILENO);
		close(null);
	}
	for (guint i = 0; i < files->len; i++)
		close(g_array_index(files, int, i));
}
