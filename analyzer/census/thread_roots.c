#include "analyzer/census/thread_roots.h"

#include "analyzer/census/frame_walk.h"

#define WORD_BYTES sizeof(uint64_t)
#define MAX_LISTED_THREADS 65536
#define MIN_STACK_BYTES 16384
/* How far the alignment of thread-local data may put a descriptor below the top of its stack. */
#define MAX_TOP_GAP_BYTES 8192
/* How far the frame of `_start` may lie from `__libc_stack_end`. */
#define MAX_FIRST_FRAME_BYTES 256
#define TLS_VECTOR_ENTRY_BYTES (2 * WORD_BYTES)

struct thread_survey {
	struct memory_plan *plan;
	const struct process_modules *modules;
	struct process_memory *memory;
	const struct census_guide *guide;
	/** The size of glibc's `struct pthread`, or 0. */
	uint64_t descriptor_bytes;
};

struct stack_span {
	uint64_t start;
	uint64_t end;
};

static bool span_has(struct stack_span span, uint64_t address)
{
	return address >= span.start && address < span.end;
}

uint8_t thread_byte_read(const struct process_memory *memory, const struct seized_thread *thread,
			 int64_t offset)
{
	uint8_t byte = 0;

	process_memory_read(memory, thread->registers.thread_pointer + offset, &byte, 1);
	return byte;
}

static uint64_t descriptor_of(const struct thread_survey *survey,
			      const struct seized_thread *thread)
{
	return thread->registers.thread_pointer -
	       (TLS_IS_ABOVE_POINTER ? survey->descriptor_bytes : 0);
}

static bool span_is_mapped(const struct process_memory *memory, uint64_t start, uint64_t end)
{
	for (const struct memory_region *region; start < end; start = region->end)
		if (!(region = process_memory_find(memory, start)))
			return false;
	return true;
}

/*
 * The kernel merges neighbouring mappings, so only a descriptor tells where its stack begins. Its
 * `stackblock` and `stackblock_size` are the two words in a row that describe memory ending with
 * it. Returns the part below the descriptor, or an empty span, as for the first thread.
 */
static struct stack_span descriptor_stack(const struct thread_survey *survey, uint64_t descriptor)
{
	uint64_t end = descriptor + survey->descriptor_bytes;

	for (uint64_t at = descriptor; at + 2 * WORD_BYTES <= end; at += WORD_BYTES) {
		uint64_t start = process_memory_word(survey->memory, at);
		uint64_t bytes = process_memory_word(survey->memory, at + WORD_BYTES);

		/* The thread's id and the pointer after it can add up likewise. */
		if (start < descriptor && bytes >= MIN_STACK_BYTES &&
		    start + bytes - end < MAX_TOP_GAP_BYTES &&
		    span_is_mapped(survey->memory, start, end))
			return (struct stack_span){start, descriptor};
	}
	return (struct stack_span){0, 0};
}

static void descriptor_mark(const struct thread_survey *survey, uint64_t descriptor,
			    enum census_area_kind kind)
{
	memory_plan_mark_as(survey->plan, kind, descriptor, descriptor + survey->descriptor_bytes);
}

/* Each descriptor on the list has its stack ignored, until a live thread turns out to be on it. */
static void stack_list_mark(const struct thread_survey *survey, uint64_t head,
			    enum census_area_kind descriptor_kind)
{
	uint64_t link_offset = process_modules_libc_layout(survey->modules, LIBC_DESCRIPTOR_LIST);
	uint64_t link = process_memory_word(survey->memory, head);

	for (int count = 0; link && link != head && count < MAX_LISTED_THREADS; count++) {
		struct stack_span stack = descriptor_stack(survey, link - link_offset);

		if (!stack.end)
			return;
		memory_plan_mark_as(survey->plan, AREA_IGNORED, stack.start, stack.end);
		descriptor_mark(survey, stack.end, descriptor_kind);
		link = process_memory_word(survey->memory, link);
	}
}

