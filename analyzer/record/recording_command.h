/* Records a command that ustack starts. */
#pragma once

#include "analyzer/record/recording_state.h"

/** Returns once the command has ended, and its descendants have too or have had their time. */
bool recording_follow_command(struct recording *recording, GError **error);
