#include "watch/kernel_samples.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/system.h"
#include "unwind/walker.h"
#include "watch/call_events.h"
#include "watch/perf_descriptor.h"
#include "watch/plan.h"

#define PAGE_BYTES 4096
#define MAX_RING_BYTES (512 << 10)
#define MIN_RING_BYTES (32 << 10)

/* The words of a record. The time is also where a switch record has it. */
enum {
	WORD_HEADER,
	WORD_TIME,
	WORD_CHAIN_LENGTH,
	WORD_CHAIN
};

/* The kernel counts the ring as locked memory, of which a user may have little left. */
static bool ring_map(struct kernel_samples *samples)
{
	for (size_t bytes = MAX_RING_BYTES; bytes >= MIN_RING_BYTES; bytes /= 2) {
		/* Mapped read-only, it is overwritten without waiting for a reader. */
		long address = SYSTEM_CALL(SYS_mmap, NULL, PAGE_BYTES + bytes, PROT_READ,
					   MAP_SHARED, samples->switch_fd, 0L);

		if (system_call_address(address)) {
			samples->ring = (struct perf_event_mmap_page *)address;
			samples->mapped_bytes = PAGE_BYTES + bytes;
			return true;
		}
	}
	return false;
}

void kernel_samples_open(struct kernel_samples *samples)
{
	samples->ring = NULL;
	samples->switch_fd = samples->clock_fd = -1;
	if (!plan.sample_period_ns)
		return;
	samples->switch_fd = perf_descriptor_open(perf_sampler(0));

	long result = samples->switch_fd;

	/* The kernel refuses a ring beyond the user's share of locked memory. */
	if (result >= 0 && !ring_map(samples))
		result = -EPERM;
	if (result >= 0)
		result = samples->clock_fd =
			perf_descriptor_open(perf_sampler(plan.sample_period_ns));
	if (result >= 0)
		result = SYSTEM_CALL(SYS_ioctl, samples->clock_fd, PERF_EVENT_IOC_SET_OUTPUT,
				     samples->switch_fd);
	if (result < 0) {
		plan_complain(TOPIC_NO_SAMPLES, 0, -result);
		kernel_samples_close(samples, true);
	}
}

void kernel_samples_close(struct kernel_samples *samples, bool is_mapped)
{
	if (is_mapped)
		pages_unmap(samples->ring, samples->mapped_bytes);
	samples->ring = NULL;
	perf_descriptor_close(&samples->clock_fd);
	perf_descriptor_close(&samples->switch_fd);
}

static uint64_t word_at(const struct kernel_samples *samples, uint64_t position, uint64_t index)
{
	const uint64_t *words = (const uint64_t *)((const char *)samples->ring + PAGE_BYTES);

	return words[(position / sizeof(*words) + index) %
		     (samples->ring->data_size / sizeof(*words))];
}

static struct perf_event_header header_at(const struct kernel_samples *samples, uint64_t position)
{
	uint64_t word = word_at(samples, position, WORD_HEADER);
	struct perf_event_header header;

	memcpy(&header, &word, sizeof(header));
	return header;
}

/* Copies a sample's stack to samples->frames, and returns its depth. */
static uint32_t frames_read(struct kernel_samples *samples, uint64_t position)
{
	uint64_t length = word_at(samples, position, WORD_CHAIN_LENGTH);
	uint32_t depth = 0;

	for (uint64_t i = 0; i < length && i <= SAMPLES_MAX_FRAMES && depth < SAMPLES_MAX_FRAMES;
	     i++) {
		uint64_t address = word_at(samples, position, WORD_CHAIN + i);

		/* The first is that of an instruction, and the others are return addresses. */
		if (address < PERF_CONTEXT_MAX) {
			samples->frames[depth] = address + !depth;
			depth++;
		}
	}
	return depth;
}

static void groups_flush(struct kernel_samples *samples, const struct call_event *call)
{
	for (uint32_t i = 0; i < samples->group_count; i++) {
		const struct sample_group *group = &samples->groups[i];
		uint32_t depth = frames_read(samples, group->position);

		call_event_deliver(&(struct call_event){
			.type = CALL_EVENT_SAMPLE,
			.name = call->name,
			.tid = call->tid,
			.duration_ns = group->time_ns,
			.value = group->count,
			.state = group->state,
			.frames = samples->frames,
			.depth = depth,
			.stop = depth == SAMPLES_MAX_FRAMES ? WIRE_STOP_DEPTH : WIRE_STOP_WHOLE,
		});
	}
	samples->group_count = 0;
}

