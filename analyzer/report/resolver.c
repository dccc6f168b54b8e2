#include "analyzer/report/resolver.h"

#include <string.h>

#include "analyzer/report/function_name.h"
#include "analyzer/report/thin_wrapper.h"

/* What a location, or any location of a stack, has. */
enum {
	/** A bit for each enum frame_rank. That of RANK_RUNTIME is always set. */
	HAS_RANKS = (2 << RANK_OWN) - 1,
	HAS_WRAPPER = 1 << 4,
	HAS_FUNCTION = 1 << 5,
	HAS_MODULE = 1 << 6,
};

/* The frames at one address. Locations that resolve alike share one. */
struct place {
	/** The first frame, as the symbolizer gave it. It is the key in the table of places. */
	struct frame key;
	/** The first location that resolved to it. */
	uint32_t location;
	struct report_frame frames[];
};

static guint place_hash(const void *item)
{
	const struct frame *key = item;

	return key->address * 31 + g_direct_hash(key->module);
}

static gboolean place_equal(const void *left, const void *right)
{
	const struct frame *a = left;
	const struct frame *b = right;

	return a->address == b->address && a->module == b->module && a->function == b->function &&
	       a->file == b->file && a->line == b->line;
}

static guint line_hash(const void *item)
{
	const struct report_frame *frame = item;

	return frame->name ? g_direct_hash(frame->name) + frame->symbol.line * 31
			   : place_hash(&frame->symbol);
}

static gboolean line_equal(const void *left, const void *right)
{
	const struct report_frame *a = left;
	const struct report_frame *b = right;

	if (!a->name || !b->name)
		return place_equal(&a->symbol, &b->symbol);
	return a->name == b->name && a->symbol.file == b->symbol.file &&
	       a->symbol.line == b->symbol.line &&
	       (a->symbol.file || a->symbol.module == b->symbol.module);
}

struct resolver *resolver_create(const struct resolver_options *options,
				 const struct stack_table *stacks, struct symbolizer *symbolizer)
{
	struct resolver *resolver = g_new0(struct resolver, 1);

	resolver->stacks = stacks;
	resolver->symbolizer = symbolizer;
	resolver->is_plain = options->is_plain;
	own_code_init(&resolver->own_code, options->own, options->not_own,
		      options->is_plain ? NULL : dependencies_create(stacks, symbolizer));
	pattern_list_init(&resolver->not_wrappers, options->not_wrappers);
	pattern_list_init(&resolver->wrappers, options->wrappers);
	pattern_list_init(&resolver->functions, options->functions);
	pattern_list_init(&resolver->modules, options->modules);
	resolver->frames = g_ptr_array_new();
	resolver->leaves = g_ptr_array_new();
	resolver->places = g_hash_table_new_full(place_hash, place_equal, g_free, NULL);
	resolver->lines = g_hash_table_new(line_hash, line_equal);
	resolver->names = g_string_chunk_new(1 << 16);
	resolver->stack_flags = g_byte_array_new();
	return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
	own_code_deinit(&resolver->own_code);
	pattern_list_deinit(&resolver->not_wrappers);
	pattern_list_deinit(&resolver->wrappers);
	pattern_list_deinit(&resolver->functions);
	pattern_list_deinit(&resolver->modules);
	g_ptr_array_unref(resolver->frames);
	g_ptr_array_unref(resolver->leaves);
	g_hash_table_unref(resolver->lines);
	id_map_clear(&resolver->first_frames);
	g_hash_table_unref(resolver->places);
	g_string_chunk_free(resolver->names);
	g_byte_array_unref(resolver->stack_flags);
	g_free(resolver);
}

void resolver_refresh(struct resolver *resolver)
{
	g_ptr_array_set_size(resolver->leaves, 0);
	g_byte_array_set_size(resolver->stack_flags, 0);
}

bool frame_matches(const char *pattern, const void *subject)
{
	const struct report_frame *frame = subject;

	return frame->name && (!strcmp(pattern, frame->symbol.function) ||
			       function_name_matches(pattern, frame->name));
}

/* The rank with which a frame competes for the blame. */
static enum frame_rank frame_blame_rank(const struct report_frame *frame)
{
	return frame->is_thin_wrapper ? MIN(frame->rank, RANK_NAMELESS) : frame->rank;
}

