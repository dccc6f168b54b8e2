// Each function makes one call that fails, in a way of its own.
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <new>

namespace
{

volatile size_t huge = size_t{1} << 60;
void *volatile sink;
int retries;

void plain_new()
{
	sink = operator new(huge);
}

void array_new()
{
	sink = new char[huge];
}

void nothrow_new()
{
	sink = new (std::nothrow) char[huge];
}

void aligned_new()
{
	sink = operator new (huge, std::align_val_t{64});
}

void handled_new()
{
	std::set_new_handler([] {
		if (++retries == 3)
			std::set_new_handler(nullptr);
	});
	sink = operator new(huge);
}

void plain_malloc()
{
	sink = malloc(huge);
}

void overflowing_calloc()
{
	sink = calloc(huge, huge);
}

void growing_realloc()
{
	void *block = malloc(10);

	sink = realloc(block, huge);
	free(sink ? sink : block);
}

void aligned_malloc()
{
	void *block = nullptr;

	sink = posix_memalign(&block, 64, huge) ? nullptr : block;
}

} // namespace

int main()
{
	int thrown = 0;

	for (auto *attempt : {plain_new, array_new, nothrow_new, aligned_new, handled_new,
			      plain_malloc, overflowing_calloc, growing_realloc, aligned_malloc}) {
		try {
			attempt();
		} catch (const std::bad_alloc &) {
			thrown++;
		}
	}
	return thrown != 4 || retries != 3;
}
