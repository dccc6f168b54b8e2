// Every way into the allocator, and C++'s ways out of it.
#include <cstdint>
#include <dlfcn.h>
#include <malloc.h>
#include <map>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include "scenario.h"

static volatile size_t huge = SIZE_MAX / 4;
static constexpr std::align_val_t wide{128};

// 12 blocks of 1 to 12 bytes, of which only the 8 stays.
FRAME static void c_calls()
{
	free(kept = malloc(1));
	free(kept = calloc(2, 1));
	free(kept = memalign(64, 3));
	free(kept = valloc(4));
	kept = malloc(5);
	kept = realloc(kept, 6);
	kept = reallocarray(kept, 7, 1);
	kept = realloc(kept, 8);
	void *block = nullptr;
	if (posix_memalign(&block, 32, 9) == 0)
		free(kept = block);
	free(kept = aligned_alloc(2, 10));

	auto sized = reinterpret_cast<void (*)(void *, size_t)>(dlsym(RTLD_DEFAULT, "free_sized"));
	auto aligned = reinterpret_cast<void (*)(void *, size_t, size_t)>(
		dlsym(RTLD_DEFAULT, "free_aligned_sized"));
	kept = malloc(11);
	sized ? sized(kept, 11) : free(kept);
	kept = aligned_alloc(4, 12);
	aligned ? aligned(kept, 4, 12) : free(kept);
}

// 12 blocks of 0 to 11 bytes, all deleted.
FRAME static void cxx_calls()
{
	operator delete(kept = operator new(0));
	operator delete[](kept = operator new[](1));
	operator delete(kept = operator new(2), 2);
	operator delete[](kept = operator new[](3), 3);
	operator delete(kept = operator new(4, std::nothrow), std::nothrow);
	operator delete[](kept = operator new[](5, std::nothrow), std::nothrow);
	operator delete(kept = operator new(6, wide), wide);
	operator delete[](kept = operator new[](7, wide), wide);
	operator delete(kept = operator new(8, wide), 8, wide);
	operator delete[](kept = operator new[](9, wide), 9, wide);
	operator delete(kept = operator new(10, wide, std::nothrow), wide, std::nothrow);
	operator delete[](kept = operator new[](11, wide, std::nothrow), wide, std::nothrow);
}

static int entry_points()
{
	c_calls();
	cxx_calls();
	return 0;
}

static void *reserve;

FRAME static void reserve_take()
{
	reserve = malloc(5000);
}

LEAKER(afterwards, 900)

FRAME static void new_fails()
{
	std::set_new_handler([] {
		puts("handler");
		free(reserve);
		std::set_new_handler(nullptr);
	});
	try {
		kept = new char[huge];
	} catch (const std::bad_alloc &) {
		printf("nothrow gives %p\n", kept = new (std::nothrow) char[huge]);
	}
}

static int out_of_memory()
{
	reserve_take();
	new_fails();
	afterwards();
	return 0;
}

FRAME static int containers()
{
	std::map<std::string, std::vector<int>> index;
	for (int i = 0; i < 4; i++) {
		try {
			index[std::string(40, 'a' + i)].push_back(i);
			throw std::runtime_error("unwinds past the traced calls");
		} catch (const std::runtime_error &) {
			index.begin()->second.push_back(i);
		}
	}
	return 0;
}

SCENARIOS(SCENARIO(entry_points), SCENARIO(out_of_memory), SCENARIO(containers))
