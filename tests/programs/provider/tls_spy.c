/* Prints how often its allocations made anyone ask the loader for thread-local data. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static __thread volatile int requests;
static void *volatile seen;

void *__tls_get_addr(void *index)
{
	static void *(*loaders)(void *);

	if (!loaders)
		loaders = dlsym(RTLD_NEXT, "__tls_get_addr");
	requests++;
	return loaders(index);
}

int main(void)
{
	requests = 0;
	for (int i = 0; i < 5000; i++) {
		seen = malloc(8);
		free(seen);
	}
	printf("%d\n", requests);
	return 0;
}
