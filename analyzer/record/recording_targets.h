/* Records processes that are running already. */
#pragma once

#include "analyzer/record/recording_state.h"

/**
 * Checks that they can be recorded. If they have a provider that can take the options, that is
 * used, and @uses_guest is cleared.
 */
bool recording_inspect_targets(struct recording *recording, bool *uses_guest, GError **error);

/** Returns once they have all ended, or the recording has. */
bool recording_follow_targets(struct recording *recording, GError **error);
