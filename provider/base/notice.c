#include "base/notice.h"

#include <string.h>

#include "base/lock.h"

static struct notice {
	const char *kind;
	bool lossy;
	char message[256];
} notices[32];
static unsigned count;

void (*notice_listener)(void);

void notice_add(const char *kind, bool lossy, const char *before, const char *subject,
		const char *after)
{
	const char *parts[] = {before, subject, after};

	lock_take(&tables_lock);
	if (count < LENGTH_OF(notices)) {
		struct notice *notice = &notices[count];
		bool is_new = true;
		size_t length = 0;

		*notice = (struct notice){.kind = kind, .lossy = lossy};
		for (size_t i = 0; i < LENGTH_OF(parts); i++) {
			size_t part = strnlen(parts[i], sizeof(notice->message) - 1 - length);

			memcpy(notice->message + length, parts[i], part);
			length += part;
		}
		for (unsigned i = 0; i < count; i++)
			is_new &= strcmp(notices[i].message, notice->message) != 0;
		STORE_RELEASE(count, count + is_new);
		if (is_new && notice_listener)
			notice_listener();
	}
	lock_release(&tables_lock);
}

void notice_out_of_memory(void)
{
	notice_add("events-lost", true, "the tracer ran out of memory and dropped operations", "",
		   "; raise the process's address space limit (ulimit -v)");
}

void notices_clear(void)
{
	STORE_RELEASE(count, 0);
}

unsigned notices_count(void)
{
	return LOAD_ACQUIRE(count);
}

struct wire_event notice_at(unsigned index)
{
	return (struct wire_event){
		.type = WIRE_EVENT_NOTICE,
		.name = notices[index].kind,
		.text = notices[index].message,
		.is_lossy = notices[index].lossy,
	};
}
