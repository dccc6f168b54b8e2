// An operator new over an arena, or with THROUGH_HELPER one that gets to malloc in two steps.
#include <cstdio>
#include <cstdlib>
#include <new>

__attribute__((noinline)) static void *bytes_take(size_t size)
{
#ifdef THROUGH_HELPER
	return malloc(size);
#else
	alignas(16) static char arena[1 << 16];
	static size_t used;

	used += (size + 15) & ~size_t{15};
	return used < sizeof(arena) ? &arena[sizeof(arena) - used] : nullptr;
#endif
}

void *operator new(size_t size)
{
	void *block = bytes_take(size);
	if (!block)
		throw std::bad_alloc();
	return block;
}

void *operator new[](size_t size)
{
	return operator new(size);
}

void operator delete(void *) noexcept
{
}

void operator delete[](void *) noexcept
{
}

// Calls malloc too, so the module's imports alone tell nothing.
extern "C" int part_work()
{
	void *volatile block = malloc(1);
	char *volatile array = new char[10];

	delete[] array;
	free(block);
	return 0;
}

int main()
{
	return part_work();
}
