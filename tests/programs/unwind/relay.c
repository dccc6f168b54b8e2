/* Code in the middle of a stack. The tests build it with each kind of unwind data, and with none.
 */
#include "relay.h"

static volatile int steps;

__attribute__((noipa)) static void relay_inner(void (*target)(void))
{
	volatile char scratch[200];

	scratch[0] = 1;
	target();
	steps += scratch[0];
}

void relay_outer(void (*target)(void))
{
	relay_inner(target);
	steps++;
}

/* Enough functions for the unwinder to sort their entries. */
#define FILLER(name)                              \
	void filler_##name(void (*target)(void)); \
	void filler_##name(void (*target)(void))  \
	{                                         \
		target();                         \
		steps += __COUNTER__;             \
	}
#define FILLERS(name) FILLER(name##0) FILLER(name##1) FILLER(name##2) FILLER(name##3)

FILLERS(a) FILLERS(b) FILLERS(c) FILLERS(d) FILLERS(e)
