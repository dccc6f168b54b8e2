/* The memory that holds one recording's locks. See provider/lttng/cpu_buffer_lock.h. */
#pragma once

/** Holds a path below /proc, which leads to a memfd of this name and size. */
#define CPU_BUFFER_LOCKS_VARIABLE "USTACK_TURNS"
/** Another layout takes another name. */
#define CPU_BUFFER_LOCKS_NAME "ustack-turns-1"
#define CPU_BUFFER_LOCKS_BYTES 16384
