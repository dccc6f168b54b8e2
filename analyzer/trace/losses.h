/* Keeps account of the events and packets that LTTng says it dropped. */
#pragma once

#include "analyzer/trace/findings.h"

/** What LTTng says that it dropped. */
struct losses {
	uint64_t events;
	uint64_t packets;
	/** Whether there was a loss of unknown size. */
	bool uncounted;
	/** From an interned host to when its last loss in user space ended, as an int64_t. */
	GHashTable *until_ns;
};

void losses_init(struct losses *losses);
void losses_deinit(struct losses *losses);

/** Counts discarded events, or else packets. @count is NULL if LTTng does not say how many. */
void losses_count(struct losses *losses, bool are_events, const uint64_t *count);

/** Notes that anything from @host up to @until_ns may be missing. A NULL @host is any. */
void losses_cover(struct losses *losses, const char *host, int64_t until_ns);

/** Whether a loss so far may have hit a process of @host that began at @first_ns. */
bool losses_may_hit(const struct losses *losses, const char *host, int64_t first_ns);

void losses_report(const struct losses *losses, struct findings *findings);