static const char *name_shorten(struct resolver *resolver, const struct frame *symbol)
{
	if (symbol->is_kernel && !symbol->is_generated)
		return g_string_chunk_insert_const(resolver->names, symbol->function);

	g_autofree char *name = symbol->is_generated
					? function_name_shorten_generated(symbol->function)
					: function_name_shorten(symbol->function);

	return g_string_chunk_insert_const(resolver->names, name);
}

/* Returns an earlier frame of the same function, or NULL. Judging a name takes long. */
static const struct report_frame *sibling_find(struct resolver *resolver,
					       const struct report_frame *frame)
{
	const struct frame *symbol = &frame->symbol;
	uint32_t id =
		id_map_intern(&resolver->first_frames, (uintptr_t)symbol->function, frame->id);
	const struct report_frame *first = resolver->frames->pdata[id];

	return first != frame && first->symbol.module == symbol->module &&
			       first->symbol.signature == symbol->signature &&
			       first->symbol.is_generated == symbol->is_generated &&
			       first->symbol.is_kernel == symbol->is_kernel
		       ? first
		       : NULL;
}

/* Returns the flags that the frame gives its place. */
static uint8_t frame_init(struct resolver *resolver, struct report_frame *frame,
			  const struct frame *symbol)
{
	*frame = (struct report_frame){.symbol = *symbol, .id = resolver->frames->len};
	g_ptr_array_add(resolver->frames, frame);

	const struct report_frame *sibling = sibling_find(resolver, frame);

	if (symbol->function)
		frame->name = sibling ? sibling->name : name_shorten(resolver, symbol);

	const struct report_frame *twin = g_hash_table_lookup(resolver->lines, frame);

	frame->line_id = twin ? twin->line_id : g_hash_table_size(resolver->lines);
	if (!twin)
		g_hash_table_add(resolver->lines, frame);
	frame->rank = own_code_rank(&resolver->own_code, symbol, frame->name);
	frame->runtime_part =
		sibling ? sibling->runtime_part : runtime_part_of(symbol, frame->name);
	frame->is_wrapper = pattern_list_match(&resolver->wrappers, frame_matches, frame);
	frame->is_thin_wrapper =
		!pattern_list_match(&resolver->not_wrappers, frame_matches, frame) &&
		!resolver->is_plain && frame->rank != RANK_RUNTIME &&
		(sibling && sibling->rank != RANK_RUNTIME ? sibling->is_thin_wrapper
							  : thin_wrapper_is(symbol, frame->name));

	bool has_module = symbol->module &&
			  pattern_list_match(&resolver->modules, path_matches, symbol->module);

	return 1 << frame_blame_rank(frame) | (frame->is_wrapper ? HAS_WRAPPER : 0) |
	       (has_module ? HAS_MODULE : 0) |
	       (pattern_list_match(&resolver->functions, frame_matches, frame) ? HAS_FUNCTION : 0);
}

static struct place *place_resolve(struct resolver *resolver, uint32_t location)
{
	size_t count;
	const struct frame *symbols = symbolizer_resolve(
		resolver->symbolizer, stack_table_location(resolver->stacks, location), &count);
	struct place *place = g_hash_table_lookup(resolver->places, symbols);

	if (place) {
		resolver->has_twins |= place->location != location;
		return place;
	}
	place = g_malloc(sizeof(*place) + count * sizeof(place->frames[0]));
	place->key = symbols[0];
	place->location = location;
	for (size_t i = 0; i < count; i++) {
		uint8_t flags = frame_init(resolver, &place->frames[i], &symbols[i]);

		place->frames[0].flags |= flags | 1 << RANK_RUNTIME;
		place->frames[i].host = i + 1 < count ? &place->frames[i + 1] : NULL;
	}
	g_hash_table_add(resolver->places, place);
	return place;
}

const struct report_frame *resolver_add_leaf(struct resolver *resolver, uint32_t location)
{
	if (location >= resolver->leaves->len)
		g_ptr_array_set_size(resolver->leaves,
				     stack_table_location_count(resolver->stacks));
	return resolver->leaves->pdata[location] = place_resolve(resolver, location)->frames;
}

