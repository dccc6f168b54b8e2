/*
 * Shows the reader's rules each event as it is emitted, so that `ustack record` can say whether a
 * trace of any size is complete without reading it. A collector has one recording, and so has this.
 */
#pragma once

#include "analyzer/collector/control.h"
#include "wire/event.h"

void evidence_begin(bool is_attached);

void evidence_take_event(const struct wire_origin *origin, const struct wire_event *event);
void evidence_take_batch(const struct wire_origin *origin, const struct wire_packed *batch);
void evidence_take_watermark(uint64_t time);

/** The answer holds if LTTng loses nothing. @command_pid is 0 if there is no command. */
struct control_verdict evidence_end(int32_t command_pid);
