#include "base/pointer_set.h"

#include "base/system.h"

#define FIRST_CAPACITY 512

static size_t home_of(const struct pointer_set *set, uint64_t pointer)
{
	return pointer_hash(pointer) >> (64 - __builtin_ctzll(set->capacity));
}

/* The slot that holds @pointer, or else the empty one where it belongs. */
static size_t slot_of(const struct pointer_set *set, uint64_t pointer)
{
	size_t at = home_of(set, pointer);

	while (set->slots[at] && set->slots[at] != pointer)
		at = (at + 1) & (set->capacity - 1);
	return at;
}

static bool set_grow(struct pointer_set *set)
{
	size_t capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY;
	struct pointer_set grown = {pages_map(capacity * sizeof(uint64_t)), capacity, set->count};

	if (!grown.slots)
		return false;
	for (size_t i = 0; i < set->capacity; i++)
		if (set->slots[i])
			grown.slots[slot_of(&grown, set->slots[i])] = set->slots[i];
	pointer_set_clear(set);
	*set = grown;
	return true;
}

bool pointer_set_add(struct pointer_set *set, uint64_t pointer)
{
	if (2 * set->count >= set->capacity && !set_grow(set))
		return false;

	size_t at = slot_of(set, pointer);

	set->count += !set->slots[at];
	set->slots[at] = pointer;
	return true;
}

bool pointer_set_remove(struct pointer_set *set, uint64_t pointer)
{
	if (!set->count)
		return false;

	size_t mask = set->capacity - 1;
	size_t hole = slot_of(set, pointer);

	if (!set->slots[hole])
		return false;
	/* Pull back each follower that the hole would cut off from its home. */
	for (size_t at = (hole + 1) & mask; set->slots[at]; at = (at + 1) & mask) {
		if (((at - home_of(set, set->slots[at])) & mask) >= ((at - hole) & mask)) {
			set->slots[hole] = set->slots[at];
			hole = at;
		}
	}
	set->slots[hole] = 0;
	set->count--;
	return true;
}

void pointer_set_clear(struct pointer_set *set)
{
	pages_unmap(set->slots, set->capacity * sizeof(uint64_t));
	*set = (struct pointer_set){0};
}
