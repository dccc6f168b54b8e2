/*
 * Stacks as the reports see them: their frames, and which of those is the user's line. Stacks stay
 * a tree, and each location is judged once, so deep stacks cost no more than shallow ones.
 */
#pragma once

#include "analyzer/report/own_code.h"
#include "analyzer/report/runtime_part.h"
#include "analyzer/trace/stack_table.h"

/** Lists are NULL-terminated or NULL, and are borrowed. */
struct resolver_options {
	/** Paths of the user's sources or modules. */
	const char *const *own;
	/** Paths that are not the user's, whatever else says so. */
	const char *const *not_own;
	/** Functions whose callers are blamed in their place. */
	const char *const *wrappers;
	/** Functions that are not to be taken for thin wrappers. */
	const char *const *not_wrappers;
	/** Whether to do without the search for thin wrappers and for dependencies in the tree. */
	bool is_plain;
	/** If given, a stack is selected only if it has one of these functions, or modules. */
	const char *const *functions;
	const char *const *modules;
};

/** Equal frames are one object, which lives as long as the resolver. */
struct report_frame {
	struct frame symbol;
	/** Dense, from 0. */
	uint32_t id;
	/** Dense too, and equal for one source line; without lines, for one function. */
	uint32_t line_id;
	/** From function_name_shorten(), interned. NULL if unknown. */
	const char *name;
	enum frame_rank rank;
	enum runtime_part runtime_part;
	/** The frame that it is inlined in, which follows it in memory, or NULL. */
	const struct report_frame *host;
	/** The user named it as a wrapper. */
	bool is_wrapper;
	/** It was found to be one, and yields the blame to any named caller outside the runtime. */
	bool is_thin_wrapper;
	/** For the resolver, in the innermost frame at an address: what any frame there has. */
	uint8_t flags;
};

struct resolver {
	const struct stack_table *stacks;
	struct symbolizer *symbolizer;
	bool is_plain;
	struct own_code own_code;
	struct pattern_list wrappers;
	struct pattern_list not_wrappers;
	struct pattern_list functions;
	struct pattern_list modules;
	/** Of const struct report_frame *, by id: those resolved so far. */
	GPtrArray *frames;
	/** Whether two locations have resolved to the same frames. */
	bool has_twins;

	/** Of const struct report_frame *, by location: its innermost frame, or NULL. */
	GPtrArray *leaves;
	GHashTable *places;
	GHashTable *lines;
	/** From the address of a function's interned name to its first frame. */
	struct id_map first_frames;
	GStringChunk *names;
	GByteArray *stack_flags;
};

struct resolver *resolver_create(const struct resolver_options *options,
				 const struct stack_table *stacks, struct symbolizer *symbolizer);
void resolver_destroy(struct resolver *resolver);

/** Forgets what it made of locations, some of which may have got their module since. */
void resolver_refresh(struct resolver *resolver);

/** For resolver_leaf() alone. */
const struct report_frame *resolver_add_leaf(struct resolver *resolver, uint32_t location);

/** The innermost frame of a stack that has frames. */
static inline const struct report_frame *resolver_leaf(struct resolver *resolver, uint32_t stack)
{
	uint32_t location = stack_table_leaf(resolver->stacks, stack);

	if (G_LIKELY(location < resolver->leaves->len && resolver->leaves->pdata[location]))
		return resolver->leaves->pdata[location];
	return resolver_add_leaf(resolver, location);
}

/** Resolves every frame of @stack, from the outermost in. */
void resolver_resolve(struct resolver *resolver, uint32_t stack);

static inline const struct location *resolver_location(const struct resolver *resolver,
						       uint32_t stack)
{
	return stack_table_location(resolver->stacks, stack_table_leaf(resolver->stacks, stack));
}

/** Whether @stack passes the function and module filters. */
bool resolver_selects(struct resolver *resolver, uint32_t stack);

/** Walks a stack outwards, inlined frames included. May be copied. */
struct frame_cursor {
	struct resolver *resolver;
	uint32_t stack;
	/** The walk ends before this outer part of the stack. STACK_NONE leaves none out. */
	uint32_t end_stack;
	/** What comes before the frames of `stack`, or NULL. */
	const struct report_frame *next;
};

static inline struct frame_cursor frame_cursor_at(struct resolver *resolver, uint32_t stack)
{
	return (struct frame_cursor){.resolver = resolver, .stack = stack};
}

/** For any event's stack. One from the kernel comes without the tracer's frames, or garbage. */
struct frame_cursor frame_cursor_at_event(struct resolver *resolver, uint32_t stack);

/** Returns NULL after the outermost frame. */
static inline const struct report_frame *frame_cursor_next(struct frame_cursor *cursor)
{
	const struct report_frame *frame = cursor->next;

	if (!frame) {
		if (!stack_has_frames(cursor->stack) || cursor->stack == cursor->end_stack)
			return NULL;
		frame = resolver_leaf(cursor->resolver, cursor->stack);
		cursor->stack = stack_table_parent(cursor->resolver->stacks, cursor->stack);
	}
	cursor->next = frame->host;
	return frame;
}

struct blame {
	/** The user's line, or the best there is. NULL for a stack with no frames. */
	const struct report_frame *line;
	/** The library function or wrapper that it called. NULL if it called the allocator. */
	const struct report_frame *through;
	/** The outermost thin wrapper that would have had the blame, or NULL. */
	const struct report_frame *thin_wrapper;
	struct frame_cursor callers;
};

struct blame resolver_blame(struct resolver *resolver, uint32_t stack);

/** Returns the next caller that ranks as high as the blamed line, or NULL. */
const struct report_frame *blame_next_caller(struct blame *blame);
/** Likewise, but passes over calls of the blamed function by itself. */
const struct report_frame *blame_next_other_function(struct blame *blame);

/** Whether @frame, a struct report_frame, is of the function that the user calls @pattern. */
bool frame_matches(const char *pattern, const void *frame);
