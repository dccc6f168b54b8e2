/*
 * usage: ring_stress SEED kill|scribble
 *
 * Runs the guest's end of the rings against the collector's, with no LTTng. Some writers are
 * threads of this process, at the collector's own addresses, so that ThreadSanitizer sees both
 * ends. Others are children that get SIGKILL at a random moment. With "scribble" those also write
 * nonsense over their rings. Each writer numbers its operations, and the output here checks what
 * arrives.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/collector/collector.h"
#include "analyzer/collector/output.h"
#include "analyzer/trace/column_decoder.h"
#include "analyzer/trace/inflater.h"
#include "analyzer/trace/packed_decoder.h"
#include "base/system.h"
#include "base/trace_clock.h"
#include "guest/shared_ring.h"
#include "guest/slot_mapping.h"

#define CHILDREN 12
#define LANES 3
/* In all, more than there are slots, so that slots are used again. */
#define THREADS_A_LANE 30
#define WRITERS (CHILDREN + LANES * THREADS_A_LANE)
#define SLOTS 64
#define MAX_THREAD_OPS 6000
#define MAX_LIFE_US 30000

struct writer_tally {
	pid_t pid;
	/** Calls that have returned, and operations that have come out of the collector. */
	uint64_t written, seen;
	uint32_t stack_end;
	bool has_begun, has_ended, has_notice;
	struct wire_process_end end;
};

static struct rings_file file;
static struct writer_tally *tallies;
static uint32_t seed;
static bool scribbles;

/* What the threads of one process share, under @lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t definitions, stack_end = WIRE_FIRST_STACK;
/* The collector's view of this process. */
static struct writer_tally own;

void *slot_map(G_GNUC_UNUSED struct shared_header *header, size_t offset,
	       G_GNUC_UNUSED size_t bytes)
{
	return file.slots[(offset - SHARED_HEADER_BYTES) / SHARED_SLOT_BYTES];
}

void slot_unmap(G_GNUC_UNUSED void *slot, G_GNUC_UNUSED size_t bytes)
{
}

static struct writer_tally *tally_of(pid_t pid)
{
	for (int i = 0; i < CHILDREN; i++)
		if (tallies[i].pid == pid)
			return &tallies[i];
	return &own;
}

void output_event(struct wire_origin origin, const struct wire_event *event)
{
	struct writer_tally *process = tally_of(origin.pid);

	if (event->type == WIRE_EVENT_NOTICE) {
		g_assert_true(scribbles);
		process->has_notice = true;
	} else if (event->type == WIRE_EVENT_PROCESS) {
		g_assert_false(process->has_begun);
		process->has_begun = true;
		process->stack_end = WIRE_FIRST_STACK;
	} else if (event->type == WIRE_EVENT_PROCESS_END) {
		process->has_ended = true;
		process->end = event->end;
	} else if (event->type == WIRE_EVENT_WINDOW_BEGIN) {
		g_assert_cmpuint(strspn(event->name, "w"), ==, strlen(event->name));
	}
}

void output_stacks(struct wire_origin origin, const struct wire_packed *event)
{
	g_assert_cmpuint(event->first, ==, tally_of(origin.pid)->stack_end);
	tally_of(origin.pid)->stack_end += event->count;
}

void output_batch(struct wire_origin origin, const struct wire_packed *event)
{
	static struct wire_op ops[COLUMNS_MAX_OPS];
	static struct column_decoder columns;
	static struct inflater *inflater;
	const struct writer_tally *process = tally_of(origin.pid);
	const uint8_t *data = event->data;
	size_t size = event->size;

	inflater = inflater ?: inflater_create();
	g_assert_true(process->has_begun && !process->has_ended);
	g_assert_true(!event->is_compressed || inflater_run(inflater, &data, &size));
	g_assert_true(
		event->is_compressed
			? column_decoder_open(&columns, data, size, event->count, event->begin) &&
				  column_decoder_read(&columns, event->count, ops)
			: packed_decode_batch(data, size, event->count, event->begin, ops));
	for (const struct wire_op *op = ops; op < ops + event->count; op++) {
		g_assert_cmpuint(op->size, <, WRITERS);
		g_assert_cmpuint(op->stack, <, process->stack_end);
		g_assert_cmpuint(op->ptr, >, tallies[op->size].seen);
		/* Only a scribbler's may skip. */
		g_assert_true(op->ptr == ++tallies[op->size].seen ||
			      (scribbles && process != &own));
	}
}

