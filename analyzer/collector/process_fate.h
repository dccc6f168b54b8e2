/*
 * Decides how and when a process has ended. The kernel marks a ring when its thread ends in any
 * way, but says no more. The rest comes from the process itself, its parent, or /proc.
 */
#pragma once

#include "analyzer/collector/guest_process.h"

enum process_fate {
	/** It lives on in threads that have no ring so far. */
	FATE_ALIVE,
	/** Its parent may be about to tell. No watermark should pass `last_alive` until then. */
	FATE_PENDING,
	/** Its `process_end` has been emitted. */
	FATE_ENDED,
};

/**
 * Whether the process is gone though a ring says otherwise. A thread that calls exec gets the main
 * thread's id first, so the kernel no longer takes the mark in its ring for its own.
 */
bool process_fate_has_stranded_rings(struct guest_process *process, bool has_successor);

/**
 * For a drained process with no ring left, as seen just after the time @now. @has_successor: a
 * newer image has its pid.
 */
enum process_fate process_fate_settle(struct guest_process *process, uint64_t now,
				      bool has_successor);
