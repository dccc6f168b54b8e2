/* Allocates for each of its requests, which last some minutes unless the build asks for fewer. */
#include <stdlib.h>
#include <unistd.h>

#ifndef REQUESTS
#define REQUESTS 60000
#endif

static __attribute__((noinline)) void serve_request(void)
{
	void *volatile reply = malloc(300);

	usleep(5000);
	free(reply);
}

int main(void)
{
	for (int request = 0; request < REQUESTS; request++)
		serve_request();
	return 0;
}
