/* Keeps account of the events and packets that LTTng says it dropped. */
#pragma once

#include "analyzer/ctf/reader_state.h"

void losses_init(struct losses *losses);
void losses_deinit(struct losses *losses);

/** Takes a message of discarded events or packets. */
void losses_take(struct losses *losses, const bt_message *message, int64_t now_ns);

/** Notes that anything from @host up to @until_ns may be missing. A NULL @host is any. */
void losses_cover(struct losses *losses, const char *host, int64_t until_ns);

/** Whether a loss so far may have hit @process. Buffers are shared, so none can be ruled out. */
bool losses_may_hit(const struct losses *losses, const struct process *process);

void losses_report(const struct losses *losses, struct findings *findings);
