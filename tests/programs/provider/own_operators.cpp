// Replaces two operators with ones that hand out an address inside what malloc gave.
#include <cstdio>
#include <cstdlib>
#include <new>

static constexpr size_t header_bytes = 16;
static int news, deletes;

__attribute__((noinline)) void *operator new(size_t size)
{
	news++;
	char *start = static_cast<char *>(malloc(size + header_bytes));
	return start + header_bytes;
}

__attribute__((noinline)) void operator delete(void *block) noexcept
{
	deletes++;
	// NOLINTNEXTLINE(clang-analyzer-unix.MismatchedDeallocator)
	free(static_cast<char *>(block) - header_bytes);
}

extern "C" __attribute__((noinline)) int part_work()
{
	char *volatile array = new char[10];
	delete[] array;
	void *volatile block = operator new(20, std::nothrow);
	operator delete(block);
	return printf("%d news, %d deletes\n", news, deletes);
}

int main()
{
	part_work();
}
