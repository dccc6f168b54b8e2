/* Makes standings of a profile that is still growing, and remembers enough of them for the rates.
 */
#pragma once

#include "analyzer/heap/profile.h"
#include "analyzer/top/standings.h"

/** Rates are over about this long. */
#define TRACKER_SPAN_S 10

typedef struct tracker Tracker;

struct tracker *tracker_create(const struct profile *profile, struct resolver *resolver);
void tracker_destroy(struct tracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracker, tracker_destroy)

/** Returns the standings for the caller to own. The trace has been read up to @time_ns. */
struct standings *tracker_take(struct tracker *tracker, int64_t time_ns);
