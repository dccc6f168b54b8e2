/* Splits /proc/PID/stat into its fields. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

/** Each is one less than its number in proc(5). */
enum proc_stat_field {
	PROC_STAT_NAME = 1,
	PROC_STAT_STATE = 2,
	PROC_STAT_PARENT = 3,
	PROC_STAT_SESSION = 5,
	PROC_STAT_FLAGS = 8,
	PROC_STAT_THREADS = 19,
	PROC_STAT_START = 21,
	PROC_STAT_STACK = 27,
	PROC_STAT_EXIT_CODE = 51,
};

/** Returns NULL unless it has all of those fields. */
GStrv proc_stat_read(pid_t pid);

static inline uint64_t proc_stat_number(GStrv fields, enum proc_stat_field field)
{
	return g_ascii_strtoull(fields[field], NULL, 10);
}
