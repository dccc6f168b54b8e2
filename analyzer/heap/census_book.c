#include "analyzer/heap/census_book.h"

#include "analyzer/heap/reachability.h"
#include "analyzer/trace/census_schedule.h"

/* What a process had when it forked. */
struct bequest {
	struct block_list own;
	/** Of uint64_t: the addresses of the blocks that it had inherited and freed by then. */
	GArray *spent;
	bool has_unseen_blocks;
	uint32_t heirs;
};

struct census_book {
	struct census_shelf *shelf;
	const struct trace_process *process;
	guint moments_taken;
	/** Each has its stack in the place of a cell. */
	struct block_table uncounted;
	GArray *spent;
	bool has_unseen_blocks;
	/** From its census on. */
	bool has_copy_of_free;
	struct block_list list;
	struct block_fates verdict;
};

static void bequest_destroy(void *item)
{
	struct bequest *bequest = item;

	block_list_deinit(&bequest->own);
	g_array_unref(bequest->spent);
	g_free(bequest);
}

void census_shelf_init(struct census_shelf *shelf, const struct census_namer *namer,
		       const struct ledger *heap, struct leak_findings *findings)
{
	*shelf = (struct census_shelf){*namer, heap, findings,
				       g_hash_table_new_full(NULL, NULL, NULL, bequest_destroy)};
}

void census_shelf_deinit(struct census_shelf *shelf)
{
	g_clear_pointer(&shelf->bequests, g_hash_table_unref);
}

struct census_book *census_book_create(struct census_shelf *shelf,
				       const struct trace_process *process)
{
	struct census_book *book = g_new0(struct census_book, 1);

	book->shelf = shelf;
	book->process = process;
	book->spent = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	book->has_unseen_blocks = process->census->is_late;
	return book;
}

void census_book_destroy(struct census_book *book)
{
	block_table_clear(&book->uncounted);
	g_array_unref(book->spent);
	block_list_deinit(&book->list);
	g_free(book->verdict.fates);
	g_free(book->verdict.origins);
	g_free(book);
}

void census_book_add_uncounted(struct census_book *book, uint64_t address, uint64_t size,
			       uint32_t stack)
{
	struct block old;

	block_table_put(&book->uncounted, address, &(struct block){size, 0, stack}, &old);
}

void census_book_release(struct census_book *book, uint64_t address, bool was_counted)
{
	uint32_t index = ID_NONE;
	struct block block;

	if (book->verdict.fates)
		block_list_find(&book->list, &address, 1, &index);
	if (index != ID_NONE && listed_block_at(&book->list, index)->address == address)
		listed_block_at(&book->list, index)->is_counted = false;
	if (!was_counted && !block_table_take(&book->uncounted, address, &block))
		g_array_append_val(book->spent, address);
}

void census_book_lose_track(struct census_book *book)
{
	book->has_unseen_blocks = true;
}

struct block_listing {
	const struct census_shelf *shelf;
	struct block_list *list;
	bool is_counted;
};

static void block_list_add(uint64_t address, const struct block *block, void *data)
{
	const struct block_listing *listing = data;
	const struct census_shelf *shelf = listing->shelf;
	uint32_t stack =
		listing->is_counted ? ledger_cell(shelf->heap, block->cell)->stack : block->cell;
	struct listed_block listed = {
		.address = address,
		.size = block->size,
		.is_excused = shelf->namer.excuses(stack, shelf->namer.data),
		.is_counted = listing->is_counted,
		.cell = listing->is_counted ? block->cell : ID_NONE,
	};

	g_array_append_val(listing->list->blocks, listed);
}

static void own_blocks_list(const struct census_book *book, const struct block_table *counted,
			    struct block_list *list)
{
	block_list_init(list);
	block_table_each(counted, block_list_add, &(struct block_listing){book->shelf, list, true});
	block_table_each(&book->uncounted, block_list_add,
			 &(struct block_listing){book->shelf, list, false});
}

static void addresses_note(struct id_map *set, const GArray *addresses)
{
	for (guint i = 0; i < addresses->len; i++)
		id_map_intern(set, g_array_index(addresses, uint64_t, i), 0);
}

