#include "analyzer/collector/collector.h"

#include "analyzer/collector/guest_process.h"
#include "analyzer/collector/output.h"
#include "analyzer/collector/process_fate.h"
#include "base/system.h"
#include "base/trace_clock.h"
#include "wire/cycles.h"

#define ROUND_NS (25 * NS_PER_MS)
#define IDLE_WATERMARK_NS (500 * NS_PER_MS)
/* With more processes than this, each one's resident memory is read less often. */
#define PROCESSES_MEASURED_A_ROUND 32
#define CHILD_END_KEPT_NS (2000 * NS_PER_MS)
/* A ring that has been used this little keeps its pages for the next thread. */
#define MAX_KEPT_BYTES (64 << 10)
/* A reading of both clocks that takes longer was interrupted. */
#define MAX_CLOCK_READ_CYCLES 5000
#define CLOCK_READS 10

struct collector {
	struct rings_file *file;
	uint64_t pid_ns;
	/** Of struct guest_process, oldest first, so that a parent comes before its children. */
	GPtrArray *processes;
	/** The same, by `instance`. */
	GHashTable *instances;
	/** The slots that have a struct guest_ring, or have been given up on. */
	uint64_t known[SHARED_MAX_SLOTS / 64];
	/** The starts of this round and the one before. */
	struct clock_pair start, last_start;
	uint64_t watermark, measured_at;
	/** The bits of the header's `gaps` that have become notices. */
	uint32_t told_gaps;
	bool has_told_damage, is_closed;
	struct collector_context context;
};

static struct clock_pair clocks_read(void)
{
	for (int reads = 1;; reads++) {
		uint64_t before = cycles_now(), time = trace_clock_now();
		uint64_t taken = cycles_now() - before;

		if (taken < MAX_CLOCK_READ_CYCLES || reads == CLOCK_READS)
			return (struct clock_pair){before + taken / 2, time};
	}
}

struct collector *collector_create(struct rings_file *file, size_t subbuffer_bytes)
{
	struct collector *collector = g_new0(struct collector, 1);

	collector->file = file;
	collector->pid_ns = pid_namespace_read();
	collector->processes =
		g_ptr_array_new_with_free_func((GDestroyNotify)guest_process_destroy);
	collector->instances = g_hash_table_new(g_int64_hash, g_int64_equal);
	collector->context.header = file->header;
	collector->context.child_ends = g_array_new(FALSE, FALSE, sizeof(struct child_end));
	packer_init(&collector->context.packer, subbuffer_bytes);
	collector->start = clocks_read();
	collector->watermark = collector->start.time;
	output_watermark(collector->watermark);
	return collector;
}

void collector_destroy(struct collector *collector)
{
	g_hash_table_unref(collector->instances);
	g_ptr_array_unref(collector->processes);
	g_array_unref(collector->context.child_ends);
	packer_deinit(&collector->context.packer);
	g_free(collector);
}

static struct guest_process *process_at(const struct collector *collector, guint index)
{
	return collector->processes->pdata[index];
}

static void damage_tell(struct collector *collector)
{
	if (!collector->has_told_damage)
		collector_notice(&collector->context, NULL, "damaged-trace",
				 "the list of rings held nonsense, so threads may be missing: a "
				 "recorded program has written over the tracer's memory");
	collector->has_told_damage = true;
}

static struct guest_process *process_obtain(struct collector *collector,
					    const struct shared_owner *owner)
{
	struct guest_process *process = g_hash_table_lookup(collector->instances, &owner->instance);
	guint index = collector->processes->len;

	if (process)
		return process;
	process = guest_process_create(&collector->context, owner);
	while (index && process_at(collector, index - 1)->owner.since > owner->since)
		index--;
	g_ptr_array_insert(collector->processes, (gint)index, process);
	g_hash_table_insert(collector->instances, &process->owner.instance, process);
	return process;
}

static void ring_adopt(struct collector *collector, uint32_t slot)
{
	struct shared_ring *shared = rings_file_slot(collector->file, slot);

	if (shared && !LOAD_ACQUIRE(shared->owner.check))
		return;
	collector->known[slot / 64] |= 1ULL << slot % 64;

	struct guest_ring ring;

	if (!shared) {
		collector_notice(&collector->context, NULL, "events-lost",
				 "the collector could not map a thread's ring; raise `ulimit -v`");
	} else if (!guest_ring_init(&ring, shared, slot, collector->last_start)) {
		damage_tell(collector);
	} else {
		struct guest_process *process = process_obtain(collector, &ring.owner);

		guest_process_add_ring(process, g_memdup2(&ring, sizeof(ring)));
	}
}