static uint8_t stack_flags_find(struct resolver *resolver, uint32_t stack)
{
	GByteArray *known = resolver->stack_flags;
	guint old_length = known->len;
	uint32_t pending[STACK_MAX_DEPTH];
	size_t count = 0;

	if (stack >= old_length) {
		g_byte_array_set_size(known, stack_table_count(resolver->stacks));
		memset(known->data + old_length, 0, known->len - old_length);
	}
	for (; stack_has_frames(stack) && !known->data[stack];
	     stack = stack_table_parent(resolver->stacks, stack))
		pending[count++] = stack;

	uint8_t flags = known->data[stack];

	while (count--) {
		flags |= resolver_leaf(resolver, pending[count])->flags;
		known->data[pending[count]] = flags;
	}
	return flags;
}

static inline uint8_t stack_flags(struct resolver *resolver, uint32_t stack)
{
	const GByteArray *known = resolver->stack_flags;

	return stack < known->len && known->data[stack] ? known->data[stack]
							: stack_flags_find(resolver, stack);
}

void resolver_resolve(struct resolver *resolver, uint32_t stack)
{
	stack_flags(resolver, stack);
}

bool resolver_selects(struct resolver *resolver, uint32_t stack)
{
	uint8_t wanted = (resolver->functions.count ? HAS_FUNCTION : 0) |
			 (resolver->modules.count ? HAS_MODULE : 0);

	return !wanted || (stack_flags(resolver, stack) & wanted) == wanted;
}

struct frame_cursor frame_cursor_at_event(struct resolver *resolver, uint32_t stack)
{
	const struct stack_table *table = resolver->stacks;
	struct frame_cursor cursor = frame_cursor_at(resolver, stack);
	const struct module *module =
		stack_has_frames(stack) ? resolver_location(resolver, stack)->module : NULL;
	struct location locations[STACK_MAX_DEPTH];
	uint32_t stacks[STACK_MAX_DEPTH + 1];
	size_t count = 0;

	if (!module || module->kind != MODULE_KERNEL)
		return cursor;
	for (stacks[0] = stack; stack_has_frames(stacks[count]); count++) {
		locations[count] = *resolver_location(resolver, stacks[count]);
		stacks[count + 1] = stack_table_parent(table, stacks[count]);
	}

	struct kernel_span span = symbolizer_kernel_span(resolver->symbolizer, locations, count);

	cursor.stack = stacks[MIN(span.first, count)];
	cursor.end_stack = stacks[MIN(span.first + span.count, count)];
	return cursor;
}

/* Moves @blame past the outermost wrapper that has a caller. Returns the best rank beyond it. */
static enum frame_rank wrappers_skip(struct blame *blame)
{
	struct frame_cursor cursor = blame->callers;
	enum frame_rank best = RANK_RUNTIME;

	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));) {
		best = MAX(best, frame_blame_rank(frame));
		if (frame->is_wrapper && (cursor.next || stack_has_frames(cursor.stack))) {
			blame->through = frame;
			blame->callers = cursor;
			best = RANK_RUNTIME;
		}
	}
	return best;
}

struct blame resolver_blame(struct resolver *resolver, uint32_t stack)
{
	uint8_t flags = stack_flags(resolver, stack);
	struct blame blame = {.callers = frame_cursor_at(resolver, stack)};
	enum frame_rank best =
		flags & HAS_WRAPPER ? wrappers_skip(&blame) : g_bit_storage(flags & HAS_RANKS) - 1;

	while ((blame.line = frame_cursor_next(&blame.callers)) &&
	       frame_blame_rank(blame.line) < best) {
		blame.through = blame.line;
		if (blame.line->rank >= best)
			blame.thin_wrapper = blame.line;
	}
	return blame;
}

const struct report_frame *blame_next_caller(struct blame *blame)
{
	const struct report_frame *frame;

	do
		frame = frame_cursor_next(&blame->callers);
	while (frame && frame->rank < blame->line->rank);
	return frame;
}

const struct report_frame *blame_next_other_function(struct blame *blame)
{
	const struct report_frame *frame;

	do
		frame = blame_next_caller(blame);
	while (frame && frame->name && frame->name == blame->line->name);
	return frame;
}
