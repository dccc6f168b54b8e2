// Loses the orders that are cancelled, and never forgets a customer.
#include <cstdio>
#include <map>
#include <string>
#include <vector>

struct Order {
	std::vector<int> items;
};

static auto &customers = *new std::map<int, std::string>;

static void greet(int customer)
{
	customers[customer] = std::string(500, '.');
}

static size_t take_order(int customer)
{
	Order *order = new Order;

	order->items.resize(50, customer);
	if (customer % 100 == 0)
		return 0; // Cancelled, and never deleted.

	const size_t count = order->items.size();

	delete order;
	return count;
}

int main()
{
	size_t sold = 0;

	for (int customer = 0; customer < 300; customer++) {
		greet(customer);
		sold += take_order(customer);
	}
	std::printf("%zu items sold\n", sold);
}
