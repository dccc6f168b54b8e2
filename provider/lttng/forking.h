/*
 * Has LTTng register a forked child afresh. Otherwise its events carry the parent's ids, which
 * LTTng caches. These are the calls that liblttng-ust-fork.so makes, in all versions.
 */
#pragma once

/** At the start. */
void forking_prepare_for_children(void);
