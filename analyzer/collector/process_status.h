/* What /proc says of a recorded process. A guest knows only the pid of its own namespace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/** Returns the pid under which /proc shows that process, or -1 if it does not. */
pid_t process_status_find(uint64_t pid_ns, pid_t pid);

/** Returns 0 if it is unknown. */
uint64_t process_status_resident_bytes(pid_t pid);

enum process_state {
	/** It has been reaped, or /proc does not tell. */
	STATE_UNKNOWN,
	STATE_RUNNING,
	/** Its main thread has ended, and others have not. */
	STATE_WITHOUT_MAIN_THREAD,
	STATE_ENDED,
};

/** With STATE_ENDED, sets @status as wait() would. */
enum process_state process_status_read(pid_t pid, int *status);