static void ended_threads_mark(const struct thread_survey *survey)
{
	const struct process_modules *modules = survey->modules;
	uint64_t globals = process_memory_word(
		survey->memory, process_modules_libc_address(modules, LIBC_LOADER_GLOBALS));
	uint64_t used = process_modules_libc_layout(modules, LIBC_USED_STACKS);
	uint64_t user = process_modules_libc_layout(modules, LIBC_USER_STACKS);

	if (!globals || !used || !user)
		return;
	/* A thread that nobody has joined yet still holds its result. */
	stack_list_mark(survey, globals + used, AREA_THREAD_LOCAL);
	/* In `struct rtld_global`, `_dl_stack_cache` follows `_dl_stack_user`. */
	stack_list_mark(survey, globals + user + 2 * WORD_BYTES, AREA_IGNORED);
}

/* Returns where @module's thread-local data is for the thread of @pointer, or 0. */
static uint64_t tls_find(const struct thread_survey *survey, const struct process_module *module,
			 uint64_t pointer)
{
	struct process_memory *memory = survey->memory;
	uint64_t id_field = process_modules_libc_layout(survey->modules, LIBC_TLS_MODULE_ID);
	uint64_t offset_field = process_modules_libc_layout(survey->modules, LIBC_TLS_OFFSET);

	if (!id_field || !offset_field)
		return 0;

	int64_t offset = (int64_t)process_memory_word(memory, module->link_map + offset_field);

	if (offset > 0)
		return TLS_IS_ABOVE_POINTER ? pointer + offset : pointer - offset;

	uint64_t id = process_memory_word(memory, module->link_map + id_field);
	uint64_t vector = process_memory_word(memory, pointer + TLS_VECTOR_OFFSET);
	uint64_t length = process_memory_word(memory, vector - TLS_VECTOR_ENTRY_BYTES);
	uint64_t data = process_memory_word(memory, vector + id * TLS_VECTOR_ENTRY_BYTES);

	return id && id <= length && data != UINT64_MAX ? data : 0;
}

static void thread_locals_mark(const struct thread_survey *survey,
			       const struct seized_thread *thread)
{
	const struct process_modules *modules = survey->modules;

	descriptor_mark(survey, descriptor_of(survey, thread), AREA_THREAD_LOCAL);
	for (guint i = 0; i < modules->list->len; i++) {
		const struct process_module *module = process_module_at(modules, i);
		struct census_area area = {
			.kind = module == modules->tracer ? AREA_IGNORED : AREA_THREAD_LOCAL,
			.module = i + 1,
			.start = module->tls_bytes ? tls_find(survey, module,
							      thread->registers.thread_pointer)
						   : 0,
		};

		if (area.start)
			memory_plan_mark(survey->plan, area, area.start + module->tls_bytes);
	}
}

/* Returns how many frames, from the innermost, are those of `exit` and of the tracer's hooks. */
static guint exit_frames_count(const struct process_modules *modules, const struct frame_walk *walk)
{
	uint64_t exit = process_modules_libc_address(modules, LIBC_EXIT);
	uint64_t exit_bytes = exit ? modules->libc->file->libc_symbols[LIBC_EXIT].st_size : 0;
	guint count = 0;

	for (guint i = 0; i + 1 < walk->frames->len; i++) {
		const struct live_frame *frame = live_frame_at(walk, i);

		if (frame->module == modules->tracer || frame->pc - exit < exit_bytes)
			count = i + 1;
		else if (frame->module != modules->libc)
			break;
	}
	return count;
}

static struct census_area frame_area(const struct thread_survey *survey,
				     const struct frame_walk *walk, guint index)
{
	struct census_area area = {.kind = AREA_STACK};

	if (index < walk->frames->len) {
		const struct live_frame *frame = live_frame_at(walk, index);

		area.start = frame->start - (frame->is_interrupted ? RED_ZONE_BYTES : 0);
		area.module = process_module_number(survey->modules, frame->module);
		area.place = frame->module ? frame->pc - frame->module->bias : 0;
	}
	return area;
}

/* A fiber or a signal handler may run on an array in some frame, with live frames below it. */
static bool walk_covers_stack(const struct thread_survey *survey, const struct frame_walk *walk,
			      struct stack_span stack)
{
	const struct live_frame *last = live_frame_at(walk, walk->frames->len - 1);

