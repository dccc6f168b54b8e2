/* Allocates beneath relay.c: once plainly, and once in a signal handler, which takes the full walk.
 */
#include <signal.h>
#include <stdlib.h>

#include "relay.h"

#define FRAME __attribute__((noipa))

static void *volatile kept;

FRAME static void take(void)
{
	kept = malloc(11);
}

FRAME static void on_signal(int number)
{
	(void)number;
	/* NOLINTNEXTLINE(bugprone-signal-handler): raise() calls it outside malloc. */
	kept = malloc(12);
}

FRAME static void interrupt(void)
{
	raise(SIGUSR1);
	kept = NULL;
}

FRAME static void start(void)
{
	for (int i = 0; i < 5; i++)
		relay_outer(take);
	relay_outer(interrupt);
	kept = NULL;
}

int main(void)
{
	signal(SIGUSR1, on_signal);
	start();
	return kept != NULL;
}
