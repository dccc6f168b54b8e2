#include "analyzer/base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool output_fail(const char *path, GError **error)
{
	int code = errno ?: EIO;

	g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "cannot write %s: %s",
		    path ?: "standard output", g_strerror(code));
	return false;
}

static bool is_standard_output(const char *path)
{
	return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static FILE *draft_open(struct output_file *file, const struct stat *old)
{
	if (old) {
		/* Through a symbolic link it is the file that is replaced, not the link. */
		g_autofree char *target = realpath(file->path, NULL);

		if (!target || access(target, W_OK))
			return NULL;
		g_free(file->path);
		file->path = g_steal_pointer(&target);
	}

	g_autofree char *folder = g_path_get_dirname(file->path);
	g_autofree char *draft = g_build_filename(folder, ".ustack-XXXXXX", NULL);
	int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);

	if (fd < 0)
		return NULL;
	file->draft_path = g_steal_pointer(&draft);
	if (old)
		fchmod(fd, old->st_mode & 0777);
	return fdopen(fd, "w");
}

bool output_file_open(struct output_file *file, const char *path, GError **error)
{
	struct stat old;

	if (is_standard_output(path)) {
		file->stream = stdout;
		return true;
	}
	file->path = g_strdup(path);
	if (!stat(path, &old))
		file->stream = S_ISREG(old.st_mode) ? draft_open(file, &old) : fopen(path, "we");
	else if (errno == ENOENT && *path)
		file->stream = draft_open(file, NULL);
	return file->stream || output_fail(path, error);
}

bool output_file_check(const char *path, GError **error)
{
	g_auto(OutputFile) trial = {0};
	struct stat old;

	/* Opening a pipe twice would end it for its reader. */
	if (is_standard_output(path) || (!stat(path, &old) && S_ISFIFO(old.st_mode)))
		return true;
	return output_file_open(&trial, path, error);
}

bool output_file_commit(struct output_file *file, GError **error)
{
	if (fflush(file->stream) || ferror(file->stream))
		return output_fail(file->path, error);
	if (file->stream != stdout && fclose(g_steal_pointer(&file->stream)))
		return output_fail(file->path, error);
	if (file->draft_path && rename(file->draft_path, file->path))
		return output_fail(file->path, error);
	g_clear_pointer(&file->draft_path, g_free);
	return true;
}

void output_file_deinit(struct output_file *file)
{
	if (file->stream && file->stream != stdout)
		fclose(file->stream);
	if (file->draft_path)
		unlink(file->draft_path);
	g_free(file->draft_path);
	g_free(file->path);
}
