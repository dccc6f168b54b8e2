#include "lttng/resident.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/system.h"
#include "lttng/descriptors.h"
#include "lttng/registration.h"
#include "record/outlet.h"

static int statm = -1;
static uint64_t told_bytes, told_audience;
static int64_t excluded_bytes;

void resident_open(void)
{
	STORE_RELAXED(statm, descriptor_adopt(file_open("/proc/self/statm")));
}

void resident_close(void)
{
	excluded_bytes = 0;
	if (statm < 0)
		return;
	descriptor_disown(statm);
	file_close(statm);
	statm = -1;
	told_bytes = 0;
}

void outlet_note_own_mapping(int64_t bytes, int flags, bool has_failed)
{
	if (has_failed && (flags & MAP_SHARED))
		registration_note_failed_mapping();
	/* LTTng maps its buffers with MAP_POPULATE, so all of each is resident. */
	else if (!has_failed && (bytes < 0 || (flags & MAP_POPULATE)))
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
	if (bytes && (bytes != told_bytes || outlet_audience() != told_audience))
		outlet_emit(
			&(struct wire_event){.type = WIRE_EVENT_RESIDENT, .resident_bytes = bytes},
			NULL);
	told_bytes = bytes;
	told_audience = outlet_audience();
}
