#include "record/stack_ids.h"

#include <string.h>
#include <sys/mman.h>

#include "base/assertion.h"
#include "base/lock.h"
#include "base/notice.h"
#include "base/self.h"
#include "base/system.h"
#include "record/outlet.h"

#define CHUNK_NODES (1U << 14)
#define FIRST_SLOT_BITS 10
/* How many stacks ahead a table that is being filled is fetched. */
#define LOOKAHEAD 16

/* Stands in until the first stack, so that a lookup needs no test for that. */
static struct stack_slot no_slots[2] __attribute__((aligned(64)));
#define NO_SLOTS ((uintptr_t)no_slots + 63)

uintptr_t stack_slots = NO_SLOTS;
static struct numbered_stack *chunks[WIRE_MAX_STACKS / CHUNK_NODES];
static uint32_t end = WIRE_FIRST_STACK;

struct table {
	struct stack_slot *slots;
	unsigned bits;
};

static struct table table_of(uintptr_t word)
{
	return (struct table){(struct stack_slot *)(word & ~STACK_SLOTS_SHIFT_MASK),
			      64 - (word & STACK_SLOTS_SHIFT_MASK)};
}

static size_t table_bytes(struct table table)
{
	return sizeof(*table.slots) << table.bits;
}

/* The slot that has this key, or else the empty one where it belongs. Under half are full. */
static struct stack_slot *table_find(struct table table, uint64_t hash, uintptr_t return_address)
{
	size_t at = hash >> (64 - table.bits);

	for (uint64_t other; (other = LOAD_RELAXED(table.slots[at].hash));
	     at = (at + 1) & (((size_t)1 << table.bits) - 1))
		if (other == hash && table.slots[at].address_bits == (uint32_t)return_address)
			break;
	return &table.slots[at];
}

static void table_prefetch(struct table table, uint64_t hash)
{
	__builtin_prefetch(&table.slots[hash >> (64 - table.bits)]);
	/* Otherwise GCC takes a function that only prefetches for pure, and drops its calls. */
	SIGNAL_FENCE();
}

static uint32_t table_lookup(struct table table, const struct walked_frame *frame)
{
	const struct stack_slot *slot = table_find(table, frame->hash, frame->return_address);
	uint32_t id = LOAD_ACQUIRE(slot->id);

	/* Another stack may have taken an empty slot in the meantime. */
	return LOAD_RELAXED(slot->hash) == frame->hash ? id : 0;
}

static struct numbered_stack *node_at(uint32_t id)
{
	return &chunks[id / CHUNK_NODES][id % CHUNK_NODES];
}

static void table_set(struct table table, const struct numbered_stack *node, uint32_t id)
{
	struct stack_slot *slot = table_find(table, node->hash, node->return_address);

	slot->address_bits = node->return_address;
	STORE_RELAXED(slot->hash, node->hash);
	STORE_RELEASE(slot->id, id);
}

static bool table_make_room(void)
{
	struct table old = table_of(stack_slots);

	if (2 * (size_t)end < (size_t)1 << old.bits)
		return true;

	struct table table = {NULL, stack_slots == NO_SLOTS ? FIRST_SLOT_BITS : old.bits + 1};

	table.slots = pages_map(table_bytes(table));
	if (!table.slots)
		return false;
	if (end >= CHUNK_NODES)
		pages_prepare(table.slots, table_bytes(table));
	for (uint32_t id = WIRE_FIRST_STACK; id < end; id++) {
		if (id + LOOKAHEAD < end)
			table_prefetch(table, node_at(id + LOOKAHEAD)->hash);
		if (!node_at(id)->is_stale)
			table_set(table, node_at(id), id);
	}
	STORE_RELEASE(stack_slots, (uintptr_t)table.slots + 64 - table.bits);
	/* Others may still be reading it. They will find it empty, and come here. */
	if (old.slots != no_slots)
		SYSTEM_CALL(SYS_madvise, old.slots, table_bytes(old), MADV_DONTNEED);
	return true;
}