static void rings_discover(struct collector *collector)
{
	uint64_t *claimed = collector->file->header->claimed;

	for (uint32_t word = 0; word < collector->file->slot_count / 64; word++) {
		uint64_t bits = LOAD_ACQUIRE(claimed[word]);

		if (collector->known[word] & ~bits) {
			damage_tell(collector);
			__atomic_fetch_or(&claimed[word], collector->known[word], __ATOMIC_RELAXED);
		}
		for (bits &= ~collector->known[word]; bits; bits &= bits - 1)
			ring_adopt(collector, word * 64 + __builtin_ctzll(bits));
	}
}

static void header_check(struct collector *collector)
{
	const struct shared_header *header = collector->file->header;
	uint32_t gaps = LOAD_RELAXED(header->gaps);

	/* Either would make guests stop recording. */
	if ((LOAD_RELAXED(header->is_closed) && !collector->is_closed) ||
	    shared_life_has_ended(&header->collector_life))
		damage_tell(collector);
	collector_notice_gaps(&collector->context, NULL, gaps & ~collector->told_gaps);
	collector->told_gaps |= gaps;
}

static void ended_rings_release(struct collector *collector, struct guest_process *process)
{
	bool has_threads = false;

	for (guint i = 0; i < process->rings->len; i++)
		has_threads |= !((struct guest_ring *)process->rings->pdata[i])->has_ended;
	for (guint i = process->rings->len; i-- > 0;) {
		const struct guest_ring *ring = process->rings->pdata[i];
		uint32_t slot = ring->slot;
		bool frees_pages = guest_ring_resident_bytes(ring) > MAX_KEPT_BYTES;

		if (!ring->has_ended ||
		    (has_threads && LOAD_RELAXED(ring->shared->notes_head) != ring->notes_tail))
			continue;
		guest_process_remove_ring(process, i);
		collector->known[slot / 64] &= ~(1ULL << slot % 64);
		rings_file_release(collector->file, slot, frees_pages);
	}
}

static void pauses_serve(struct guest_process *process)
{
	for (guint i = 0; i < process->rings->len; i++) {
		struct guest_ring *ring = process->rings->pdata[i];

		if (!ring->pause)
			continue;
		guest_process_measure(process);
		STORE_RELEASE(ring->shared->pause, PAUSE_NONE);
		guest_ring_release_room(ring);
	}
}

/* Looks from @index in @direction for another image with the same pid. */
static bool process_has_namesake(const struct collector *collector, guint index, int direction)
{
	const struct shared_owner *owner = &process_at(collector, index)->owner;

	for (guint i = index + direction; i < collector->processes->len; i += direction)
		if (process_at(collector, i)->owner.pid == owner->pid &&
		    process_at(collector, i)->owner.pid_ns == owner->pid_ns)
			return true;
	return false;
}

/* A reader must see the old image end before the new one begins. */
static bool process_must_wait(struct collector *collector, guint index)
{
	struct guest_process *process = process_at(collector, index);

	if (process->is_announced || !process_has_namesake(collector, index, -1))
		return false;
	/* If it began within this round, the old one's rings were looked at too early. */
	if (process->owner.since >= collector->start.time && !collector->is_closed)
		return true;
	/* Both live, so this one has come into another namespace without knowing. */
	process->owner.pid_ns = process->owner.instance;
	return false;
}

static bool measuring_is_due(struct collector *collector)
{
	uint64_t period = ROUND_NS * (1 + collector->processes->len / PROCESSES_MEASURED_A_ROUND);

	if (collector->start.time - collector->measured_at < period)
		return false;
	collector->measured_at = collector->start.time;
	return true;
}

static void child_ends_trim(struct collector *collector)
{
	GArray *ends = collector->context.child_ends;
	guint old = 0;

	while (old < ends->len &&
	       g_array_index(ends, struct child_end, old).at + CHILD_END_KEPT_NS <
		       collector->start.time)
		old++;
	g_array_remove_range(ends, 0, old);
}

static void stranded_rings_end(struct collector *collector, struct guest_process *process)
{
	rings_discover(collector);
	for (guint i = 0; i < process->rings->len; i++) {
		struct guest_ring *ring = process->rings->pdata[i];

		ring->has_ended = true;
		guest_ring_look(ring);
	}
}

/*
 * The order of the looks is what makes a round sound. An operation is in its ring before the real
 * call that could let another depend on it, so the heads cover all that matters before the start.
 * Looking for new rings again after the heads finds every definition that those operations use, and
 * every thread that a process had before its known ones ended.
 */
