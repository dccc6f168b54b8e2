// Roots and leaks whose names take some care. It is built with optimization.
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

std::string *g_title;
void *volatile g_lost;
std::atomic<bool> g_is_ready;

int main(int, char **argv)
{
	g_title = new std::string(200, 'x');
	// The lambda is inlined in a function of std::thread.
	std::thread([] {
		void *volatile job = malloc(300);

		while (job)
			g_is_ready = true;
	}).detach();
	while (!g_is_ready)
		std::this_thread::yield();
	g_lost = malloc(90), g_lost = strndup(argv[0], 1), g_lost = nullptr;
}