static void inherited_blocks_list(struct census_book *book, const struct census_moment *census)
{
	struct id_map spent = {0};

	if (census->fork_count)
		addresses_note(&spent, book->spent);
	for (uint32_t generation = census->fork_count; generation--;) {
		const struct census_moment *fork = census->forks[generation];
		struct bequest *bequest = g_hash_table_lookup(book->shelf->bequests, fork);

		book->has_unseen_blocks |= !bequest || bequest->has_unseen_blocks;
		if (!bequest)
			continue;
		for (guint i = 0; i < bequest->own.blocks->len; i++) {
			struct listed_block block = *listed_block_at(&bequest->own, i);

			block.is_counted = false;
			if (!id_map_find(&spent, block.address))
				g_array_append_val(book->list.blocks, block);
		}
		addresses_note(&spent, bequest->spent);
		if (!--bequest->heirs)
			g_hash_table_remove(book->shelf->bequests, fork);
	}
	id_map_clear(&spent);
}

static bool census_judge(struct census_book *book, const struct census_moment *moment,
			 GError **error)
{
	const struct census_shelf *shelf = book->shelf;
	struct census_file *file = census_file_open(moment->path, false, error);
	g_auto(PointerGraph) graph = {0};

	if (!file)
		return false;
	book->has_unseen_blocks |= (moment->flags & CENSUS_HAS_UNSEEN_BLOCKS) != 0;

	bool is_read = pointer_graph_init(&graph, &book->list, file, book->has_unseen_blocks,
					  &shelf->namer, error);

	census_file_close(file);
	if (!is_read) {
		g_prefix_error(error, "%s: ", moment->path);
		return false;
	}
	book->has_copy_of_free = graph.has_copy_of_free;
	book->verdict = reachability_find(
		&graph, shelf->namer.name_root(NULL, NULL, 0, shelf->namer.data).keeper,
		shelf->heap, shelf->findings);
	return true;
}

static void outcome_note(const struct census_book *book)
{
	GByteArray *outcomes = book->shelf->findings->outcomes;

	while (outcomes->len <= book->process->index)
		g_byte_array_append(outcomes, &(uint8_t){CENSUS_ABSENT}, 1);
	outcomes->data[book->process->index] = book->has_copy_of_free    ? CENSUS_COUNTED_IN_DOUBT
					       : book->has_unseen_blocks ? CENSUS_COUNTED_LENIENTLY
									 : CENSUS_COUNTED;
}

void census_book_take_moment(struct census_book *book, const struct block_table *counted)
{
	const struct census_moment *moment =
		book->process->census->moments->pdata[book->moments_taken++];
	g_autoptr(GError) error = NULL;

	if (!moment->path) {
		struct bequest *bequest = g_new(struct bequest, 1);

		own_blocks_list(book, counted, &bequest->own);
		bequest->spent = g_array_copy(book->spent);
		bequest->has_unseen_blocks = book->has_unseen_blocks;
		bequest->heirs = moment->heirs;
		g_hash_table_insert(book->shelf->bequests, (void *)moment, bequest);
		return;
	}
	own_blocks_list(book, counted, &book->list);
	inherited_blocks_list(book, moment);
	block_list_sort(&book->list);
	if (census_judge(book, moment, &error))
		outcome_note(book);
	else
		warning_list_add(&book->shelf->findings->faults, "damaged-census", "%s",
				 error->message);
}

void census_book_close(struct census_book *book)
{
	if (!book->verdict.fates || book->process->end == PROCESS_EXECED)
		return;
	for (guint i = 0; i < book->list.blocks->len; i++) {
		const struct listed_block *block = listed_block_at(&book->list, i);
		struct block_fate fate = book->verdict.fates[i];

		if (fate.class == CLASS_LEAKED && book->has_copy_of_free)
			fate = (struct block_fate){.class = CLASS_MAYBE_LEAKED};

		uint32_t origin = fate.class == CLASS_MAYBE_LEAKED ? 0 : book->verdict.origins[i];
		struct block_sum sum = {1, block->size};

		if (!block->is_counted)
			continue;
		if (fate.class == CLASS_LEAKED) {
			const struct listed_block *first = listed_block_at(&book->list, origin);

			origin = first->is_counted ? first->cell : block->cell;
		}

		struct block_group *group =
			block_group_find(book->shelf->findings, fate.class, block->cell, origin);

		block_sum_add(&group->all, sum);
		if (fate.is_in_part)
			block_sum_add(&group->part, sum);
	}
}
