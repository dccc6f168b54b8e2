#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#include "base/census_guide.h"

#define NS_PER_S (1000 * NS_PER_MS)

bool is_sandboxed;

#if defined(__x86_64__)
long system_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}
#elif defined(__aarch64__)
long system_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
	register long x8 __asm__("x8") = number;

	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
			 : "memory");
	return x0;
}
#else
#include <unistd.h>

/* Elsewhere the call does pass through libc, and our hook of syscall() hands it on. */
long system_call(long number, long a, long b, long c, long d, long e, long f)
{
	int programs_errno = errno;
	long result = syscall(number, a, b, c, d, e, f);

	result = result == -1 ? -errno : result;
	errno = programs_errno;
	return result;
}
#endif

static void *pages_map_as(size_t bytes, int flags, int fd)
{
	return system_call_address(
		SYSTEM_CALL(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, flags, fd, 0));
}

void *pages_map(size_t bytes)
{
	void *pages = pages_map_as(bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	if (pages)
		census_claim(pages, bytes, CENSUS_OWNER_TRACER);
	return pages;
}

void pages_prepare(void *pages, size_t bytes)
{
	if (!LOAD_RELAXED(is_sandboxed))
		SYSTEM_CALL(SYS_madvise, pages, bytes, MADV_POPULATE_WRITE);
}

void *pages_map_shared(size_t bytes)
{
	return pages_map_as(bytes, MAP_SHARED | MAP_ANONYMOUS, -1);
}

void *pages_grow(void *pages, size_t old_bytes, size_t bytes)
{
	if (!pages)
		return pages_map(bytes);
	census_claim(pages, old_bytes, CENSUS_OWNER_PROGRAM);

	void *grown = system_call_address(
		SYSTEM_CALL(SYS_mremap, pages, old_bytes, bytes, MREMAP_MAYMOVE));

	census_claim(grown ?: pages, grown ? bytes : old_bytes, CENSUS_OWNER_TRACER);
	return grown;
}

void pages_unmap(void *pages, size_t bytes)
{
	if (!pages)
		return;
	census_claim(pages, bytes, CENSUS_OWNER_PROGRAM);
	SYSTEM_CALL(SYS_munmap, pages, bytes);
}

int file_open(const char *path)
{
	return (int)SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

ssize_t file_read_text(int fd, char *text, size_t size, off_t offset)
{
	ssize_t length = SYSTEM_CALL(SYS_pread64, fd, text, size - 1, offset);

	text[length > 0 ? length : 0] = '\0';
	return length;
}

void *file_map(int fd, size_t bytes)
{
	return pages_map_as(bytes, MAP_SHARED, fd);
}

void file_close(int fd)
{
	SYSTEM_CALL(SYS_close, fd);
}

int memfd_open(const char *path, const char *link)
{
	char target[64] = "";

	SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, path, target, sizeof(target) - 1);
	if (strcmp(target, link) != 0)
		return -ENOENT;
	return (int)SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
}

long futex_wait(uint32_t *word, uint32_t value, int64_t timeout_ns)
{
	struct timespec timeout = {timeout_ns / NS_PER_S, timeout_ns % NS_PER_S};

	return SYSTEM_CALL(SYS_futex, word, FUTEX_WAIT, value, &timeout);
}

void futex_wake(uint32_t *word, int count)
{
	SYSTEM_CALL(SYS_futex, word, FUTEX_WAKE, count);
}

uint64_t pid_namespace_read(void)
{
	struct stat status = {0};

	SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0);
	return status.st_ino;
}

int64_t coarse_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

bool address_is_readable(uintptr_t address)
{
	/* The kernel copies the new mask in before it rejects the operation, -1. */
	return address &&
	       SYSTEM_CALL(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == -EINVAL;
}
