/* A record's stacks as frames with names, for those who show events one by one. */
#pragma once

#include "analyzer/symbols/symbolizer.h"
#include "analyzer/trace/stack_table.h"

struct backtrace {
	/** Of const struct frame, innermost first, with inlined calls expanded. */
	GPtrArray *frames;
	enum wire_stop stop;
};

struct backtracer {
	struct symbolizer *symbolizer;
	const struct stack_table *stacks;
	/** The modules with a nameless frame: those that await their warning, and all of them. */
	GPtrArray *modules;
	GHashTable *seen;
	struct backtrace result;
};

/** Borrows @symbolizer and @stacks. */
void backtracer_init(struct backtracer *backtracer, struct symbolizer *symbolizer,
		     const struct stack_table *stacks);
void backtracer_deinit(struct backtracer *backtracer);

/** The result is valid until the next call. A kernel stack comes without the tracer's frames. */
const struct backtrace *backtracer_resolve(struct backtracer *backtracer, uint32_t stack);

/** Whether every location of @stack has its module, so that its frames will never change. */
bool backtracer_is_final(const struct backtracer *backtracer, uint32_t stack);

/** Prints one warning for each module that has left frames without names, and has had none. */
void backtracer_warn(struct backtracer *backtracer);

/** Appends a kernel @frame that has a name, as `function+0x5 [module]`. */
void kernel_frame_append(GString *out, const struct frame *frame);
