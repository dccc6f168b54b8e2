/*
 * What differs between releases of lttng-tools. liblttng-ctl keeps its soname and has no version to
 * ask for, so the one that is loaded is known by its functions.
 */
#pragma once

#include <stdbool.h>

struct lttng_session_descriptor;

/** From 2.14 the request for one fails, and the daemon then hangs at the first process. */
bool lttng_version_has_metadata_timer(void);

/** From 2.15 the default is CTF 2, which Babeltrace 2.0 cannot read. */
void lttng_version_ask_for_ctf_1(struct lttng_session_descriptor *descriptor);