void output_watermark(uint64_t time)
{
	static uint64_t last;

	g_assert_cmpuint(time, >=, last);
	last = time;
}

/* Returns the newest stack, which another thread may have defined. */
static uint32_t stack_obtain(struct ring_writer *writer, bool defines_one)
{
	struct wire_event event = {.type = WIRE_EVENT_PROCESS};

	pthread_mutex_lock(&lock);
	if (!definitions)
		g_assert_true(shared_ring_put_note(writer, &event, ++definitions));
	event = (struct wire_event){.type = WIRE_EVENT_STACK, .stack.id = stack_end};
	if (defines_one && shared_ring_put_note(writer, &event, definitions + 1))
		definitions++, stack_end++;

	uint32_t stack = stack_end - 1;

	pthread_mutex_unlock(&lock);
	return stack;
}

static void mark_put(struct ring_writer *writer, size_t length)
{
	char name[SHARED_MAX_TEXT_BYTES + 1] = "";

	memset(name, 'w', length);
	shared_ring_put_note(
		writer, &(struct wire_event){.type = WIRE_EVENT_WINDOW_BEGIN, .name = name}, 0);
}

static void ring_scribble(const struct ring_writer *writer, GRand *random)
{
	size_t bytes = g_rand_boolean(random) ? sizeof(struct shared_ring)
					      : shared_ring_bytes(writer->mask + 1);

	((uint32_t *)writer->ring)[g_rand_int_range(random, 0, (int)(bytes / 4))] =
		g_rand_int(random) | 1U << 20;
}

static void *writer_run(void *data)
{
	const uint32_t index = GPOINTER_TO_UINT(data);
	const bool is_child = index < CHILDREN;
	g_autoptr(GRand) random = g_rand_new_with_seed(seed * WRITERS + index);
	uint64_t count =
		is_child ? UINT64_MAX : (uint64_t)g_rand_int_range(random, 0, MAX_THREAD_OPS);
	struct shared_owner owner = {
		.instance = getpid(),
		.pid_ns = pid_namespace_read(),
		.pid = getpid(),
		.tid = gettid(),
		.capacity = index % 4 ? SHARED_SMALL_RING_OPS : SHARED_LARGE_RING_OPS,
	};
	struct ring_writer writer = {0};

	while (!shared_ring_claim(&writer, owner))
		continue;
	for (uint32_t stack = stack_obtain(&writer, true); tallies[index].written < count;) {
		int32_t dice = g_rand_int_range(random, 0, 1000);

		if (dice < 20)
			stack = stack_obtain(&writer, dice < 10);
		else if (dice == 20)
			mark_put(&writer, g_rand_int_range(random, 0, SHARED_MAX_TEXT_BYTES + 1));
		else if (dice == 21 && scribbles && is_child)
			ring_scribble(&writer, random);
		if (writer.head != writer.limit || shared_ring_make_room(&writer))
			ring_put(&writer, (struct wire_op){.time = trace_clock_now(),
							   .ptr = tallies[index].written + 1,
							   .size = index,
							   .stack = stack});
		STORE_RELEASE(tallies[index].written, tallies[index].written + 1);
	}
	/* ThreadSanitizer does not see the kernel mark the ring, so this orders the thread's end.
	 */
	mark_put(&writer, 0);
	return NULL;
}

