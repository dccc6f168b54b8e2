/*
 * The guest's outlet. All that it records goes into rings in the collector's memory, where it
 * outlives the process. So the guest needs no thread, no descriptor and no signal handler.
 */
#include "guest/outlet.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/notice.h"
#include "base/phase.h"
#include "base/settings.h"
#include "base/system.h"
#include "guest/connection.h"
#include "guest/inheritance.h"
#include "guest/rebind.h"
#include "guest/shared_ring.h"
#include "loader/next.h"
#include "record/announce.h"
#include "record/bypass.h"
#include "record/outlet.h"
#include "record/ring_writer.h"
#include "record/stack_ids.h"

/* A thread that keeps allocating comes to touch all of its ring, so later ones get small ones. */
#define MAX_LARGE_RINGS 8
/* A process with fewer operations is not worth two context switches at its exit. */
#define MIN_OPS_TO_PAUSE 4096

/* 0, or a number that differs from one recording to the next. */
static int is_recording;
static const int never;

#define NEVER_4 &never, &never, &never, &never

_Static_assert(WIRE_OP_COUNT == 14, "each type of operation needs its word below");

const struct outlet outlet = {
	.wants_packed = &is_recording,
	.wants_per_call = {NEVER_4, NEVER_4, NEVER_4, &never, &never},
	.environment_extend = inheritance_extend,
};

/* The part of a ring's owner that is the same for the whole process. */
static struct shared_owner process;
static bool is_command;
static bool follows_children = true;
/* Under tables_lock. */
static uint32_t definitions;

bool outlet_is_wanted(void)
{
	return LOAD_RELAXED(is_recording);
}

/* Once the collector has gone, the hooks only forward. */
static bool collector_check(void)
{
	int recording = LOAD_ACQUIRE(is_recording);

	if (!shared_rings_are_read())
		__atomic_compare_exchange_n(&is_recording, &recording, 0, false, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED);
	return outlet_is_wanted();
}

/* The kernel's own function is quicker than libc's, and no preloaded library can fake its time. */
static void clock_choose(void)
{
	static const char *const names[] = {"__vdso_clock_gettime", "__kernel_clock_gettime"};
	struct elf_image vdso;

	if (!elf_image_at(getauxval(AT_SYSINFO_EHDR), &vdso))
		return;
	for (size_t i = 0; i < LENGTH_OF(names); i++) {
		const ElfW(Sym) *symbol = elf_image_symbol(&vdso, names[i]);

		if (symbol)
			trace_clock_source =
				(__typeof__(trace_clock_source))(vdso.bias + symbol->st_value);
	}
}

/* Nothing emits at the end on our behalf, so a notice cannot wait. */
static void on_notice(void)
{
	if (!self.thread || !announce_update(self.thread))
		if (notice_at(notices_count() - 1).is_lossy)
			outlet_note_gap(WIRE_GAP_NO_ROOM);
}

static void process_begin(int32_t parent_pid, bool is_forked, bool is_from_start)
{
	process.pid = own_pid;
	process.instance = announce_reset(parent_pid, is_forked, is_from_start);
	definitions = 0;
	phase_set(PHASE_ACTIVE);
	STORE_RELEASE(is_recording, (int)recording_epoch + 1);
	thread_reopen();
	if (thread_current()) {
		announce_update(self.thread);
		cycles_allow();
	}
}

static void recording_begin(int32_t parent_pid, bool is_from_start)
{
	clock_choose();
	process.pid_ns = pid_namespace_read();
	process_begin(parent_pid, false, is_from_start);
	notice_listener = on_notice;
}

/* The first allocation comes here, even from a constructor that runs before ours. */
void outlet_start(void)
{
	if (phase_get() != PHASE_EARLY)
		return;

	uint32_t slot_count = 0;

	if (next.is_attached) {
		rebind_prepare();
		/* It gets its settings later, and never from the program's environment. */
		settings_replace("");
	}
	settings_load();

	struct shared_header *header = connection_open(&slot_count);

	own_pid = (int32_t)SYSTEM_CALL(SYS_getpid);
	shared_rings_use(header, slot_count);
	phase_guard_against_forks();
	phase_set(PHASE_IDLE);
	STORE_RELAXED(is_recording, shared_rings_are_read());
	STORE_RELAXED(hooks_are_forced, 0);
	if (!outlet_is_wanted())
		return;

	int32_t parent_pid = (int32_t)SYSTEM_CALL(SYS_getppid);

	is_command = parent_pid == header->recorder_pid;
	recording_begin(parent_pid, true);
}

void outlet_start_late(bool with_children)
{
	is_command = true;
	follows_children = with_children;
	recording_begin((int32_t)SYSTEM_CALL(SYS_getppid), false);
}

void outlet_stop(void)
{
	STORE_RELAXED(is_recording, 0);
}

bool outlet_is_open(void)
{
	outlet_start();
	return phase_get() == PHASE_ACTIVE && outlet_is_wanted();
}

bool outlet_admit(bool is_release)
{
	(void)is_release;
	return outlet_is_open();
}

bool outlet_preview(struct thread_state *thread, const struct wire_op *op,
		    const struct walker *walker)
{
	(void)thread, (void)op, (void)walker;
	return true;
}

bool outlet_make_room(struct thread_state *thread)
{
	if (!self.guest.is_dropping)
		bypass_account_at_times();
	return collector_check() && thread->writer.ring && shared_ring_make_room(&thread->writer);
}

void outlet_note_gap(enum wire_gap gap)
{
	/* A muted child's mapping is of its parent's ring, which may be another's by now. */
	bool has_ring = self.thread && self_is_current() && phase_get() == PHASE_ACTIVE;

	if (outlet_is_wanted() && (follows_children || gap != WIRE_GAP_MUTED_CHILD))
		shared_ring_note_gap(has_ring ? &self.thread->writer : NULL, gap);
}

