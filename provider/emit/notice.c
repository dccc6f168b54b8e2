#include "emit/notice.h"

#include <string.h>

#include "base/lock.h"

static struct notice_event notices[32];
static unsigned count;

void notice_add(const char *kind, bool lossy, const char *before, const char *subject,
		const char *after)
{
	const char *parts[] = {before, subject, after};

	lock_take(&tables_lock);
	if (count < COUNT_OF(notices)) {
		struct notice_event *notice = &notices[count];
		bool is_new = true;
		size_t length = 0;

		*notice = (struct notice_event){.kind = kind, .lossy = lossy};
		for (size_t i = 0; i < COUNT_OF(parts); i++) {
			size_t part = strnlen(parts[i], sizeof(notice->message) - 1 - length);

			memcpy(notice->message + length, parts[i], part);
			length += part;
		}
		for (unsigned i = 0; i < count; i++)
			is_new &= strcmp(notices[i].message, notice->message) != 0;
		STORE_RELEASE(count, count + is_new);
	}
	lock_release(&tables_lock);
}

void notice_out_of_memory(void)
{
	notice_add("events-lost", true, "the provider ran out of memory and dropped operations", "",
		   "; raise the process's address space limit (ulimit -v)");
}

unsigned notices_count(void)
{
	return LOAD_ACQUIRE(count);
}

const struct notice_event *notice_at(unsigned index)
{
	return &notices[index];
}
