/* Takes the censuses of a recording: of each process that asks as it exits, and of those that run
 * on. */
#pragma once

#include "analyzer/trace/manifest.h"

/** A request raises SIGIO. Failures go to @manifest and to @notify. */
struct census_desk *census_desk_create(const char *folder, uint64_t token,
				       struct manifest *manifest,
				       void (*notify)(const char *message), GError **error);
void census_desk_destroy(struct census_desk *desk);

/** That of its socket. */
const char *census_desk_name(const struct census_desk *desk);

/** Serves all who are waiting. */
void census_desk_serve(struct census_desk *desk);

/** Takes the census of @pid and of its descendants, as far as they are part of the recording. */
void census_desk_visit_family(struct census_desk *desk, pid_t pid);
