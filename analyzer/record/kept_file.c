#include "analyzer/record/kept_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define SPARED_DISK_BYTES (UINT64_C(64) << 20)

/* Returns 0, or an error number. */
static int bytes_append(int target, int source, uint64_t bytes)
{
	struct statvfs disk;

	if (!fstatvfs(target, &disk) && disk.f_blocks &&
	    disk.f_bavail * disk.f_frsize < bytes + SPARED_DISK_BYTES)
		return ENOSPC;
	/* sendfile() refuses a file with O_APPEND. */
	lseek(target, 0, SEEK_END);
	for (off_t offset = 0; (uint64_t)offset < bytes;) {
		ssize_t sent =
			TEMP_FAILURE_RETRY(sendfile(target, source, &offset, bytes - offset));

		if (sent <= 0)
			return sent ? errno : ENODATA;
	}
	return 0;
}

bool kept_file_append(const char *path, int source, uint64_t bytes, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	int target = g_mkdir_with_parents(folder, 0777)
			     ? -1
			     : open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
	int cause = target < 0 ? errno : bytes_append(target, source, bytes);

	if (target >= 0)
		close(target);
	if (!cause)
		return true;
	unlink(path);
	g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(cause), g_strerror(cause));
	return false;
}
