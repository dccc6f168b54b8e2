/* Handles the breakpoints' traps: at entries, at returns and in the loader. */
#pragma once

/** Takes SIGTRAP over. Call it before any breakpoint is set. */
void hits_start(void);
