/* Where the collector's events go. tracepoints.c gives them to LTTng, and a test to itself. */
#pragma once

#include "wire/event.h"

/** @token is for the session's filter. Returns false if no session has the events enabled. */
bool output_open(uint64_t token);
/** Whether a session still has them enabled. */
bool output_is_open(void);

void output_event(struct wire_origin origin, const struct wire_event *event);
void output_batch(struct wire_origin origin, const struct wire_packed *event);
void output_stacks(struct wire_origin origin, const struct wire_packed *event);
void output_watermark(uint64_t time);