	return walk->is_whole && span_has(stack, last->start) &&
	       (last->module == survey->modules->libc ||
		survey->guide->stack_end + MAX_FIRST_FRAME_BYTES - last->start <
			2 * (uint64_t)MAX_FIRST_FRAME_BYTES);
}

static void frames_mark(const struct thread_survey *survey, const struct frame_walk *walk,
			guint first, struct stack_span stack)
{
	uint64_t live_start = stack.end;

	for (guint i = first; i < walk->frames->len; i++)
		if (span_has(stack, live_frame_at(walk, i)->start))
			live_start = MIN(live_start, frame_area(survey, walk, i).start);
	if (walk_covers_stack(survey, walk, stack))
		memory_plan_mark_as(survey->plan, AREA_IGNORED, stack.start, live_start);
	for (guint i = walk->frames->len; i--;) {
		struct census_area area = frame_area(survey, walk, i);

		area.kind = i < first ? AREA_IGNORED : area.kind;
		memory_plan_mark(survey->plan, area, live_frame_at(walk, i)->end);
	}
	for (guint i = 0; i < walk->values->len; i++) {
		const struct frame_value *held =
			&g_array_index(walk->values, struct frame_value, i);

		if (held->slot)
			memory_plan_mark_as(survey->plan, AREA_IGNORED, held->slot,
					    held->slot + WORD_BYTES);
		if (held->frame >= first)
			memory_plan_add_value(survey->plan, frame_area(survey, walk, held->frame),
					      held->value);
	}
}

static void vectors_mark(const struct thread_survey *survey, const struct seized_thread *thread,
			 const struct frame_walk *walk)
{
	g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(uint64_t));

	/* No caller expects them to survive a call of libc, so there they are only left over. */
	if (thread->registers.is_in_system_call &&
	    live_frame_at(walk, 0)->module == survey->modules->libc)
		return;
	registers_read_vectors(thread->tid, values);
	for (guint i = 0; i < values->len; i++)
		memory_plan_add_value(survey->plan, frame_area(survey, walk, 0),
				      g_array_index(values, uint64_t, i));
}

static struct stack_span thread_stack(const struct thread_survey *survey,
				      const struct seized_thread *thread)
{
	struct stack_span stack = descriptor_stack(survey, descriptor_of(survey, thread));
	const struct memory_region *first =
		process_memory_find(survey->memory, survey->guide->stack_end);

	return stack.end || !first ? stack : (struct stack_span){first->start, first->end};
}

static bool thread_is_tracers(const struct thread_survey *survey,
			      const struct seized_thread *thread)
{
	return thread_byte_read(survey->memory, thread, survey->guide->guard_offset) &
	       survey->guide->tracer_bit;
}

static void thread_mark(const struct thread_survey *survey, const struct seized_thread *thread,
			bool is_exiting)
{
	g_auto(FrameWalk) walk;

	frame_walk_init(&walk, survey->modules, &thread->registers);
	frames_mark(survey, &walk, is_exiting ? exit_frames_count(survey->modules, &walk) : 0,
		    thread_stack(survey, thread));
	if (!is_exiting)
		vectors_mark(survey, thread, &walk);
	thread_locals_mark(survey, thread);
}

void thread_roots_mark(struct memory_plan *plan, const struct process_modules *modules,
		       const struct census_guide *guide, const GArray *threads,
		       uint64_t exiting_thread)
{
	const struct thread_survey survey = {
		plan, modules, modules->memory, guide,
		process_modules_libc_layout(modules, LIBC_DESCRIPTOR_BYTES)};

	ended_threads_mark(&survey);
	/* All stacks come first, for one thread's may lie in a frame of another. */
	for (guint i = 0; i < threads->len; i++) {
		const struct seized_thread *thread = stopped_thread_at(threads, i);
		struct stack_span stack = thread_stack(&survey, thread);

		if (!thread_is_tracers(&survey, thread))
			memory_plan_mark_as(plan, AREA_STACK, stack.start, stack.end);
	}
	for (guint i = 0; i < threads->len; i++) {
		const struct seized_thread *thread = stopped_thread_at(threads, i);

		if (!thread_is_tracers(&survey, thread))
			thread_mark(&survey, thread,
				    thread->registers.thread_pointer == exiting_thread);
	}
}
