/*
 * usage: random SEED STEPS
 * Makes random allocator calls from random stacks, keeps its own account of them, and prints that
 * as the summary that a report should give. It uses no stdio stream, so libc allocates nothing.
 */
#include <malloc.h>
#include <stdint.h>
#include <unistd.h>

#include "scenario.h"

#define SLOTS 300

static struct slot {
	void *block;
	size_t size;
} slots[SLOTS];
static unsigned seed;
static size_t allocations, frees, allocated, live, blocks, peak, temporary;
/* What the last call allocated, if it did. */
static const struct slot *newest;

static void note_free(struct slot *slot)
{
	frees++;
	blocks--;
	live -= slot->size;
	temporary += newest == slot;
	newest = NULL;
	slot->block = NULL;
}

static void note_allocation(struct slot *slot, void *block, size_t size)
{
	*slot = (struct slot){block, size};
	allocations++;
	blocks++;
	allocated += size;
	live += size;
	peak = live > peak ? live : peak;
	newest = slot;
}

FRAME static void slot_change(struct slot *slot, size_t size)
{
	static volatile size_t huge = SIZE_MAX / 2;
	void *block = NULL;

	switch (rand_r(&seed) % 4 + (slot->block ? 4 : 0)) {
	case 0:
		note_allocation(slot, malloc(size), size);
		break;
	case 1:
		note_allocation(slot, calloc(3, size), 3 * size);
		break;
	case 2:
		note_allocation(slot, memalign(64, size), size);
		break;
	case 3:
		kept = malloc(huge);
		break;
	case 4:
		block = realloc(slot->block, size);
		note_free(slot);
		note_allocation(slot, block, size);
		break;
	case 5:
		kept = realloc(slot->block, huge);
		break;
	default:
		free(slot->block);
		note_free(slot);
	}
}

FRAME static void descend(int depth)
{
	static struct slot *slot = slots;

	if (depth > 0 && rand_r(&seed) % 4) {
		descend(depth - 1);
	} else if (depth > 0) {
		descend(depth / 2);
		kept = NULL;
	} else {
		if (rand_r(&seed) % 3)
			slot = &slots[rand_r(&seed) % SLOTS];
		slot_change(slot, (size_t)1 << rand_r(&seed) % 14 | rand_r(&seed) % 16);
	}
}

int main(int argc, char **argv)
{
	char text[300];

	if (argc != 3)
		return 99;
	seed = strtoul(argv[1], NULL, 10);
	for (long step = strtol(argv[2], NULL, 10); step > 0; step--)
		descend(rand_r(&seed) % 8 ? rand_r(&seed) % 6 : rand_r(&seed) % 300);

	int length = snprintf(text, sizeof text, "[%zu,%zu,%zu,%zu,%zu,%zu,%zu]\n", allocations,
			      frees, allocated, peak, live, blocks, temporary);

	return write(STDOUT_FILENO, text, length) != length;
}
