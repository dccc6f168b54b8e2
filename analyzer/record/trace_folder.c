#include "analyzer/record/trace_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "analyzer/ctf/packet_index.h"
#include "analyzer/record/record_error.h"
#include "analyzer/record/session.h"

/* Made exclusively, so that of two recordings only one gets a folder. It also keeps room for the
 * manifest to say that the disk filled up. */
#define RESERVE_NAME ".ustack-reserve"
#define RESERVE_BYTES (16 << 10)
/* A file system refuses large writes a little before its last block is used. */
#define FULL_DISK_BYTES (256 << 10)
#define MAX_NAME_ATTEMPTS 1000

/** Like `mkdir -p`. Returns an errno. */
static int folders_make(struct trace_folder *folder)
{
	g_auto(GStrv) parts = g_strsplit(folder->path + 1, "/", -1);
	g_autoptr(GString) path = g_string_new(NULL);

	for (char **part = parts; *part; part++) {
		g_string_append_printf(path, "/%s", *part);
		if (!mkdir(path->str, 0777))
			g_ptr_array_add(folder->made, g_strdup(path->str));
		else if (errno != EEXIST)
			return errno;
	}
	return 0;
}

static void folders_unmake(const struct trace_folder *folder)
{
	for (guint i = folder->made->len; i-- > 0;)
		rmdir(folder->made->pdata[i]);
}

/** Returns an errno: EEXIST if the path is taken. */
static int reserve_create(const struct trace_folder *folder)
{
	g_autofree char *path = g_build_filename(folder->path, RESERVE_NAME, NULL);
	g_autoptr(GDir) entries = g_dir_open(folder->path, 0, NULL);

	if (!entries)
		return g_file_test(folder->path, G_FILE_TEST_IS_DIR) ? EACCES : EEXIST;
	if (g_dir_read_name(entries))
		return EEXIST;

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return errno;

	int fault =
		trace_folder_disk_is_full(folder) ? ENOSPC : posix_fallocate(fd, 0, RESERVE_BYTES);

	close(fd);
	if (fault)
		unlink(path);
	return fault;
}

/** LTTng refuses a path with ".." in it. Returns an errno. */
static int path_resolve(struct trace_folder *folder)
{
	char resolved[PATH_MAX];

	if (!realpath(folder->path, resolved))
		return errno;
	g_free(folder->path);
	folder->path = g_strdup(resolved);
	return 0;
}

/** Takes over @name. Returns an errno. */
static int name_claim(struct trace_folder *folder, char *name)
{
	g_autofree char *current = g_get_current_dir();

	trace_folder_deinit(folder);
	folder->name = name;
	/* Not simplified: after a symbolic link, ".." does not undo the name before it. */
	folder->path =
		g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(current, name, NULL);
	folder->made = g_ptr_array_new_with_free_func(g_free);

	int fault = folders_make(folder);

	if (!fault)
		fault = path_resolve(folder);
	if (!fault)
		fault = reserve_create(folder);
	if (fault)
		folders_unmake(folder);
	return fault;
}

static int fresh_name_claim(struct trace_folder *folder, const char *program_name)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
	g_autofree char *program = g_path_get_basename(program_name);

	g_strcanon(program, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.", '_');

	g_autofree char *stem = g_strdup_printf("ustack-%.64s-%s", program, time);
	int fault = name_claim(folder, g_strdup(stem));

	for (int i = 2; fault == EEXIST && i <= MAX_NAME_ATTEMPTS; i++)
		fault = name_claim(folder, g_strdup_printf("%s-%d", stem, i));
	return fault;
}

bool trace_folder_claim(struct trace_folder *folder, const char *name, const char *program_name,
			GError **error)
{
	*folder = (struct trace_folder){0};

	int fault =
		name ? name_claim(folder, g_strdup(name)) : fresh_name_claim(folder, program_name);

	if (fault == EEXIST)
		return record_fail(error, RECORD_ERROR_FAILED,
				   "%s already exists and is not an empty folder: remove it, or "
				   "name another with -o",
				   folder->name);
	if (fault)
		return record_fail(error, RECORD_ERROR_FAILED, "cannot write the trace to %s: %s",
				   folder->name, g_strerror(fault));
	return true;
}

void trace_folder_deinit(struct trace_folder *folder)
{
	g_clear_pointer(&folder->name, g_free);
	g_clear_pointer(&folder->path, g_free);
	g_clear_pointer(&folder->made, g_ptr_array_unref);
}

void trace_folder_release_reserve(const struct trace_folder *folder)
{
	g_autofree char *path = g_build_filename(folder->path, RESERVE_NAME, NULL);

	unlink(path);
}

static FTS *walk_begin(const struct trace_folder *folder)
{
	char *roots[] = {folder->path, NULL};

	return fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
}

void trace_folder_discard(const struct trace_folder *folder)
{
	FTS *walk = walk_begin(folder);

	if (!walk)
		return;
	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_level > 0 && entry->fts_info != FTS_D)
			remove(entry->fts_accpath);
	fts_close(walk);
	folders_unmake(folder);
}

/* A quota, or a lack of inodes, shows only to one who asks for room. */
static bool room_is_refused(const struct trace_folder *folder)
{
	int fd = open(folder->path, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	bool has_failed = fd < 0 || fallocate(fd, 0, 0, RESERVE_BYTES) != 0;
	bool is_refused = has_failed && (errno == ENOSPC || errno == EDQUOT);

	if (fd >= 0)
		close(fd);
	return is_refused;
}

bool trace_folder_disk_is_full(const struct trace_folder *folder)
{
	struct statvfs space;

	if (room_is_refused(folder))
		return true;
	/* Some file systems have no limit to tell, and show no blocks at all. */
	if (statvfs(folder->path, &space) || !space.f_blocks)
		return false;
	return (uint64_t)(getuid() ? space.f_bavail : space.f_bfree) * space.f_frsize <
	       FULL_DISK_BYTES;
}

static bool stream_is_cut(const FTSENT *entry)
{
	g_autofree char *parent = g_path_get_dirname(entry->fts_path);
	g_autoptr(GArray) packets = packet_index_load(parent, entry->fts_name, false);

	return !packets || packet_index_bytes(packets) != (uint64_t)entry->fts_statp->st_size;
}

bool trace_folder_has_cut_stream(const struct trace_folder *folder)
{
	FTS *walk = walk_begin(folder);
	bool is_cut = false;

	if (!walk)
		return false;
	for (const FTSENT *entry; !is_cut && (entry = fts_read(walk));)
		is_cut = entry->fts_info == FTS_F &&
			 g_str_has_prefix(entry->fts_name, SESSION_CHANNEL "_") &&
			 !g_str_has_suffix(entry->fts_name, ".idx") && stream_is_cut(entry);
	fts_close(walk);
	return is_cut;
}

uint64_t trace_folder_bytes(const struct trace_folder *folder)
{
	FTS *walk = walk_begin(folder);
	uint64_t bytes = 0;

	if (!walk)
		return 0;
	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info == FTS_F)
			bytes += entry->fts_statp->st_size;
	fts_close(walk);
	return bytes;
}
