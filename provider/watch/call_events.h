/* Emits the events of watched calls, and keeps those that come before LTTng is ready. */
#pragma once

#include "lttng/events.h"

/** As the provider's own work. Returns false if there was no room to keep it. */
bool call_event_deliver(const struct call_event *event);

/** Emits what was kept. */
void call_events_replay(void);
