#include "watch/call_events.h"

#include <string.h>

#include "base/phase.h"
#include "base/system.h"
#include "record/announce.h"
#include "record/ring_writer.h"

#define FIRST_KEPT_BYTES (64 << 10)
#define MAX_KEPT_BYTES (64 << 20)

/* Each struct call_event is followed by its frames. Under tables_lock. */
static char *kept;
static size_t kept_bytes, capacity_bytes;

static size_t event_bytes(const struct call_event *event)
{
	return sizeof(*event) + event->depth * sizeof(*event->frames);
}

static bool event_keep(const struct call_event *event)
{
	if (kept_bytes + event_bytes(event) > capacity_bytes) {
		size_t grown = capacity_bytes ? 2 * capacity_bytes : FIRST_KEPT_BYTES;
		char *moved =
			grown <= MAX_KEPT_BYTES ? pages_grow(kept, capacity_bytes, grown) : NULL;

		if (!moved)
			return false;
		kept = moved;
		capacity_bytes = grown;
	}
	memcpy(kept + kept_bytes, event, sizeof(*event));
	memcpy(kept + kept_bytes + sizeof(*event), event->frames,
	       event->depth * sizeof(*event->frames));
	kept_bytes += event_bytes(event);
	return true;
}

static void event_emit(const struct call_event *event)
{
	struct thread_state *thread = announce_section_open();

	if (!thread)
		return;
	/* From here on, operations are compared with events. */
	cycles_stop();
	emit_call(event);
	outlet_section_leave(thread);
}

bool call_event_deliver(const struct call_event *event)
{
	if (phase_get() == PHASE_EARLY) {
		lock_take(&tables_lock);

		bool is_early = phase_get() == PHASE_EARLY;
		bool is_kept = is_early && event_keep(event);

		lock_release(&tables_lock);
		if (is_early)
			return is_kept;
	}
	event_emit(event);
	return true;
}

void call_events_replay(void)
{
	for (size_t at = 0; at < kept_bytes;) {
		struct call_event *event = (struct call_event *)(kept + at);

		event->frames = (const uint64_t *)(event + 1);
		event_emit(event);
		at += event_bytes(event);
	}
	pages_unmap(kept, capacity_bytes);
	kept = NULL;
	kept_bytes = capacity_bytes = 0;
}