/* Each thread writes to its own ring, and a note is whole or is not there. */
bool outlet_section_enter(struct thread_state *thread)
{
	return thread->writer.ring;
}

void outlet_section_leave(struct thread_state *thread)
{
	(void)thread;
}

bool outlet_emit(const struct wire_event *event, const void *caller)
{
	/* A reader would miss the program that it names. */
	if (event->type == WIRE_EVENT_SPAWN && !follows_children)
		return true;

	bool is_definition = event->type == WIRE_EVENT_PROCESS ||
			     event->type == WIRE_EVENT_MODULE || event->type == WIRE_EVENT_STACK;
	/* Definitions and notices are tried again. Without the others, only a name or a cause is
	 * lost. */
	bool is_evidence = !is_definition && event->type != WIRE_EVENT_NOTICE &&
			   event->type != WIRE_EVENT_THREAD_NAME &&
			   event->type != WIRE_EVENT_CHILD_END;
	bool is_written = self.thread->writer.ring &&
			  shared_ring_put_note(&self.thread->writer, event,
					       is_definition ? definitions + 1 : 0);

	(void)caller;
	if (is_written && is_definition)
		definitions++;
	if (!is_written && collector_check() && is_evidence)
		outlet_note_gap(WIRE_GAP_NO_ROOM);
	return is_written;
}

/* Before any thread can find the id, so that no operation is ever read ahead of its stack. */
bool outlet_define_stack(uint32_t id, const struct numbered_stack *node)
{
	TRACER_SCOPE(entry);

	return announce_update(self.thread) &&
	       outlet_emit(&(struct wire_event){.type = WIRE_EVENT_STACK,
						.stack = stack_node_describe(id, node)},
			   NULL);
}

uint64_t outlet_audience(void)
{
	return 1;
}

/* The collector frees the slot of a thread that has ended, and then it may be anyone's. */
bool outlet_thread_is_gone(const struct thread_state *thread)
{
	const struct shared_ring *ring = shared_ring_of(&thread->writer);

	if (ring && thread->epoch != recording_epoch)
		return (LOAD_ACQUIRE(ring->life.__data.__lock) & FUTEX_TID_MASK) != thread->tid;
	return ring && (shared_life_has_ended(&ring->life) ||
			LOAD_RELAXED(ring->owner.instance) != process.instance ||
			LOAD_RELAXED(ring->owner.tid) != thread->tid);
}

/* A thread without a ring can still take stacks for the program's own tracepoints. */
bool outlet_thread_open(struct thread_state *thread)
{
	struct shared_owner owner = process;
	unsigned large_rings = 0;

	if (thread == self.thread)
		shared_ring_give_up(&thread->writer);
	else
		shared_ring_unmap(&thread->writer);
	if (phase_get() != PHASE_ACTIVE || !collector_check())
		return true;
	FOR_EACH_THREAD (other)
		large_rings += other->epoch == recording_epoch &&
			       other->writer.mask == SHARED_LARGE_RING_OPS - 1;
	owner.tid = self_tid();
	owner.capacity =
		large_rings < MAX_LARGE_RINGS ? SHARED_LARGE_RING_OPS : SHARED_SMALL_RING_OPS;
	shared_ring_claim(&thread->writer, owner);
	return true;
}

void outlet_thread_close(struct thread_state *thread)
{
	shared_ring_unmap(&thread->writer);
}

void outlet_thread_exit(int status)
{
	(void)status;
}

void outlet_fork_prepare(void)
{
}

void outlet_fork_end_in_parent(void)
{
}

void outlet_fork_end_in_child(void)
{
	phase_set(PHASE_IDLE);
	if (!follows_children)
		outlet_stop();
	if (!collector_check()) {
		/* Another thread of the parent's may have been in the middle of a dlclose. */
		if (next.is_attached && loader_debug()->base.r_state == RT_CONSISTENT)
			rebind_to_originals();
		return;
	}
	is_command = false;
	/* Only the first process of a new pid namespace is worth a system call that may be refused.
	 */
	if (own_pid == 1)
		process.pid_ns = pid_namespace_read() ?: process.instance;
	process_begin(own_pid == 1 ? 0 : process.pid, true, true);
}

/* The code that a signal handler has interrupted goes on writing, and not to the parent's ring. */
void outlet_fork_abandon(void)
{
	const struct ring_writer *writer = self.thread ? &self.thread->writer : NULL;

	if (!writer || !writer->ring)
		return;
	SYSTEM_CALL(SYS_mmap, writer->ring, shared_ring_bytes(writer->mask + 1),
		    PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	self.guest.is_dropping = true;
}

/* The kernel tells the collector when the process has ended. This only says how. */
void outlet_end(struct wire_process_end end, const char *path)
{
	TRACER_SCOPE(entry);

	if (!outlet_is_open())
		return;
	if (end.reason != WIRE_END_RESUMED && !self.critical)
		bypass_account();
	announce_event(
		&(struct wire_event){.type = WIRE_EVENT_PROCESS_END, .end = end, .text = path});

	struct ring_writer *writer = self.thread ? &self.thread->writer : NULL;

	/* So that the collector can read how much is resident. */
	if (end.reason == WIRE_END_EXIT && !end.may_be_childs && writer && writer->ring &&
	    (is_command || writer->head >= MIN_OPS_TO_PAUSE))
		shared_ring_pause(writer, PAUSE_BEFORE_EXIT);
}

/* The guest has no threads. */
void outlet_note_own_mapping(int64_t bytes, int flags, bool has_failed)
{
	(void)bytes, (void)flags, (void)has_failed;
}
