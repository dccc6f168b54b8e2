// The program that `./quickstart demo` records. It has a peak, a leak and needless temporaries.
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

struct Item {
	std::string name;
	std::vector<double> prices;
};

static std::map<int, Item> load_catalog(int count)
{
	std::map<int, Item> catalog;

	for (int id = 0; id < count; id++) {
		Item &item = catalog[id];

		item.name = "replacement part number " + std::to_string(id);
		for (int day = 0; day < 100; day++)
			item.prices.push_back(id + day * 0.25); // Holds most of the peak.
	}
	return catalog;
}

static bool is_on_sale(const Item &item)
{
	const std::string label = item.name.substr(5); // Freed at once.

	return label.compare(label.size() - 2, 2, "77") == 0;
}

static const char *last_receipt;

static void write_receipt(const Item &item)
{
	last_receipt = strdup(item.name.c_str()); // Loses the one before.
}

int main()
{
	const std::map<int, Item> catalog = load_catalog(5000);

	for (const auto &entry : catalog)
		if (is_on_sale(entry.second))
			write_receipt(entry.second);
	std::printf("%zu items; last sold: %s\n", catalog.size(), last_receipt);
}
