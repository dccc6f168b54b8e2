#include "analyzer/census/process_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/base/proc_files.h"
#include "analyzer/base/text_file.h"

#define KEPT_PAGE_BYTES 4096
#define MAX_KEPT_PAGES 4096

/* The bits of an entry of /proc/PID/pagemap. */
#define PAGE_IS_PRESENT (UINT64_C(1) << 63)
#define PAGE_IS_SWAPPED (UINT64_C(1) << 62)
#define PAGE_IS_FILES (UINT64_C(1) << 61)

struct kept_page {
	uint64_t address;
	uint64_t words[KEPT_PAGE_BYTES / sizeof(uint64_t)];
};

static void region_clear(void *item)
{
	g_free(((struct memory_region *)item)->path);
}

static void region_add(GArray *regions, char *line)
{
	struct proc_mapping mapping = proc_mapping_parse(line);
	struct memory_region region = {
		.start = mapping.start,
		.end = mapping.end,
		.offset = mapping.offset,
		.inode = mapping.inode,
		.path = g_strdup(mapping.path),
		.is_writable = mapping.is_writable,
		.is_executable = mapping.is_executable,
		.is_shared = mapping.is_shared,
	};

	g_array_append_val(regions, region);
}

static void detail_take(struct memory_region *region, const char *line)
{
	const char *value = strchr(line, ':');

	if (g_str_has_prefix(line, "VmFlags:"))
		region->is_device = strstr(line, " io") || strstr(line, " pf");
	else if (g_str_has_prefix(line, region->is_shared ? "Rss:" : "Anonymous:") ||
		 g_str_has_prefix(line, "Swap:") || strstr(line, "_Hugetlb:"))
		region->is_touched |= g_ascii_strtoull(value + 1, NULL, 10) != 0;
}

static int proc_open(pid_t tid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", tid, name);

	return open(path, O_RDONLY | O_CLOEXEC);
}

static bool regions_read(struct process_memory *memory, const char *name)
{
	int fd = proc_open(memory->tid, name);
	FILE *in = fd < 0 ? NULL : fdopen(fd, "r");
	GArray *regions = memory->regions;
	g_autofree char *line = NULL;
	size_t size = 0;

	if (!in)
		return false;
	while (getline(&line, &size, in) > 0) {
		if (!g_ascii_isupper(*line))
			region_add(regions, line);
		else if (regions->len)
			detail_take(&g_array_index(regions, struct memory_region, regions->len - 1),
				    line);
	}

	bool is_read = !ferror(in);

	fclose(in);
	return is_read;
}

struct process_memory *process_memory_open(pid_t tid, bool counts_pages, GError **error)
{
	struct process_memory *memory = g_new0(struct process_memory, 1);

	memory->tid = tid;
	memory->page_bytes = sysconf(_SC_PAGESIZE);
	memory->regions = g_array_new(FALSE, FALSE, sizeof(struct memory_region));
	g_array_set_clear_func(memory->regions, region_clear);
	memory->kept_pages = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	memory->pages_fd = proc_open(tid, "pagemap");
	memory->content_fd = proc_open(tid, "mem");
	if (memory->content_fd >= 0 && regions_read(memory, counts_pages ? "smaps" : "maps"))
		return memory;
	text_refuse(error, "cannot read its memory: %s%s", g_strerror(errno),
		    errno == EACCES || errno == EPERM
			    ? "\nThat takes the right to trace it. It may have changed its user or "
			      "made itself undumpable, or kernel.yama.ptrace_scope may be above 1."
			    : "");
	process_memory_close(memory);
	return NULL;
}

void process_memory_close(struct process_memory *memory)
{
	if (memory->content_fd >= 0)
		close(memory->content_fd);
	if (memory->pages_fd >= 0)
		close(memory->pages_fd);
	g_hash_table_unref(memory->kept_pages);
	g_array_unref(memory->regions);
	g_free(memory);
}

static int region_compare(const void *key, const void *item)
{
	const struct memory_region *region = item;
	uint64_t address = *(const uint64_t *)key;

	return (address >= region->end) - (address < region->start);
}

const struct memory_region *process_memory_find(const struct process_memory *memory,
						uint64_t address)
{
	if (!memory->regions->len)
		return NULL;
	return bsearch(&address, memory->regions->data, memory->regions->len,
		       sizeof(struct memory_region), region_compare);
}

size_t process_memory_read(const struct process_memory *memory, uint64_t address, void *buffer,
			   size_t bytes)
{
	ssize_t count = pread(memory->content_fd, buffer, bytes, (off_t)address);

	return MAX(count, 0);
}

uint64_t process_memory_word(struct process_memory *memory, uint64_t address)
{
	uint64_t start = address - address % KEPT_PAGE_BYTES;
	struct kept_page *page = g_hash_table_lookup(memory->kept_pages, &start);

	if (!page) {
		if (g_hash_table_size(memory->kept_pages) == MAX_KEPT_PAGES)
			g_hash_table_remove_all(memory->kept_pages);
		page = g_new0(struct kept_page, 1);
		page->address = start;
		process_memory_read(memory, start, page->words, sizeof(page->words));
		g_hash_table_add(memory->kept_pages, page);
	}
	return address % sizeof(uint64_t) ? 0 : page->words[(address - start) / sizeof(uint64_t)];
}

void process_memory_find_written(const struct process_memory *memory,
				 const struct memory_region *region, uint64_t address, size_t count,
				 bool *are_written)
{
	uint64_t *entries = g_new(uint64_t, count);
	off_t offset = (off_t)(address / memory->page_bytes * sizeof(*entries));
	ssize_t bytes = pread(memory->pages_fd, entries, count * sizeof(*entries), offset);
	size_t known = MAX(bytes, 0) / sizeof(*entries);

	/* A private page stops being the file's when it is first written. */
	for (size_t i = 0; i < count; i++)
		are_written[i] =
			i >= known || (entries[i] & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED) &&
				       (region->is_shared || !(entries[i] & PAGE_IS_FILES)));
	g_free(entries);
}