static void *lane_run(void *data)
{
	for (uint32_t i = 0; i < THREADS_A_LANE; i++) {
		uint32_t index = CHILDREN + GPOINTER_TO_UINT(data) * THREADS_A_LANE + i;

		g_thread_join(g_thread_new("writer", writer_run, GUINT_TO_POINTER(index)));
	}
	return NULL;
}

/* The children stay zombies, so the collector has to find out by itself how they ended. */
static void *others_run(void *is_over)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	GThread *lanes[LANES];
	siginfo_t info;

	for (uint32_t i = 0; i < LANES; i++)
		lanes[i] = g_thread_new("lane", lane_run, GUINT_TO_POINTER(i));
	for (int i = 0; i < CHILDREN; i++) {
		waitid(P_PID, tallies[i].pid, &info, WSTOPPED);
		kill(tallies[i].pid, SIGCONT);
		g_usleep(g_rand_int_range(random, 0, MAX_LIFE_US));
		kill(tallies[i].pid, SIGKILL);
		waitid(P_PID, tallies[i].pid, &info, WEXITED | WNOWAIT);
	}
	for (uint32_t i = 0; i < LANES; i++)
		g_thread_join(lanes[i]);
	STORE_RELEASE(*(bool *)is_over, true);
	return NULL;
}

static void tallies_check(void)
{
	uint64_t operations = 0;
	unsigned killed = 0, damaged = 0;

	for (const struct writer_tally *tally = tallies; tally < tallies + WRITERS; tally++) {
		/* Nonsense in a ring that has not been found yet is told of the whole recording. */
		bool is_damaged = tally->pid && (tally->has_notice || own.has_notice);

		operations += tally->seen;
		damaged += tally->has_notice;
		killed += tally->has_begun;
		if (is_damaged)
			continue;
		/* The call that a child was in when it died may count or not. */
		g_assert_cmpuint(tally->seen - tally->written, <=, tally->pid ? 1 : 0);
		g_assert_true(tally->has_ended == tally->has_begun);
		g_assert_true(!tally->has_ended || (tally->end.reason == WIRE_END_SIGNAL &&
						    tally->end.status == SIGKILL));
	}
	g_assert_cmpuint(own.end.reason, ==, WIRE_END_DETACHED);
	printf("%" G_GUINT64_FORMAT " operations, %u killed, %u damaged\n", operations, killed,
	       damaged);
}

/* A writer that is still waiting for room when the recording ends has lost nothing of it. */
static void late_writer_check(void)
{
	struct ring_writer writer = {0};

	g_assert_true(shared_ring_claim(&writer,
					(struct shared_owner){.capacity = SHARED_SMALL_RING_OPS}));
	while (writer.head != writer.limit || shared_ring_make_room(&writer))
		ring_put(&writer, (struct wire_op){0});
	g_assert_cmpuint(shared_ring_of(&writer)->dropped_ops, ==, 0);
}

int main(int argc, char **argv)
{
	bool is_over = false;

	g_assert_cmpint(argc, ==, 3);
	seed = g_ascii_strtoull(argv[1], NULL, 10);
	scribbles = !strcmp(argv[2], "scribble");
	tallies = mmap(NULL, WRITERS * sizeof(*tallies), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	g_assert_true(rings_file_create(&file, 1, true, NULL));
	for (uint32_t slot = 0; slot < SLOTS; slot++)
		g_assert_nonnull(rings_file_slot(&file, slot));
	shared_rings_use(file.header, SLOTS);
	for (uint32_t i = 0; i < CHILDREN; i++) {
		pid_t pid = fork();

		if (pid == 0) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			raise(SIGSTOP);
			writer_run(GUINT_TO_POINTER(i));
		}
		tallies[i].pid = pid;
	}

	struct collector *collector = collector_create(&file, 256 << 10);
	GThread *others = g_thread_new("others", others_run, &is_over);

	while (!LOAD_ACQUIRE(is_over))
		collector_step(collector);
	g_thread_join(others);
	collector_finish(collector);
	collector_destroy(collector);
	tallies_check();
	late_writer_check();
	return 0;
}