static void sample_add(struct kernel_samples *samples, const struct call_event *call,
		       struct sample_group sample)
{
	uint32_t depth = frames_read(samples, sample.position);

	sample.hash = sample.state;
	for (uint32_t i = 0; i < depth; i++)
		sample.hash = walker_hash(sample.hash, samples->frames[i]);
	for (uint32_t i = 0; i < samples->group_count; i++) {
		if (samples->groups[i].hash == sample.hash) {
			samples->groups[i].time_ns += sample.time_ns;
			samples->groups[i].count++;
			return;
		}
	}
	if (samples->group_count == SAMPLES_MAX_GROUPS)
		groups_flush(samples, call);
	samples->groups[samples->group_count++] = sample;
}

/* Goes from the newest record to the oldest that is whole. */
struct ring_cursor {
	uint64_t head, position, next;
	struct perf_event_header header;
	uint64_t time_ns;
};

static struct ring_cursor cursor_at_newest(const struct kernel_samples *samples)
{
	uint64_t head = LOAD_ACQUIRE(samples->ring->data_head);

	return (struct ring_cursor){.head = head, .next = head};
}

static bool cursor_step(const struct kernel_samples *samples, struct ring_cursor *cursor)
{
	do {
		cursor->position = cursor->next;
		cursor->header = header_at(samples, cursor->position);
		cursor->next += cursor->header.size;
		if (!cursor->header.size || cursor->next - cursor->head > samples->ring->data_size)
			return false;
	} while (cursor->header.type != PERF_RECORD_SAMPLE &&
		 cursor->header.type != PERF_RECORD_SWITCH);
	cursor->time_ns = word_at(samples, cursor->position, WORD_TIME);
	return true;
}

/* How much of the call's end the ring still holds. */
static uint64_t sampled_time(const struct kernel_samples *samples, uint64_t begin_ns,
			     uint64_t end_ns)
{
	struct ring_cursor cursor = cursor_at_newest(samples);

	/* The head counts down from 0. */
	if (-cursor.head <= samples->ring->data_size)
		return end_ns - begin_ns;
	while (cursor_step(samples, &cursor))
		if (cursor.time_ns <= begin_ns)
			return end_ns - begin_ns;
	return cursor.time_ns < end_ns ? end_ns - cursor.time_ns : 0;
}

/* A wait leaves a sample, a record of the switch out and one of the switch back in. */
static void samples_gather(struct kernel_samples *samples, const struct call_event *call,
			   uint64_t begin_ns, uint64_t end_ns)
{
	struct ring_cursor cursor = cursor_at_newest(samples);
	enum wire_sample_state state = WIRE_SAMPLE_RUNNING;
	/* Estimates must not add up to more than the time that the samples cover. */
	uint64_t left_ns = call->value;
	uint64_t resumed_ns = end_ns;

	while (cursor_step(samples, &cursor) && cursor.time_ns >= begin_ns) {
		uint16_t misc = cursor.header.misc;

		if (cursor.time_ns > end_ns)
			continue;
		if (cursor.header.type == PERF_RECORD_SAMPLE) {
			uint64_t time_ns = state == WIRE_SAMPLE_RUNNING
						   ? plan.sample_period_ns
						   : resumed_ns - cursor.time_ns;

			time_ns = time_ns < left_ns ? time_ns : left_ns;
			left_ns -= time_ns;
			sample_add(samples, call,
				   (struct sample_group){0, cursor.position, time_ns, 1, state});
			state = WIRE_SAMPLE_RUNNING;
		} else if (misc & PERF_RECORD_MISC_SWITCH_OUT) {
			state = misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? WIRE_SAMPLE_PREEMPTED
									   : WIRE_SAMPLE_BLOCKED;
		} else {
			resumed_ns = cursor.time_ns;
		}
	}
	groups_flush(samples, call);
}

void kernel_samples_deliver(struct kernel_samples *samples, struct call_event *call,
			    uint64_t begin_ns)
{
	uint64_t end_ns = begin_ns + call->duration_ns;
	bool is_paused = samples->ring && SYSTEM_CALL(SYS_ioctl, samples->switch_fd,
						      PERF_EVENT_IOC_PAUSE_OUTPUT, 1) == 0;

	call->value = is_paused ? sampled_time(samples, begin_ns, end_ns) : 0;
	call_event_deliver(call);
	if (!is_paused)
		return;
	samples_gather(samples, call, begin_ns, end_ns);
	SYSTEM_CALL(SYS_ioctl, samples->switch_fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
}
