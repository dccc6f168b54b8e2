/*
 * Takes the files that traced processes offer, as provider/wire/keeper_protocol.h describes, and
 * keeps in the trace what will name their frames. A thread of its own does the copying while the
 * program runs. What it fails to keep costs names at worst, so nothing here fails a recording.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#define KEEPER_DEFAULT_BYTES (UINT64_C(256) << 20)

/** Copies at most @limit_bytes of modules into @trace_dir. @notify prints a warning. */
struct keeper *keeper_create(const char *trace_dir, uint64_t limit_bytes,
			     void (*notify)(const char *message));
void keeper_destroy(struct keeper *keeper);

/** Takes @environment, and returns it with the variable that leads a process to @keeper. */
char **keeper_environment(const struct keeper *keeper, char **environment);

/** Starts the thread. Call it once the program has been forked. */
void keeper_start(struct keeper *keeper);

/** For a running process, which offers nothing. Its own namespace knows it as @inner_pid. */
void keeper_expect_perf_map(struct keeper *keeper, pid_t pid, pid_t inner_pid);

/** For a running process too, in place of keeper_start(): takes the files that it has mapped. */
void keeper_take_mapped(struct keeper *keeper, pid_t pid);

/** Takes the last offers, and saves the perf maps as they are now. */
void keeper_finish(struct keeper *keeper);
