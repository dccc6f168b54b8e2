/* Starts a recording's LTTng session and its collector, looks after them, and ends them. */
#pragma once

#include "analyzer/record/recording_state.h"

/* How often to look at the disk and the daemons. */
#define RECORDING_HEALTH_PERIOD_MS 1000

bool recording_session_begin(struct recording *recording, GError **error);

/** Looks after the session until @deadline at the latest, or until a signal has been handled. */
void recording_step(struct recording *recording, int64_t deadline);

/** Ends the session, if it still runs. The program may go on. */
void recording_session_end(struct recording *recording);

/** Notes a failure if the trace's disk is full. */
void recording_check_disk(struct recording *recording);
