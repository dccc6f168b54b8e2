// Throws past watched functions, and has names that fit more than one.
#include <stdexcept>
#include <unistd.h>

#define OPAQUE __attribute__((noipa))

namespace shop
{
OPAQUE long price(long amount)
{
	if (amount < 0)
		throw std::runtime_error("negative");
	return amount * 2;
}

OPAQUE long quote(long amount)
{
	try {
		return price(amount) + 1;
	} catch (const std::runtime_error &) {
		return 0x55;
	}
}

OPAQUE long weigh(long grams)
{
	return grams;
}

OPAQUE long weigh(const char *label)
{
	return *label;
}

OPAQUE long write(long amount)
{
	return amount;
}
} // namespace shop

int main()
{
	long sum = shop::quote(-1);

	sum += shop::quote(4) + shop::weigh(1L) + shop::weigh("") + shop::write(0);
	return sum != 0x55 + 9 + 1 || ::write(1, "", 0) != 0;
}
