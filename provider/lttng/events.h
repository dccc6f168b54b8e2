/*
 * Fires the provider's tracepoints. Call these inside the emit section. Each writes to whichever
 * forms have the event enabled. events.c also has outlet_emit() and the other parts of the outlet
 * that read the tracepoints' states.
 */
#pragma once

#include "lttng/event_arguments.h"
#include "record/outlet.h"

/** Whether the constructors that register the events with LTTng have run. */
bool events_are_registered(void);

/** At the start, and in a forked child. */
void events_note_process(void);

/** Whether any session wants allocations in @form. */
bool form_is_enabled(enum wire_form form);
/** None does any longer. A trace that goes on past this has a gap. */
void form_note_pause(enum wire_form form);

/**
 * Has @callback called, on LTTng's thread and under its lock, at each state dump. Returns false if
 * LTTng refuses.
 */
bool events_watch_sessions(void (*callback)(void));

/**
 * After an event has blocked for settings.stall_ms, all are dropped, so that a dead consumer does
 * not cost the program a timeout each. This tries one more, which may block as long.
 */
void events_resume(void);
/** Returns whether events flow, once events_resume() has had a moment to try. */
bool events_await_flow(void);

void emit_call(const struct call_event *event);
void emit_op(const struct per_call_event *event);
void emit_replay(int32_t tid);
void emit_batch(const struct wire_packed *event);
void emit_stacks(const struct wire_packed *event);
void emit_watermark(uint64_t time);
