/* Notes what was live at a moment, while the replay goes on to the trace's end. */
#pragma once

#include "analyzer/heap/profile.h"

/**
 * Makes what is live now the figures' `live_`, and keeps the last moment's as `earlier_holdings`.
 * @at_end counts what each process left at its own end. Otherwise @ended, unless it is NULL, is a
 * process that has ended, though the ledgers still count it.
 */
void moment_note(struct profile *profile, const struct trace_process *ended, bool at_end);
