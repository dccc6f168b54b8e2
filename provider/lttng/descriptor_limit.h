/*
 * lttng_ust_init_fd_tracker(), in 2.13 to 2.15, allocates and clears a bit for each descriptor that
 * the hard limit allows. Under a container's limit of a billion that is 128 MB in every process. So
 * LTTng, and only LTTng, is told of a lower limit.
 */
#pragma once

/** LTTng aborts if it is given a descriptor from here on. */
#define LTTNG_MAX_DESCRIPTORS (1 << 20)

void descriptor_limit_check(void);
