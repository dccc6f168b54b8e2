#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_S (1000 * NS_PER_MS)

static void *pages_map_as(size_t bytes, int sharing)
{
	long address = syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE,
			       sharing | MAP_ANONYMOUS, -1, 0L);

	return address == -1 ? NULL : (void *)address;
}

void *pages_map(size_t bytes)
{
	return pages_map_as(bytes, MAP_PRIVATE);
}

void *pages_map_shared(size_t bytes)
{
	return pages_map_as(bytes, MAP_SHARED);
}

void *pages_grow(void *pages, size_t old_bytes, size_t bytes)
{
	if (!pages)
		return pages_map(bytes);

	long address = syscall(SYS_mremap, pages, old_bytes, bytes, MREMAP_MAYMOVE);

	return address == -1 ? NULL : (void *)address;
}

void pages_unmap(void *pages, size_t bytes)
{
	if (pages)
		syscall(SYS_munmap, pages, bytes);
}

int file_open(const char *path)
{
	return syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

ssize_t file_read_text(int fd, char *text, size_t size, off_t offset)
{
	ssize_t length = syscall(SYS_pread64, fd, text, size - 1, offset);

	text[length > 0 ? length : 0] = '\0';
	return length;
}

void file_close(int fd)
{
	syscall(SYS_close, fd);
}

void futex_wait(uint32_t *word, uint32_t value, int64_t timeout_ns)
{
	struct timespec timeout = {timeout_ns / NS_PER_S, timeout_ns % NS_PER_S};

	syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &timeout);
}

void futex_wake(uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static __thread long polls __attribute__((tls_model("initial-exec")));

void sleep_ns(int64_t duration_ns)
{
	uint32_t never = 0;

	polls++;
	futex_wait(&never, 0, duration_ns);
}

long thread_count_sleeps(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_THREAD, &usage) == 0 && usage.ru_nvcsw ? usage.ru_nvcsw - polls : 0;
}

int64_t coarse_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int signals_spared;

/* The signals that are blocked only because of signals_block(). */
static __thread uint64_t held_back __attribute__((tls_model("initial-exec")));

uint64_t signals_block(void)
{
	uint64_t mask = 0;
	sigset_t all;

	sigfillset(&all);
	if (signals_spared)
		sigdelset(&all, signals_spared);
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &mask, sizeof(mask));
	held_back |= all.__val[0] & ~mask;
	return mask;
}

void signals_restore(uint64_t mask)
{
	held_back &= mask;
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

void signals_admit(void)
{
	uint64_t admitted = held_back;
	uint64_t mask;

	if (!admitted)
		return;
	held_back = 0;
	syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &admitted, &mask, sizeof(mask));
	signals_restore(mask);
	held_back = admitted;
}

bool address_is_readable(uintptr_t address)
{
	int saved_errno = errno;

	/* The kernel copies the new mask in before it rejects the operation, -1. */
	bool readable = address &&
			syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == -1 &&
			errno == EINVAL;

	errno = saved_errno;
	return readable;
}
