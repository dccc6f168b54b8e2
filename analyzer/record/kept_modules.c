#include "analyzer/record/kept_modules.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/spelling.h"
#include "analyzer/record/kept_file.h"
#include "analyzer/symbols/bundle_layout.h"
#include "analyzer/symbols/elf_file.h"
#include "provider/wire/keeper_protocol.h"

#define MAX_QUEUED 128
#define MAX_WARNINGS 3
#define DELETED_SUFFIX " (deleted)"

struct offered_file {
	/** -1 once it has left the queue. */
	int fd;
	struct stat status;
	/** As the loader has it, and as the kernel does. The trace has one of the two. */
	char *name;
	char *path;
	/** Why it was not kept, or NULL. */
	char *refusal;
};

struct kept_modules {
	char *folder;
	uint64_t limit_bytes;
	uint64_t kept_bytes;
	/** Of each file that was offered, a text that tells it from every other. */
	GHashTable *seen;
	/** Of struct offered_file. */
	GQueue queue;
	GQueue refused;
};

static void offered_file_destroy(void *data)
{
	struct offered_file *file = data;

	if (file->fd >= 0)
		close(file->fd);
	g_free(file->name);
	g_free(file->path);
	g_free(file->refusal);
	g_free(file);
}

struct kept_modules *kept_modules_create(const char *trace_dir, uint64_t limit_bytes)
{
	struct kept_modules *modules = g_new0(struct kept_modules, 1);

	modules->folder = g_build_filename(trace_dir, BUNDLE_FOLDER, BUNDLE_KEPT_FOLDER, NULL);
	modules->limit_bytes = limit_bytes;
	modules->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return modules;
}

void kept_modules_destroy(struct kept_modules *modules)
{
	g_queue_clear_full(&modules->queue, offered_file_destroy);
	g_queue_clear_full(&modules->refused, offered_file_destroy);
	g_hash_table_unref(modules->seen);
	g_free(modules->folder);
	g_free(modules);
}

static uint64_t time_ns(struct timespec time)
{
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static bool file_is_at_its_path(const struct offered_file *file)
{
	struct stat there;

	return !stat(file->path, &there) && there.st_dev == file->status.st_dev &&
	       there.st_ino == file->status.st_ino &&
	       time_ns(there.st_mtim) == time_ns(file->status.st_mtim);
}

void kept_modules_queue(struct kept_modules *modules, int fd, const char *name)
{
	struct offered_file *file = g_new0(struct offered_file, 1);
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
	const struct stat *status = &file->status;

	file->fd = fd;
	file->name = g_strdup(name);
	file->path = g_file_read_link(link, NULL) ?: g_strdup(name);
	if (g_str_has_suffix(file->path, DELETED_SUFFIX))
		file->path[strlen(file->path) - strlen(DELETED_SUFFIX)] = '\0';
	if (modules->limit_bytes && !fstat(fd, &file->status) && S_ISREG(status->st_mode) &&
	    !(keeper_path_is_systems(file->path) && file_is_at_its_path(file)) &&
	    g_hash_table_add(modules->seen,
			     g_strdup_printf("%ju %ju %" PRIu64 " %s", (uintmax_t)status->st_dev,
					     (uintmax_t)status->st_ino, time_ns(status->st_mtim),
					     name)))
		g_queue_push_tail(&modules->queue, file);
	else
		offered_file_destroy(file);
}

bool kept_modules_are_backed_up(const struct kept_modules *modules)
{
	return modules->queue.length >= MAX_QUEUED;
}

/* Returns the place for @file, as a module that the trace knows by @path. */
static char *copy_path(const struct kept_modules *modules, const struct offered_file *file,
		       const char *build_id, const char *path)
{
	const struct module module = {
		.path = path,
		.build_id = build_id,
		.file_bytes = file->status.st_size,
		.file_mtime_ns = time_ns(file->status.st_mtim),
	};
	g_autofree char *relative = bundle_path_of_module(&module, "");

	return g_build_filename(modules->folder, relative, NULL);
}

/* Returns why it cannot, which the caller frees, or NULL. */
static char *file_copy(struct kept_modules *modules, const struct offered_file *file)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *build_id = elf_build_id_read(file->fd);
	g_autofree char *path = copy_path(modules, file, build_id, file->path);
	g_autofree char *other_path = copy_path(modules, file, build_id, file->name);
	uint64_t bytes = file->status.st_size;
	struct stat after;

	if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
		if (bytes > modules->limit_bytes - modules->kept_bytes)
			return g_strdup_printf("its %s do not fit in --keep-size %s", SIZE(bytes),
					       SIZE(modules->limit_bytes));
		if (!kept_file_append(path, file->fd, bytes, &error))
			return g_strdup(error->message);
		if (fstat(file->fd, &after) ||
		    time_ns(after.st_mtim) != time_ns(file->status.st_mtim)) {
			unlink(path);
			return g_strdup("it changed while it was being copied");
		}
		modules->kept_bytes += bytes;
	}
	if (*file->name == '/' && !g_str_has_prefix(file->name, "/proc/") &&
	    link(path, other_path) && errno != EEXIST)
		return g_strdup(g_strerror(errno));
	return NULL;
}

bool kept_modules_copy_next(struct kept_modules *modules)
{
	struct offered_file *file = g_queue_pop_head(&modules->queue);

	if (!file)
		return false;
	file->refusal = file_copy(modules, file);
	close(file->fd);
	file->fd = -1;
	if (file->refusal)
		g_queue_push_tail(&modules->refused, file);
	else
		offered_file_destroy(file);
	return true;
}

void kept_modules_finish(struct kept_modules *modules, void (*notify)(const char *message))
{
	unsigned count = 0;

	for (const GList *item = modules->refused.head; item && count < MAX_WARNINGS;
	     item = item->next) {
		const struct offered_file *file = item->data;

		if (file_is_at_its_path(file))
			continue;

		g_autofree char *message = g_strdup_printf(
			"warning: %s is gone and was not kept, so its frames will lack names: %s",
			file->path, file->refusal);

		notify(message);
		count++;
	}
}
