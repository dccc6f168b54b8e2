/* Another process's mappings and memory, through /proc. Reading changes nothing, and cannot fault.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct memory_region {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t inode;
	/** "" if it is anonymous, or a name in brackets. */
	char *path;
	bool is_writable;
	bool is_executable;
	bool is_shared;
	bool is_device;
	/** Whether it has pages in memory or in swap that the process may have written. */
	bool is_touched;
};

struct process_memory {
	/** One of its threads that has not ended. */
	pid_t tid;
	uint64_t page_bytes;
	/** Of struct memory_region, by address. */
	GArray *regions;
	int content_fd;
	int pages_fd;
	/** The pages that process_memory_word() has read. Emptied when it has MAX_KEPT_PAGES. */
	GHashTable *kept_pages;
};

typedef struct process_memory ProcessMemory;

/** Only with @counts_pages, which takes longer, does a region know whether it is touched. */
struct process_memory *process_memory_open(pid_t tid, bool counts_pages, GError **error);
void process_memory_close(struct process_memory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcessMemory, process_memory_close)

static inline const struct memory_region *memory_region_at(const struct process_memory *memory,
							   guint index)
{
	return &g_array_index(memory->regions, struct memory_region, index);
}

/** Returns the region that holds @address, or NULL. */
const struct memory_region *process_memory_find(const struct process_memory *memory,
						uint64_t address);

/** Returns how many bytes it could read. Protections do not matter. */
size_t process_memory_read(const struct process_memory *memory, uint64_t address, void *buffer,
			   size_t bytes);

/** For scattered reads of a stopped process. 0 if @address is not aligned, or cannot be read. */
uint64_t process_memory_word(struct process_memory *memory, uint64_t address);

/** Tells, for @count pages of @region from that of @address, whether each may have been written. */
void process_memory_find_written(const struct process_memory *memory,
				 const struct memory_region *region, uint64_t address, size_t count,
				 bool *are_written);
