/* Maps known amounts in every way, and makes 64 MiB resident while the heap stays empty. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define MIB (1UL << 20)
#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS)
#define WRITABLE (PROT_READ | PROT_WRITE)

static NOINLINE char *reserve(void)
{
	return mmap(NULL, 100 * MIB, PROT_NONE, PRIVATE, -1, 0);
}

static NOINLINE void commit(char *at)
{
	memset(mmap(at, 64 * MIB, WRITABLE, PRIVATE | MAP_FIXED, -1, 0), 1, 64 * MIB);
}

static NOINLINE void *grow(void *old)
{
	return mremap(old, MIB, 3 * MIB, MREMAP_MAYMOVE);
}

static NOINLINE void *map_file(const char *path)
{
	return mmap(NULL, MIB - 1, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0);
}

int main(void)
{
	char *area = reserve();

	commit(area + MIB);
	/* Resident memory is read now and then. */
	sleep(1);
	munmap(area + 2 * MIB, 4 * MIB);
	return grow(map_file("/proc/self/exe")) == MAP_FAILED;
}
