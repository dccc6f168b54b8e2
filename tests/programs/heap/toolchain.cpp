// A global that allocates, two functions that GCC merges, and operators with `>` in their names.
// HELPER changes the name that GCC gives the global's initializer.
#include <cstdlib>
#include <vector>

#ifdef HELPER
int helper(int number)
{
	return number + 1;
}
#endif

std::vector<int> table(1000);
static void *volatile seen;

static __attribute__((noinline)) void first_twin()
{
	seen = malloc(24);
	seen = nullptr;
}

static __attribute__((noinline)) void second_twin()
{
	seen = malloc(24);
	seen = nullptr;
}

struct handle {
	void operator>>(size_t size)
	{
		seen = malloc(size);
	}

	handle *operator->()
	{
		*this >> 8;
		return this;
	}
};

int main()
{
	first_twin();
	second_twin();
	handle().operator->();
	return table[3];
}
