#include "analyzer/heap/pointer_graph.h"

#include "analyzer/base/text_file.h"
#include "analyzer/heap/page_set.h"

#define MAX_BLOCKS INT32_MAX
#define MAX_POINTERS (UINT32_MAX - 1)
/* An array's cookie, or a length in front of a string. */
#define PREFIX_BYTES 8
/* A chunk of glibc's starts this far before its block, and so in the last word of the one before.
 */
#define CHUNK_HEADER_BYTES 16
#define MAX_GLIBC_SLACK_BYTES 40
#define WORDS_AT_ONCE 32

struct graph_builder {
	struct pointer_graph *graph;
	const struct census_file *census;
	const struct census_namer *namer;
	bool has_unseen_blocks;
	/** Of struct census_word: where base classes start, by address. */
	GArray *bases;
	/** How many blocks start at or before the word at hand. Each has its entry in `firsts`. */
	uint32_t passed;
	uint32_t pointer_count;
};

/* Also counts the pointers, and finds any damage. */
static bool bases_collect(struct graph_builder *builder, uint64_t *count)
{
	struct census_cursor cursor = builder->census->first;
	struct census_word word;

	while (census_cursor_next_area(&cursor))
		while (census_cursor_next_word(&cursor, &word)) {
			if (word.is_base_class)
				g_array_append_val(builder->bases, word);
			else
				++*count;
		}
	return !cursor.is_damaged;
}

static int base_compare(const void *key, const void *item)
{
	uint64_t a = *(const uint64_t *)key;
	uint64_t b = ((const struct census_word *)item)->address;

	return (a > b) - (a < b);
}

static bool is_base_class(const struct graph_builder *builder, uint64_t address, uint64_t offset)
{
	const GArray *bases = builder->bases;
	const struct census_word *base =
		bases->len ? bsearch(&address, bases->data, bases->len, sizeof(*base), base_compare)
			   : NULL;

	return base && base->value == offset;
}

/* The trace has the size that was asked of pvalloc(), and only the address hints at that call. */
static uint64_t block_extent(const struct graph_builder *builder, const struct listed_block *block)
{
	bool is_whole_pages = builder->census->header.flags & CENSUS_USES_WHOLE_PAGES &&
			      !(block->address % HEAP_PAGE_BYTES);

	return block->size + (is_whole_pages ? -(uint64_t)block->size % HEAP_PAGE_BYTES : 0);
}

/* Returns the pointer that @value is, or ID_NONE. @index is the last block at or before it. */
static uint32_t pointer_resolve(const struct graph_builder *builder, uint64_t value, uint32_t index,
				bool may_be_chunk)
{
	if (index == ID_NONE)
		return ID_NONE;

	const struct listed_block *block = listed_block_at(builder->graph->list, index);
	uint64_t offset = value - block->address;
	/* If the block is not pvalloc's after all, a free chunk may follow it in its page. */
	uint64_t size = may_be_chunk ? block->size : block_extent(builder, block);

	/* An array of no elements ends where its cookie does. */
	if (!offset || (offset == PREFIX_BYTES && size >= PREFIX_BYTES))
		return index << 1;
	if (offset >= size || (may_be_chunk && !(offset % CHUNK_HEADER_BYTES) &&
			       size - offset <= CHUNK_HEADER_BYTES / 2))
		return ID_NONE;
	return index << 1 | (is_base_class(builder, value, offset) ? 0 : POINTER_IS_INTERIOR);
}

/* The most that the allocator may have added to a block of @size, where the program uses that. */
static uint64_t slack_bytes(const struct graph_builder *builder, uint64_t size)
{
	uint64_t flags = builder->census->header.flags;

	if (!(flags & CENSUS_USES_SLACK))
		return 0;
	return MAX_GLIBC_SLACK_BYTES + (flags & CENSUS_HAS_OTHER_ALLOCATOR ? size / 4 : 0);
}

static void blocks_pass(struct graph_builder *builder, uint64_t address)
{
	const struct block_list *list = builder->graph->list;

	while (builder->passed < list->blocks->len &&
	       listed_block_at(list, builder->passed)->address <= address)
		builder->graph->firsts[builder->passed++] = builder->pointer_count;
}

