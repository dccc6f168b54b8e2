// The C++ half: all that GCC gives no linkage name, and the standard library's templates.
#include <map>
#include <string>
#include <vector>

#include "orchard.h"

#define INLINED __attribute__((always_inline))
#define OUTLINED __attribute__((noinline))

namespace cellar
{
namespace
{
struct Crate {
	unsigned long slots;

	INLINED void stack(const char *label, unsigned long extra) const
	{
		kept = basket_take(slots + extra + label[0]);
	}
};
} // namespace

static inline INLINED void wrap(const std::vector<int> &sizes, int (*pick)(int), short (&pair)[2])
{
	kept = basket_take(sizes.size() + pick(pair[0]));
}

OUTLINED void press(int count)
{
	auto squeeze = [count](long drops) INLINED { kept = basket_take(count + drops); };

	squeeze(3);
}

OUTLINED void press(const std::string &kind)
{
	kept = basket_take(kind.size());
}
} // namespace cellar

int cellar_fill(int count)
{
	std::map<std::string, std::vector<int>> shelves;
	short pair[2] = {1, 2};

	for (int i = 0; i < count; i++)
		shelves[std::to_string(i)].push_back(i);
	cellar::Crate{shelves.size()}.stack("pears", 2);
	cellar::wrap(shelves["0"], abs, pair);
	cellar::press(count);
	cellar::press("cider");
	return count;
}
