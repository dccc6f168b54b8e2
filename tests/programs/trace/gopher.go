// Allocates through C, and then exits as every Go program does: by the bare system call.
package main

/*
#include <stdlib.h>

#include "quiet.h"

static void *volatile kept;

__attribute__((noinline)) void burrow(void)
{
	for (int i = 0; i < 5; i++)
		kept = malloc(4321);
	quiet_await();
}
*/
import "C"

func main() {
	C.burrow()
}
