/*
 * Hands `ustack record` the files that will name this process's frames. Without `record`, or with
 * only the system's files, nothing is sent. No descriptor stays open.
 */
#pragma once

/** At the start: offers the executable and the libraries that came with it. */
void keeper_link_start(void);

/** From the loader's own calloc: offers what dlopen is loading, before it can be deleted. */
void keeper_link_offer_loading(void);

/** Says that this process runs generated code, and so may write a perf map. */
void keeper_link_offer_perf_map(void);
