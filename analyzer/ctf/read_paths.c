/* The way from paths on disk to a finished reader. */
#include <sys/resource.h>

#include "analyzer/ctf/reader.h"
#include "analyzer/ctf/salvage.h"
#include "analyzer/ctf/snapshot.h"
#include "analyzer/ctf/stream_merge.h"

/* Babeltrace keeps a file open for each stream, and there is one per CPU, channel and host. */
static void open_files_allow(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

bool reader_read_paths(struct reader *reader, const char *const *paths, progress_handler progress,
		       void *progress_data, GError **error)
{
	g_autoptr(GPtrArray) folders = ctf_folders_find(reader, paths, error);
	const bt_component_class_source *class = folders ? ctf_source_load(error) : NULL;

	if (!class)
		return false;
	open_files_allow();

	bool is_read = reader->options.skims || salvage_folders(reader, class, folders, error);

	if (is_read) {
		snapshots_review(reader, folders);
		is_read = stream_merge_run(reader, class, folders, progress, progress_data, error);
	}
	bt_component_class_source_put_ref(class);
	return is_read;
}
