// Allocates 3 blocks as it is loaded, and 5 when it is called.
#include <cstdlib>

#ifndef WORK
#define WORK first_plugin
#endif

static void *volatile sink;

static __attribute__((constructor)) void plugin_start()
{
	for (int i = 0; i < 3; i++)
		sink = std::malloc(10);
}

extern "C" __attribute__((noinline)) void WORK()
{
	for (int i = 0; i < 5; i++) {
		sink = new char[77];
		delete[] static_cast<char *>(sink);
	}
}

extern "C" void plugin_work()
{
	WORK();
}
