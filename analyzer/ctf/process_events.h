/* Finds the process that an event is about, and takes what the event says of it. */
#pragma once

#include "analyzer/ctf/event_source.h"

/**
 * Returns the process of @event, which may be a new one under an old pid. Returns NULL if the event
 * does not tell, or is about a whole recording. Sets `event_ns` if a collector emitted it.
 */
struct process *event_process_find(struct reader *reader, const struct event_source *source,
				   const struct event_view *event);

/** Takes an event that describes @process. Returns the process that goes on. */
struct process *process_event_take(struct reader *reader, struct process *process,
				   const struct event_source *source,
				   const struct event_view *event);

/** Takes an event for which event_process_find() returned NULL. */
void processless_event_take(struct reader *reader, const struct event_source *source,
			    const struct event_view *event);
