#include "analyzer/record/kept_perf_maps.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "analyzer/base/spelling.h"
#include "analyzer/record/kept_file.h"
#include "analyzer/symbols/bundle_layout.h"

/* Of each kind: folders, and maps that are held open in case they are deleted. */
#define MAX_DESCRIPTORS 128

struct map_folder {
	int fd;
	dev_t device;
	ino_t inode;
};

struct expected_map {
	int folder;
	pid_t pid;
	uid_t owner;
	/** A map from before this second is that of an earlier process with the same pid. */
	time_t since_s;
	/** The map as it was when the process told of it, or -1. */
	int fd;
};

struct kept_perf_maps {
	char *folder;
	time_t begin_s;
	/** Of struct map_folder and of struct expected_map. */
	GArray *folders;
	GArray *expected;
};

struct kept_perf_maps *kept_perf_maps_create(const char *trace_dir)
{
	struct kept_perf_maps *maps = g_new0(struct kept_perf_maps, 1);

	maps->folder = g_build_filename(trace_dir, BUNDLE_FOLDER, NULL);
	maps->begin_s = time(NULL);
	maps->folders = g_array_new(FALSE, FALSE, sizeof(struct map_folder));
	maps->expected = g_array_new(FALSE, FALSE, sizeof(struct expected_map));
	return maps;
}

void kept_perf_maps_destroy(struct kept_perf_maps *maps)
{
	for (guint i = 0; i < maps->folders->len; i++)
		close(g_array_index(maps->folders, struct map_folder, i).fd);
	for (guint i = 0; i < maps->expected->len; i++)
		if (g_array_index(maps->expected, struct expected_map, i).fd >= 0)
			close(g_array_index(maps->expected, struct expected_map, i).fd);
	g_array_unref(maps->folders);
	g_array_unref(maps->expected);
	g_free(maps->folder);
	g_free(maps);
}

/* Takes @fd. Returns the one descriptor that is kept for that folder, or -1. */
static int folder_intern(struct kept_perf_maps *maps, int fd)
{
	struct stat status = {0};
	int known = -1;

	fstat(fd, &status);
	for (guint i = 0; i < maps->folders->len; i++) {
		const struct map_folder *folder =
			&g_array_index(maps->folders, struct map_folder, i);

		if (folder->device == status.st_dev && folder->inode == status.st_ino)
			known = folder->fd;
	}
	if (known >= 0 || maps->folders->len == MAX_DESCRIPTORS) {
		close(fd);
		return known;
	}

	struct map_folder folder = {fd, status.st_dev, status.st_ino};

	g_array_append_val(maps->folders, folder);
	return fd;
}

/* Anyone can write to /tmp, so only a plain file of the process's own user counts. */
static int map_open(const struct expected_map *map)
{
	g_autofree char *name = bundle_path_of_perf_map(map->pid);
	int fd = openat(map->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
		       (status.st_uid == map->owner || status.st_uid == geteuid()) &&
		       status.st_mtime >= map->since_s))
		return fd;
	close(fd);
	return -1;
}

static void map_expect(struct kept_perf_maps *maps, struct expected_map map)
{
	map.folder = folder_intern(maps, map.folder);
	for (guint i = 0; i < maps->expected->len; i++) {
		const struct expected_map *other =
			&g_array_index(maps->expected, struct expected_map, i);

		if (other->pid == map.pid && other->folder == map.folder)
			return;
	}
	map.fd = maps->expected->len < MAX_DESCRIPTORS ? map_open(&map) : -1;
	g_array_append_val(maps->expected, map);
}

void kept_perf_maps_expect(struct kept_perf_maps *maps, int folder, pid_t pid, uid_t owner)
{
	map_expect(maps, (struct expected_map){folder, pid, owner, maps->begin_s, -1});
}

void kept_perf_maps_expect_running(struct kept_perf_maps *maps, int folder, pid_t pid, uid_t owner)
{
	map_expect(maps, (struct expected_map){folder, pid, owner, 0, -1});
}

/* Returns why it cannot, which the caller frees, or NULL. */
static char *map_save(const struct kept_perf_maps *maps, int fd, const char *name)
{
	g_autofree char *path = g_build_filename(maps->folder, name, NULL);
	g_autoptr(GError) error = NULL;
	struct stat status = {0};

	fstat(fd, &status);
	if ((uint64_t)status.st_size > PERF_MAP_MAX_BYTES)
		return g_strdup_printf("it is larger than %s", SIZE(PERF_MAP_MAX_BYTES));
	/* Processes in different namespaces may have one pid. Their maps follow each other. */
	return kept_file_append(path, fd, status.st_size, &error) ? NULL : g_strdup(error->message);
}

void kept_perf_maps_save(struct kept_perf_maps *maps, void (*notify)(const char *message))
{
	for (guint i = 0; i < maps->expected->len; i++) {
		const struct expected_map *map =
			&g_array_index(maps->expected, struct expected_map, i);
		g_autofree char *name = bundle_path_of_perf_map(map->pid);
		int newest = map_open(map);
		int fd = newest >= 0 ? newest : map->fd;
		g_autofree char *refusal = fd >= 0 ? map_save(maps, fd, name) : NULL;
		g_autofree char *message =
			refusal ? g_strdup_printf("warning: /tmp/%s was not saved, so generated "
						  "code will lack names: %s",
						  name, refusal)
				: NULL;

		if (message)
			notify(message);
		if (newest >= 0)
			close(newest);
	}
}
