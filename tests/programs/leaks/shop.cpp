// Keeps a cache, and leaks as many orders as its argument says. Each order holds two more blocks.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unordered_map>
#include <vector>

struct Priced {
	virtual ~Priced() = default;
	long cents[3] = {};
};

struct Named {
	virtual ~Named() = default;
};

struct Item : Priced, Named {
};

struct Order {
	std::vector<int> lines;
	char *note;
};

std::unordered_map<int, char *> *g_sessions;
Named *g_base;
Item *g_array, *g_no_items;
char *g_cursor;

void open_sessions()
{
	g_sessions = new std::unordered_map<int, char *>;
	for (int i = 0; i < 100; i++)
		(*g_sessions)[i] = new char[1024];
}

void point_inside(int none)
{
	g_base = new Item;
	g_array = new Item[4];
	g_no_items = new Item[none];
	g_cursor = new char[500];
	g_cursor += 100;
}

void take_order()
{
	auto *order = new Order;

	order->lines.resize(25);
	order->note = strdup("fragile");
}

int main(int argc, char **argv)
{
	open_sessions();
	point_inside(0);
	for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; left--)
		take_order();
	puts("closed");
}
