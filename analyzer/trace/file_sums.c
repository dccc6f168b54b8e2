#include "analyzer/trace/file_sums.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_BYTES (64 << 10)

static void sum_clear(void *item)
{
	g_free(((struct file_sum *)item)->path);
}

GArray *file_sums_create(void)
{
	GArray *sums = g_array_new(FALSE, FALSE, sizeof(struct file_sum));

	g_array_set_clear_func(sums, sum_clear);
	return sums;
}

/* Sums up to @limit bytes of the plain file @path. Returns false with errno set. */
static bool file_add_up(const char *path, uint64_t limit, struct file_sum *sum)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	unsigned char buffer[READ_BYTES];
	struct stat status;
	ssize_t size = 0;

	if (fd < 0)
		return false;
	limit = fstat(fd, &status) || !S_ISREG(status.st_mode) ? 0 : limit;
	while (sum->bytes < limit &&
	       (size = read(fd, buffer, MIN(limit - sum->bytes, sizeof(buffer)))) > 0) {
		sum->crc = libdeflate_crc32(sum->crc, buffer, size);
		sum->bytes += size;
	}

	int cause = errno;

	close(fd);
	errno = cause;
	return size >= 0;
}

static void folder_add(GArray *sums, const char *top, const char *below)
{
	g_autofree char *folder = g_build_filename(top, below, NULL);
	g_autofree char *metadata = g_build_filename(folder, "metadata", NULL);
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	bool is_trace = g_file_test(metadata, G_FILE_TEST_IS_REGULAR);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autofree char *relative = g_build_filename(below, name, NULL);
		struct file_sum sum = {0};
		struct stat status;

		if (lstat(path, &status))
			continue;
		if (!is_trace && S_ISDIR(status.st_mode)) {
			folder_add(sums, top, relative);
		} else if (is_trace && S_ISREG(status.st_mode) &&
			   file_add_up(path, UINT64_MAX, &sum)) {
			sum.path = g_steal_pointer(&relative);
			g_array_append_val(sums, sum);
		}
	}
}

void file_sums_add(GArray *sums, const char *folder)
{
	/* Chunks that `lttng rotate` made are not here: LTTng may still be renaming the last. */
	folder_add(sums, folder, "ust");
}

char *file_sum_fault(const struct file_sum *sum, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, sum->path, NULL);
	struct file_sum found = {0};

	if (!file_add_up(path, sum->bytes, &found))
		return g_strdup_printf("%s: %s", path, g_strerror(errno));
	if (found.bytes < sum->bytes)
		return g_strdup_printf("%s is cut short: it has %" PRIu64 " of its %" PRIu64
				       " bytes",
				       path, found.bytes, sum->bytes);
	if (found.crc != sum->crc)
		return g_strdup_printf("%s has changed since it was recorded: its checksum differs",
				       path);
	return NULL;
}
