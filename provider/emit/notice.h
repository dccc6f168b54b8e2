/* What the provider could not do. Notices are kept, so that every session hears of them. */
#pragma once

#include "emit/events.h"

/**
 * Keeps a notice, unless it has the same one or is full. Its message is @before, @subject and
 * @after; @kind must live for ever. It is emitted with the next announcement.
 */
void notice_add(const char *kind, bool lossy, const char *before, const char *subject,
		const char *after);
void notice_out_of_memory(void);

unsigned notices_count(void);
const struct notice_event *notice_at(unsigned index);
