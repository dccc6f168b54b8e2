/* OpenMP regions in a method, in a template with two instances, and after a lambda. */
#include <cstdlib>

static void *volatile kept;

struct Loom {
	void weave(int rows);
};

__attribute__((noinline)) void Loom::weave(int rows)
{
	auto width = [](int row) __attribute__((noinline))
	{
		return 301 + row / 100;
	};

#pragma omp parallel for num_threads(2)
	for (int row = 0; row < rows; row++)
		kept = malloc(width(row)); /* at: weave */
}

template <typename Thread> __attribute__((noinline)) void spin()
{
#pragma omp parallel num_threads(2)
	kept = malloc(302 + sizeof(Thread)); /* at: spin */
}

int main(int count, char **)
{
	Loom().weave(count * 4);
	spin<char>();
	spin<short>();
}
