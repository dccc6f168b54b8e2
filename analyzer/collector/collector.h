/*
 * Drains the rings of all the processes of one recording, in rounds, and emits what they hold.
 * After a round, all that happened before its start has been emitted, which is what a watermark
 * says.
 */
#pragma once

#include "analyzer/collector/rings_file.h"

struct collector;

/** Borrows @file, and emits the first watermark. Events fit sub-buffers of @subbuffer_bytes. */
struct collector *collector_create(struct rings_file *file, size_t subbuffer_bytes);
void collector_destroy(struct collector *collector);

/** Waits for a guest to ring the doorbell, or for the time of the next round, and makes one. */
void collector_step(struct collector *collector);

/** From any thread: makes collector_step() start its round at once. */
void collector_wake(struct collector *collector);

/** Notes that a process of the collector's namespace had ended by @at, with a status of wait(). */
void collector_note_child_end(struct collector *collector, int32_t pid, int32_t status,
			      uint64_t at);

/** Makes the last rounds, and lets the guests go. Returns whether any operations are missing. */
bool collector_finish(struct collector *collector);