/* Returns whether @word lies in a block. */
static bool block_word_take(struct graph_builder *builder, struct census_word word, uint32_t target)
{
	blocks_pass(builder, word.address);
	if (!builder->passed)
		return false;

	const struct listed_block *block =
		listed_block_at(builder->graph->list, builder->passed - 1);
	uint64_t offset = word.address - block->address;
	uint64_t size = block_extent(builder, block);
	bool is_in_slack = offset + sizeof(word.value) > size;

	if (word.address < block->address ||
	    offset + sizeof(word.value) > size + slack_bytes(builder, size))
		return false;

	uint32_t pointer = pointer_resolve(builder, word.value, target, is_in_slack);

	if (pointer != ID_NONE && pointer_block(pointer) != builder->passed - 1)
		builder->graph->pointers[builder->pointer_count++] = pointer;
	return !is_in_slack;
}

static void root_word_take(struct graph_builder *builder, const struct census_area *area,
			   struct census_word word, uint32_t target)
{
	const GArray *modules = builder->census->modules;
	bool is_glibcs = area->kind == AREA_LIBC_DATA &&
			 !(builder->census->header.flags & CENSUS_HAS_OTHER_ALLOCATOR);
	uint32_t pointer = pointer_resolve(builder, word.value, target, is_glibcs);

	if (pointer == ID_NONE)
		return;

	struct root_name name = builder->namer->name_root(
		area,
		area->module ? &g_array_index(modules, struct census_module, area->module - 1)
			     : NULL,
		word.address, builder->namer->data);
	struct root_pointer root = {pointer, name.keeper};

	g_array_append_val(builder->graph->roots[name.rank], root);
}

/* Takes the next few words of the area. Returns false if those were its last. */
static bool batch_take(struct graph_builder *builder, struct census_cursor *cursor)
{
	const struct census_area *area = &cursor->area;
	bool may_have_blocks = area->kind < AREA_THREAD_LOCAL;
	bool has_roots = area->kind != AREA_HEAP || builder->has_unseen_blocks;
	struct census_word words[WORDS_AT_ONCE];
	uint64_t values[WORDS_AT_ONCE] = {0};
	uint32_t targets[WORDS_AT_ONCE];
	size_t count = 0;

	while (count < WORDS_AT_ONCE && census_cursor_next_word(cursor, &words[count])) {
		values[count] = words[count].value;
		count += !words[count].is_base_class;
	}
	block_list_find(builder->graph->list, values, count, targets);
	for (size_t i = 0; i < count; i++)
		if (!(may_have_blocks && block_word_take(builder, words[i], targets[i])) &&
		    has_roots)
			root_word_take(builder, area, words[i], targets[i]);
	return count == WORDS_AT_ONCE;
}

static void words_take(struct graph_builder *builder)
{
	struct census_cursor cursor = builder->census->first;

	while (census_cursor_next_area(&cursor)) {
		builder->graph->has_copy_of_free |= cursor.area.kind == AREA_COPY_OF_FREE;
		while (batch_take(builder, &cursor))
			continue;
	}
	blocks_pass(builder, UINT64_MAX);
	builder->graph->firsts[builder->passed] = builder->pointer_count;
}

bool pointer_graph_init(struct pointer_graph *graph, const struct block_list *list,
			const struct census_file *census, bool has_unseen_blocks,
			const struct census_namer *namer, GError **error)
{
	g_autoptr(GArray) bases = g_array_new(FALSE, FALSE, sizeof(struct census_word));
	struct graph_builder builder = {graph, census, namer, has_unseen_blocks, bases, 0, 0};
	uint64_t count = 0;

	if (!bases_collect(&builder, &count))
		return text_refuse(error, "it is damaged");
	if (count > MAX_POINTERS || list->blocks->len > MAX_BLOCKS)
		return text_refuse(error, "it is past ustack's limit of %d blocks and %u pointers",
				   MAX_BLOCKS, MAX_POINTERS);
	graph->list = list;
	graph->firsts = g_new(uint32_t, (size_t)list->blocks->len + 1);
	graph->pointers = g_new(uint32_t, count);
	for (int rank = 0; rank < ROOT_RANK_COUNT; rank++)
		graph->roots[rank] = g_array_new(FALSE, FALSE, sizeof(struct root_pointer));
	words_take(&builder);
	return true;
}

void pointer_graph_deinit(struct pointer_graph *graph)
{
	g_free(graph->firsts);
	g_free(graph->pointers);
	for (int rank = 0; rank < ROOT_RANK_COUNT; rank++)
		g_clear_pointer(&graph->roots[rank], g_array_unref);
	*graph = (struct pointer_graph){0};
}
