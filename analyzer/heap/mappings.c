#include "analyzer/heap/mappings.h"

#include <sys/mman.h>

#define DEFAULT_HUGE_PAGE_SHIFT 21

/* What one call mapped. Its pieces own it together. */
struct mapped_area {
	enum memory_kind kind;
	/** ID_NONE if it is not counted. It is kept so that mremap can tell its kind. */
	uint32_t cell;
	uint64_t page_bytes;
	uint64_t live_bytes;
};

struct page_range {
	uint64_t begin;
	uint64_t end;
};

struct piece {
	struct page_range range;
	struct mapped_area *mapping;
};

static int piece_compare(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
	uint64_t a = ((const struct piece *)left)->range.end;
	uint64_t b = ((const struct piece *)right)->range.end;

	return (a > b) - (a < b);
}

static void piece_destroy(void *item)
{
	struct piece *piece = item;

	g_rc_box_release(piece->mapping);
	g_free(piece);
}

static void piece_add(struct mappings *mappings, struct page_range range,
		      struct mapped_area *mapping)
{
	if (range.begin >= range.end)
		return;

	struct piece piece = {range, g_rc_box_acquire(mapping)};

	g_tree_insert(mappings->pieces, g_memdup2(&piece, sizeof(piece)), NULL);
}

/* Returns the lowest piece that overlaps @range, or NULL. */
static struct piece *piece_find(const struct mappings *mappings, struct page_range range)
{
	const struct piece probe = {.range.end = range.begin};
	GTreeNode *node = g_tree_upper_bound(mappings->pieces, &probe);
	struct piece *piece = node ? g_tree_node_key(node) : NULL;

	return piece && range.begin < range.end && piece->range.begin < range.end ? piece : NULL;
}

/* A range that passes the end of the address space, which no call can succeed with, is empty. */
static struct page_range range_of_pages(uint64_t address, uint64_t size, uint64_t page_bytes)
{
	uint64_t end = address + ((size + page_bytes - 1) & -page_bytes);

	return (struct page_range){address, MAX(address, end)};
}

void mappings_clear(struct mappings *mappings)
{
	g_clear_pointer(&mappings->pieces, g_tree_unref);
}

static void range_unmap(struct mappings *mappings, struct profile *profile, struct page_range range)
{
	for (struct piece *piece; (piece = piece_find(mappings, range));) {
		struct mapped_area *mapping = piece->mapping;
		struct page_range old = piece->range;
		uint64_t bytes = MIN(old.end, range.end) - MAX(old.begin, range.begin);

		mapping->live_bytes -= bytes;
		if (mapping->cell != ID_NONE)
			ledger_release(
				&profile->ledgers[mapping->kind], mapping->cell,
				(struct weight){mapping->live_bytes ? 0 : WEIGHT_ONE, bytes});
		g_tree_steal(mappings->pieces, piece);
		piece_add(mappings, (struct page_range){old.begin, range.begin}, mapping);
		piece_add(mappings, (struct page_range){range.end, old.end}, mapping);
		piece_destroy(piece);
	}
}

static struct mapped_area mapping_of_mmap(const struct wire_op *op)
{
	struct mapped_area mapping = {.page_bytes = MAPPING_PAGE_BYTES};
	unsigned huge_shift = (op->detail >> MAP_HUGE_SHIFT) & MAP_HUGE_MASK;

	if (op->other == PROT_NONE)
		mapping.kind = MEMORY_RESERVED;
	else
		mapping.kind = op->detail & MAP_ANONYMOUS ? MEMORY_ANONYMOUS : MEMORY_FILES;
	if ((op->detail & MAP_HUGETLB) && (op->detail & MAP_ANONYMOUS))
		mapping.page_bytes = UINT64_C(1) << (huge_shift ?: DEFAULT_HUGE_PAGE_SHIFT);
	return mapping;
}

/* Gives up the old range of an mremap. Returns false if the trace does not show what was there. */
static bool remap_begin(struct mappings *mappings, struct profile *profile,
			const struct wire_op *op, struct mapped_area *mapping)
{
	const struct piece *old = piece_find(mappings, range_of_pages(op->other, 1, 1));

	if (old)
		*mapping = *old->mapping;
	range_unmap(mappings, profile, range_of_pages(op->other, op->detail, mapping->page_bytes));
	return old != NULL;
}

void mappings_take(struct mappings *mappings, struct profile *profile, const struct record *record,
		   uint32_t group)
{
	const struct wire_op *op = &record->op;
	struct mapped_area fresh = {.page_bytes = MAPPING_PAGE_BYTES};
	bool is_counted = group != GROUP_EXCLUDED;
	bool is_known = op->type == WIRE_OP_MMAP;

	if (!mappings->pieces)
		mappings->pieces = g_tree_new_full(piece_compare, NULL, piece_destroy, NULL);
	for (int kind = MEMORY_FIRST_MAPPED; kind < MEMORY_KIND_COUNT; kind++)
		ledger_advance(&profile->ledgers[kind], record->time_ns);
	if (op->type == WIRE_OP_MMAP) {
		fresh = mapping_of_mmap(op);
	} else if (op->type == WIRE_OP_MREMAP) {
		is_known = remap_begin(mappings, profile, op, &fresh);
		profile->unknown_remaps += is_counted && !is_known;
	}

	struct page_range range = range_of_pages(op->ptr, op->size, fresh.page_bytes);

	/* Whatever the flags say, nothing else is there once the call has succeeded. */
	range_unmap(mappings, profile, range);
	if (!is_known || range.begin == range.end)
		return;

	struct ledger *ledger = &profile->ledgers[fresh.kind];

	fresh.live_bytes = range.end - range.begin;
	fresh.cell = is_counted ? ledger_find_cell(ledger, record, group) : ID_NONE;
	if (is_counted)
		ledger_acquire(ledger, fresh.cell, weight_of(fresh.live_bytes, 0));

	struct mapped_area *mapping = g_rc_box_dup(sizeof(fresh), &fresh);

	piece_add(mappings, range, mapping);
	g_rc_box_release(mapping);
}
