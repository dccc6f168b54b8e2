/* Saves /tmp/perf-PID.map for the processes that ran generated code. Java writes it only at exit.
 */
#pragma once

#include <sys/types.h>

struct kept_perf_maps *kept_perf_maps_create(const char *trace_dir);
void kept_perf_maps_destroy(struct kept_perf_maps *maps);

/** Takes @folder, the /tmp of a process of @owner's that started during the recording. */
void kept_perf_maps_expect(struct kept_perf_maps *maps, int folder, pid_t pid, uid_t owner);
/** Likewise for a process that was running before, whose map may be older than the recording. */
void kept_perf_maps_expect_running(struct kept_perf_maps *maps, int folder, pid_t pid, uid_t owner);

/** Warns of each map that is there and cannot be saved. */
void kept_perf_maps_save(struct kept_perf_maps *maps, void (*notify)(const char *message));
