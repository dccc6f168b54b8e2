#include "process/resident.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/system.h"
#include "emit/events.h"
#include "process/descriptors.h"

static int statm = -1;
static uint64_t told_bytes, told_audience;
static int64_t excluded_bytes;

void resident_open(void)
{
	int fd = file_open("/proc/self/statm");

	if (fd < 0)
		return;
	fd = descriptor_move_up(fd);
	descriptor_protect(fd, true);
	STORE_RELAXED(statm, fd);
}

void resident_close(void)
{
	excluded_bytes = 0;
	if (statm < 0)
		return;
	descriptor_protect(statm, false);
	file_close(statm);
	statm = -1;
	told_bytes = 0;
}

bool resident_owns(int fd)
{
	return fd == LOAD_RELAXED(statm);
}

void resident_exclude(int64_t bytes)
{
	__atomic_fetch_add(&excluded_bytes, bytes, __ATOMIC_RELAXED);
}

void resident_emit(void)
{
	char text[128];
	int fd = LOAD_RELAXED(statm);

	if (fd < 0 || file_read_text(fd, text, sizeof(text), 0) <= 0)
		return;

	/* The second figure counts resident pages. */
	uint64_t bytes = strtoull(text + strcspn(text, " "), NULL, 10) * getauxval(AT_PAGESZ);
	int64_t excluded = LOAD_RELAXED(excluded_bytes);

	if (excluded > 0)
		bytes = bytes > (uint64_t)excluded ? bytes - excluded : 0;
	if (bytes && (bytes != told_bytes || events_audience() != told_audience))
		emit_resident(bytes);
	told_bytes = bytes;
	told_audience = events_audience();
}
