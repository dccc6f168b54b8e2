/* What the tracer could not do. Notices are kept, so that every session hears of them. */
#pragma once

#include "wire/event.h"

/**
 * Keeps a notice, unless it has the same one or is full. Its message is @before, @subject and
 * @after; @kind must live for ever. It is emitted with the next announcement.
 */
void notice_add(const char *kind, bool lossy, const char *before, const char *subject,
		const char *after);
void notice_out_of_memory(void);

/** Under tables_lock, for a new recording. */
void notices_clear(void);

unsigned notices_count(void);
struct wire_event notice_at(unsigned index);

/** NULL, or what is called under tables_lock when there is a new notice. */
extern void (*notice_listener)(void);
