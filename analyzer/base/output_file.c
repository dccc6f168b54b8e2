#include "analyzer/base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_LINKS 40
#define COPY_BYTES (64 << 10)

static char *volatile newest_draft;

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
	file->draft_path = newest_draft = g_steal_pointer(&draft);
	file->is_linked = old && old->st_nlink > 1;
	if (old)
		fchmod(fd, old->st_mode & 0777);
	return fdopen(fd, "w");
}

static bool descriptor_writes_to(int fd, const struct stat *file)
{
	struct stat status;

	return !fstat(fd, &status) && status.st_dev == file->st_dev &&
	       status.st_ino == file->st_ino && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* Returns N if @path leads through a link such as /proc/self/fd/N, and otherwise -1. */
static int descriptor_named(const char *path)
{
	g_autofree char *link = g_strdup(path);

	for (int i = 0; i < MAX_LINKS; i++) {
		g_autofree char *target = g_file_read_link(link, NULL);
		g_autofree char *folder = g_path_get_dirname(link);
		g_autofree char *name = g_path_get_basename(link);
		struct statfs system;
		guint64 number;

		if (!target)
			break;
		if (!statfs(folder, &system) && system.f_type == PROC_SUPER_MAGIC &&
		    g_ascii_string_to_unsigned(name, 10, 0, INT_MAX, &number, NULL))
			return (int)number;
		g_free(link);
		link = g_path_is_absolute(target) ? g_steal_pointer(&target)
						  : g_build_filename(folder, target, NULL);
	}
	return -1;
}

/* Whoever holds a file open, as a CI job does its log, would go on writing to the replaced one. */
static FILE *existing_open(struct output_file *file, const struct stat *old)
{
	int named = descriptor_named(file->path);
	const int candidates[] = {named, STDOUT_FILENO, STDERR_FILENO};

	for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
		if (descriptor_writes_to(candidates[i], old))
			return fdopen(fcntl(candidates[i], F_DUPFD_CLOEXEC, 0), "w");
	if (!S_ISREG(old->st_mode))
		return fopen(file->path, "we");
	return named >= 0 ? fopen(file->path, "ae") : draft_open(file, old);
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
		file->stream = existing_open(file, &old);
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

static bool draft_copy(const struct output_file *file)
{
	FILE *from = fopen(file->draft_path, "re");
	FILE *to = from ? fopen(file->path, "we") : NULL;
	char buffer[COPY_BYTES];
	bool is_copied = to != NULL;

	while (is_copied && !feof(from)) {
		size_t size = fread(buffer, 1, sizeof(buffer), from);

		is_copied = !ferror(from) && fwrite(buffer, 1, size, to) == size;
	}
	if (from)
		fclose(from);
	return to && !fclose(to) && is_copied;
}

/* A file that is a mount point, as one passed into a container is, cannot be replaced. */
static bool draft_settle(const struct output_file *file)
{
	if (!file->is_linked && !rename(file->draft_path, file->path))
		return true;
	return (file->is_linked || errno == EBUSY) && draft_copy(file) && !unlink(file->draft_path);
}

static void draft_forget(struct output_file *file)
{
	if (newest_draft == file->draft_path)
		newest_draft = NULL;
	g_clear_pointer(&file->draft_path, g_free);
}

void output_file_abandon(void)
{
	if (newest_draft)
		unlink(newest_draft);
}

bool output_file_commit(struct output_file *file, GError **error)
{
	if (fflush(file->stream) || ferror(file->stream))
		return output_fail(file->path, error);
	if (file->stream != stdout && fclose(g_steal_pointer(&file->stream)))
		return output_fail(file->path, error);
	if (file->draft_path && !draft_settle(file))
		return output_fail(file->path, error);
	draft_forget(file);
	return true;
}

void output_file_deinit(struct output_file *file)
{
	if (file->stream && file->stream != stdout)
		fclose(file->stream);
	if (file->draft_path)
		unlink(file->draft_path);
	draft_forget(file);
	g_free(file->path);
}