static void rings_look(struct collector *collector)
{
	collector->last_start = collector->start;
	collector->start = clocks_read();
	rings_discover(collector);
	for (guint i = 0; i < collector->processes->len; i++)
		for (guint j = 0; j < process_at(collector, i)->rings->len; j++)
			guest_ring_look(process_at(collector, i)->rings->pdata[j]);
	rings_discover(collector);
	for (guint i = 0; i < collector->processes->len; i++)
		if (process_fate_has_stranded_rings(process_at(collector, i),
						    process_has_namesake(collector, i, 1)))
			stranded_rings_end(collector, process_at(collector, i));
	collector->context.now = clocks_read();
}

/* Returns the time before which all has now been emitted. */
static uint64_t round_make(struct collector *collector, bool is_ending)
{
	rings_look(collector);

	const uint64_t start = collector->start.time;
	/* Between two watermarks, only the rings that are filling up need to be emptied. */
	const bool is_thorough = is_ending || start >= collector->watermark + ROUND_NS;
	uint64_t known_until = is_thorough ? start : collector->watermark;
	bool measures = measuring_is_due(collector);

	for (guint i = 0; i < collector->processes->len; i++) {
		struct guest_process *process = process_at(collector, i);

		if (process_must_wait(collector, i))
			continue;
		/* Threads that run on are cut off at one moment, so that none is half seen. */
		guest_process_drain(process, collector->is_closed ? start : UINT64_MAX,
				    is_thorough);
		if (measures && process->last_alive && !collector->is_closed)
			guest_process_measure(process);
		pauses_serve(process);
		ended_rings_release(collector, process);

		enum process_fate fate =
			process->rings->len
				? FATE_ALIVE
				: process_fate_settle(process, collector->context.now.time,
						      process_has_namesake(collector, i, 1));

		if (fate == FATE_ALIVE) {
			process->last_alive = start;
		} else if (fate == FATE_PENDING) {
			known_until =
				MIN(known_until, MAX(process->last_alive, process->last_time));
		} else {
			g_hash_table_remove(collector->instances, &process->owner.instance);
			g_ptr_array_remove_index(collector->processes, i--);
		}
	}
	header_check(collector);
	child_ends_trim(collector);
	__atomic_fetch_add(&collector->file->header->progress, 1, __ATOMIC_RELAXED);
	return known_until;
}

void collector_step(struct collector *collector)
{
	uint32_t *doorbell = &collector->file->header->doorbell;
	uint32_t quiet = DOORBELL_QUIET;

	if (__atomic_compare_exchange_n(doorbell, &quiet, DOORBELL_AWAITED, false, __ATOMIC_SEQ_CST,
					__ATOMIC_SEQ_CST))
		futex_wait(doorbell, DOORBELL_AWAITED, ROUND_NS);
	__atomic_exchange_n(doorbell, DOORBELL_QUIET, __ATOMIC_SEQ_CST);

	uint64_t known_until = round_make(collector, false);
	bool has_news = collector->context.newest_time >= collector->watermark;

	if (known_until >= collector->watermark + (has_news ? ROUND_NS : IDLE_WATERMARK_NS)) {
		collector->watermark = known_until;
		output_watermark(known_until);
	}
}

void collector_wake(struct collector *collector)
{
	__atomic_exchange_n(&collector->file->header->doorbell, DOORBELL_RUNG, __ATOMIC_SEQ_CST);
	futex_wake(&collector->file->header->doorbell, 1);
}

void collector_note_child_end(struct collector *collector, int32_t pid, int32_t status, uint64_t at)
{
	struct child_end end = {collector->pid_ns, pid, status, at};

	g_array_append_val(collector->context.child_ends, end);
}

bool collector_finish(struct collector *collector)
{
	/* The second round is for the rings that the first one found late. */
	round_make(collector, true);
	while (round_make(collector, true) < collector->start.time)
		g_usleep(ROUND_NS / 1000);
	collector->is_closed = true;
	round_make(collector, true);
	STORE_RELAXED(collector->file->header->is_closed, true);
	for (guint i = 0; i < collector->processes->len; i++) {
		struct guest_process *process = process_at(collector, i);
		bool is_alive = process->last_alive == collector->start.time;

		while (process->rings->len)
			guest_process_remove_ring(process, process->rings->len - 1);
		guest_process_end(process, is_alive ? WIRE_END_DETACHED : WIRE_END_GONE, 0, "",
				  MAX(collector->start.time, process->owner.since));
	}
	output_watermark(trace_clock_now());
	return collector->context.has_gaps;
}