static uint32_t node_add(const struct walked_frame *frame, uint32_t parent)
{
	ASSERT(lock_is_held(&tables_lock) && parent < end);
	if (end == WIRE_MAX_STACKS || !table_make_room())
		return 0;

	struct numbered_stack **chunk = &chunks[end / CHUNK_NODES];

	if (!*chunk && !(*chunk = pages_map(CHUNK_NODES * sizeof(**chunk))))
		return 0;
	/* A process that has filled one chunk is likely to fill the next. */
	if (end % CHUNK_NODES == 0)
		pages_prepare(*chunk, CHUNK_NODES * sizeof(**chunk));

	struct loaded_module *module = module_at(frame->return_address - 1);
	uint32_t id = end;

	if (module && (!module->first_stack || module->first_stack > id))
		module->first_stack = id;
	*node_at(id) =
		(struct numbered_stack){frame->hash, frame->return_address, module, parent, false};
	if (!outlet_define_stack(id, node_at(id)))
		return 0;
	STORE_RELEASE(end, id + 1);
	table_set(table_of(stack_slots), node_at(id), id);
	return id;
}

static uint32_t stack_add(struct walker *walker)
{
	struct walked_frame *innermost = &walker->frames[walker->depth];
	struct walked_frame *frame = innermost;

	while (frame > walker->frames && !frame->stack_id &&
	       !(frame->stack_id = table_lookup(table_of(stack_slots), frame)))
		frame--;
	for (; frame < innermost; frame++) {
		frame[1].stack_id = node_add(&frame[1], frame->stack_id);
		if (!frame[1].stack_id) {
			notice_add("missing-stacks", false,
				   "the tracer had no room for more distinct stacks", "",
				   "; record with --sample or --per-call, and without --no-block");
			return WIRE_STOP_MISSING;
		}
	}
	return innermost->stack_id;
}

uint32_t stack_id_slowly(struct walker *walker)
{
	struct walked_frame *frame = &walker->frames[walker->depth];

	if (!walker->depth)
		return walker->stop;

	struct table table = table_of(LOAD_ACQUIRE(stack_slots));

	frame->stack_id = table_lookup(table, frame);
	if (frame->stack_id)
		return frame->stack_id;
	/* Its callers are looked up next, and their slots can all be on their way at once. */
	while (--frame > walker->frames && !frame->stack_id)
		table_prefetch(table, frame->hash);
	lock_take(&tables_lock);

	/* A new recording may have begun since the walk. */
	uint32_t id = self_is_current() ? stack_add(walker) : WIRE_STOP_MISSING;

	lock_release(&tables_lock);
	return id;
}

uint32_t stack_id_by_walking(struct walker *walker, struct shortcut *shortcut, const void *frame)
{
	if (!walker_capture(walker, frame, WIRE_MAX_DEPTH))
		return 0;

	uint32_t id = stack_id_of(walker);

	if (shortcut->rival_id == id && id >= WIRE_FIRST_STACK)
		shortcut_learn(walker, shortcut, id);
	shortcut->rival_id = id;
	return id;
}

uint32_t stack_ids_end(void)
{
	return LOAD_ACQUIRE(end);
}

const struct numbered_stack *stack_node_at(uint32_t id)
{
	return node_at(id);
}

void stack_ids_forget(const struct loaded_module *module)
{
	for (uint32_t id = module->first_stack; module->first_stack && id < end; id++) {
		struct numbered_stack *node = node_at(id);
		bool has_stale_caller =
			node->parent >= WIRE_FIRST_STACK && node_at(node->parent)->is_stale;

		if (!node->is_stale && (node->module == module || has_stale_caller)) {
			node->is_stale = true;
			table_set(table_of(stack_slots), node, 0);
		}
	}
}

void stack_ids_reset_in_child(void)
{
	struct table table = table_of(stack_slots);

	if (stack_slots != NO_SLOTS)
		pages_unmap(table.slots, table_bytes(table));
	stack_slots = NO_SLOTS;
	end = WIRE_FIRST_STACK;
}

void stack_ids_restart(void)
{
	struct table table = table_of(stack_slots);

	if (stack_slots != NO_SLOTS &&
	    SYSTEM_CALL(SYS_madvise, table.slots, table_bytes(table), MADV_DONTNEED))
		memset(table.slots, 0, table_bytes(table));
	STORE_RELEASE(end, WIRE_FIRST_STACK);
}
