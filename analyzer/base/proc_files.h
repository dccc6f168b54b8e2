/* Reads the files below /proc/PID. A thread's id serves as a pid there. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/** Returns NULL if it cannot be read. @bytes may be NULL. */
char *proc_read(pid_t pid, const char *name, size_t *bytes);

/** Returns what follows "@key:\t" in the text of a `status` file, or "". @status may be NULL. */
const char *proc_status_find(const char *status, const char *key);

static inline uint64_t proc_status_number(const char *status, const char *key, unsigned base)
{
	return g_ascii_strtoull(proc_status_find(status, key), NULL, base);
}

/** Returns the ids of its threads, as pid_t. */
GArray *proc_threads(pid_t pid);

/** False for a zombie too. */
bool proc_thread_lives(pid_t tid);

/** A thread that has not ended, or 0. Once the first has, its files show no memory. */
pid_t proc_living_thread(pid_t pid);

struct proc_mapping {
	uint64_t start, end;
	uint64_t offset, inode;
	bool is_writable, is_executable, is_shared;
	/** Points into the line. "" if it is anonymous, or a name in brackets. */
	const char *path;
};

/** Takes a line of `maps`, and cuts off its newline. */
struct proc_mapping proc_mapping_parse(char *line);
