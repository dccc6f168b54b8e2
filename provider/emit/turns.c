#include "emit/turns.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/self.h"
#include "base/system.h"
#include "wire/turns_file.h"

#define TURN_COUNT 255
/* A writer that keeps its turn for this long is stopped, dead, or waiting for room. */
#define PATIENCE_NS (500 * NS_PER_MS)
#define MAX_MOVES 3

enum {
	TURN_FREE,
	TURN_TAKEN,
	TURN_AWAITED
};

struct turns {
	/** A lone writer cannot lap itself, and is spared the cost. */
	int32_t first_tid;
	uint32_t is_crowded;
	struct {
		uint32_t state;
	} __attribute__((aligned(64))) cpus[TURN_COUNT];
};

_Static_assert(sizeof(struct turns) == TURNS_FILE_BYTES, "the file holds the turns");

static struct turns *turns;
static __thread uint32_t *own_turn __attribute__((tls_model("initial-exec")));

static struct turns *turns_map(const char *path)
{
	static const char expected[] = "/memfd:" TURNS_FILE_NAME " (deleted)";
	char target[sizeof(expected)];

	/* Once the recording has ended, its pid may be another program's. */
	if (readlink(path, target, sizeof(target)) != sizeof(expected) - 1 ||
	    memcmp(target, expected, sizeof(expected) - 1) != 0)
		return NULL;

	int fd = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return NULL;

	long address =
		syscall(SYS_mmap, NULL, sizeof(*turns), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0L);

	file_close(fd);
	return address == -1 ? NULL : (struct turns *)address;
}

void turns_open(void)
{
	const char *path = secure_getenv(TURNS_VARIABLE);

	if (secure_getenv("LTTNG_UST_ALLOW_BLOCKING"))
		turns = (path ? turns_map(path) : NULL) ?: pages_map_shared(sizeof(*turns));
}

static bool turns_are_crowded(void)
{
	if (LOAD_RELAXED(turns->is_crowded))
		return true;

	int32_t tid = self_tid();
	int32_t first = LOAD_RELAXED(turns->first_tid);

	if (first == tid || self.guard & GUARD_TRACER ||
	    (!first && __atomic_compare_exchange_n(&turns->first_tid, &first, tid, false,
						   __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
		return false;
	STORE_RELAXED(turns->is_crowded, true);
	return true;
}

/* Past the patience it takes the turn anyway. Two that then hold one only risk what LTTng does. */
static void turn_await(uint32_t *turn)
{
	int saved_errno = errno;
	int64_t begin_ns = coarse_now_ns();

	while (__atomic_exchange_n(turn, TURN_AWAITED, __ATOMIC_ACQUIRE) != TURN_FREE) {
		struct timespec left = {.tv_nsec = PATIENCE_NS - (coarse_now_ns() - begin_ns)};

		if (left.tv_nsec <= 0)
			break;
		if (syscall(SYS_futex, turn, FUTEX_WAIT, TURN_AWAITED, &left) == 0)
			begin_ns = coarse_now_ns();
	}
	errno = saved_errno;
}

static uint32_t *turn_of_this_cpu(void)
{
	return &turns->cpus[(unsigned)sched_getcpu() % TURN_COUNT].state;
}

static void turn_release(uint32_t *turn)
{
	if (__atomic_exchange_n(turn, TURN_FREE, __ATOMIC_RELEASE) == TURN_AWAITED) {
		int saved_errno = errno;

		syscall(SYS_futex, turn, FUTEX_WAKE, 1);
		errno = saved_errno;
	}
}

static uint32_t *turn_take(void)
{
	for (int moves = 0;; moves++) {
		uint32_t *turn = turn_of_this_cpu();
		uint32_t state = TURN_FREE;

		if (__atomic_compare_exchange_n(turn, &state, TURN_TAKEN, false, __ATOMIC_ACQUIRE,
						__ATOMIC_RELAXED))
			return turn;
		turn_await(turn);
		/* It may have woken on another CPU. */
		if (turn == turn_of_this_cpu() || moves == MAX_MOVES)
			return turn;
		turn_release(turn);
	}
}

bool turn_begin(void)
{
	if (!turns || own_turn || !turns_are_crowded())
		return false;
	own_turn = turn_take();
	return true;
}

void turn_end(void)
{
	uint32_t *turn = own_turn;

	own_turn = NULL;
	SIGNAL_FENCE();
	if (turn)
		turn_release(turn);
}
