/* The calling thread's signal mask, as the kernel has it: bit N - 1 stands for the signal N. */
#pragma once

#include <stdint.h>

/** A signal that signals_block() leaves alone, or 0. */
extern int signals_spared;

/** Blocks every signal that a program can handle, and returns the mask to restore. */
uint64_t signals_block(void);
void signals_restore(uint64_t mask);
/** Runs the handlers of the signals that signals_block() has kept waiting. */
void signals_admit(void);
