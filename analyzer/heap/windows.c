#include "analyzer/heap/windows.h"

#include "analyzer/trace/stack_table.h"

#define MAX_OTHER_EVENTS 64

/* One thread's window. It is used again for the thread's next one. */
struct open_window {
	struct window window;
	uint64_t depth;
	bool is_counted;
	/** Of uint32_t, by group: its place in the window's uses plus one, or 0. */
	GArray *places;
	/** While the thread is off the CPU: its place in the window's waits plus one, and since. */
	guint wait;
	int64_t wait_begin_ns;
	/** The thread name that was last noted as having worked here. */
	const char *noted_name;
};

static void window_deinit(struct window *window)
{
	g_array_unref(window->uses);
	g_array_unref(window->waits);
}

static void window_destroy(void *window)
{
	window_deinit(window);
	g_free(window);
}

static void open_window_destroy(void *item)
{
	struct open_window *open = item;

	if (!open)
		return;
	window_deinit(&open->window);
	g_array_unref(open->places);
	g_free(open);
}

struct windows *windows_create(const struct selector *selector)
{
	struct windows *windows = g_new0(struct windows, 1);

	/* A system call's first field is an argument, such as a descriptor. */
	windows->are_numbered = !g_str_has_prefix(selector->selection.begin_event, "syscall_");
	windows->groups = g_array_new(FALSE, TRUE, sizeof(struct window_group));
	windows->slowest = g_ptr_array_new_with_free_func(window_destroy);
	windows->thread_names = g_ptr_array_new();
	windows->other_events = g_array_new(FALSE, FALSE, sizeof(struct window_event));
	windows->selector = selector;
	windows->begin_event = g_intern_string(selector->selection.begin_event);
	windows->end_event = g_intern_string(selector->selection.end_event);
	windows->label = g_intern_string(selector->selection.label);
	windows->switch_event = g_intern_static_string("sched_switch");
	windows->by_thread = g_ptr_array_new_with_free_func(open_window_destroy);
	windows->open = g_ptr_array_new();
	return windows;
}

void windows_destroy(struct windows *windows)
{
	g_array_unref(windows->groups);
	g_ptr_array_unref(windows->slowest);
	g_ptr_array_unref(windows->thread_names);
	g_array_unref(windows->other_events);
	g_ptr_array_unref(windows->by_thread);
	g_ptr_array_unref(windows->open);
	g_free(windows);
}

static struct open_window *thread_window(const struct windows *windows,
					 const struct trace_thread *thread)
{
	struct open_window *open = NULL;

	if (thread->index < windows->by_thread->len)
		open = windows->by_thread->pdata[thread->index];
	return open && open->depth ? open : NULL;
}

static void thread_name_note(struct windows *windows, struct open_window *open, const char *name)
{
	if (open->noted_name == name)
		return;
	open->noted_name = name;
	thread_names_add(windows->thread_names, name);
}

static void window_open(struct windows *windows, const struct record *record)
{
	const struct selector *selector = windows->selector;
	const struct trace_thread *thread = record->thread;

	if (thread->index >= windows->by_thread->len)
		g_ptr_array_set_size(windows->by_thread, thread->index + 1);

	struct open_window *open = windows->by_thread->pdata[thread->index];

	if (!open) {
		windows->by_thread->pdata[thread->index] = open = g_new0(struct open_window, 1);
		open->places = g_array_new(FALSE, TRUE, sizeof(uint32_t));
		open->window.uses = g_array_new(FALSE, FALSE, sizeof(struct window_use));
		open->window.waits = g_array_new(FALSE, FALSE, sizeof(struct window_wait));
	}

	uint64_t index = windows->count + windows->skipped;

	if (!record->has_number || (index && record->number <= windows->last_number))
		windows->are_numbered = false;
	windows->last_number = record->number;
	open->window = (struct window){
		.thread = thread,
		.thread_name = thread->name,
		.id = {index, record->number},
		.begin_ns = record->time_ns,
		.stack = record->stack,
		.uses = g_array_set_size(open->window.uses, 0),
		.waits = g_array_set_size(open->window.waits, 0),
	};
	open->depth = 1;
	open->wait = 0;
	open->is_counted =
		index >= selector->selection.skip && selector_has_time(selector, record->time_ns);
	if (!open->is_counted) {
		windows->skipped++;
		return;
	}
	windows->count++;
	g_ptr_array_add(windows->open, open);
	thread_name_note(windows, open, thread->name);
}

static void use_settle(struct window_use *use)
{
	use->allocations = weight_round(use->allocations);
	use->frees = weight_round(use->frees);
	use->outside_frees = weight_round(use->outside_frees);
}

static void spread_add(struct window_spread *spread, uint64_t count, struct window_id id)
{
	if (!count)
		return;
	if (spread->windows < WINDOW_EXAMPLES)
		spread->examples[spread->windows] = id;
	spread->min = spread->windows ? MIN(spread->min, count) : count;
	spread->max = MAX(spread->max, count);
	spread->total += count;
	spread->windows++;
}

static void window_tally(struct windows *windows, struct open_window *open)
{
	struct window *window = &open->window;

	for (guint i = 0; i < window->uses->len; i++) {
		struct window_use *use = &g_array_index(window->uses, struct window_use, i);

		if (use->group >= windows->groups->len)
			g_array_set_size(windows->groups, use->group + 1);

		struct window_group *group =
			&g_array_index(windows->groups, struct window_group, use->group);

		use_settle(use);
		spread_add(&group->allocations, use->allocations, window->id);
		spread_add(&group->frees, use->frees, window->id);
		group->bytes += use->bytes;
		group->max_bytes = MAX(group->max_bytes, use->bytes);
		group->outside_frees += use->outside_frees;
		window->total.allocations += use->allocations;
		window->total.bytes += use->bytes;
		window->total.frees += use->frees;
		g_array_index(open->places, uint32_t, use->group) = 0;
	}
	g_ptr_array_remove(windows->open, open);
}

static void slowest_offer(struct windows *windows, const struct window *window)
{
	GPtrArray *slowest = windows->slowest;
	guint limit = windows->selector->selection.slowest;
	guint at = slowest->len;

	while (at && ((struct window *)slowest->pdata[at - 1])->duration_ns < window->duration_ns)
		at--;
	if (at >= limit)
		return;

	struct window *copy = g_memdup2(window, sizeof(*window));

	copy->uses = g_array_copy(window->uses);
	copy->waits = g_array_copy(window->waits);
	g_ptr_array_insert(slowest, at, copy);
	if (slowest->len > limit)
		g_ptr_array_set_size(slowest, limit);
}

static void window_close(struct windows *windows, struct open_window *open, int64_t time_ns)
{
	struct window *window = &open->window;

	open->depth = 0;
	if (!open->is_counted)
		return;
	window_tally(windows, open);
	window->duration_ns = (uint64_t)time_ns - (uint64_t)window->begin_ns;
	distribution_add(&windows->durations, window->duration_ns);
	distribution_add(&windows->allocations, window->total.allocations);
	distribution_add(&windows->bytes, window->total.bytes);
	distribution_add(&windows->frees, window->total.frees);
	slowest_offer(windows, window);
}

void windows_abandon(struct windows *windows, const struct trace_process *process)
{
	for (guint i = windows->open->len; i--;) {
		struct open_window *open = windows->open->pdata[i];

		if (process && open->window.thread->process != process)
			continue;
		open->depth = 0;
		windows->unclosed++;
		window_tally(windows, open);
	}
}

static void wait_end(struct open_window *open, int64_t time_ns)
{
	if (open->wait)
		g_array_index(open->window.waits, struct window_wait, open->wait - 1).time_ns +=
			(uint64_t)time_ns - (uint64_t)open->wait_begin_ns;
	open->wait = 0;
}

static void wait_begin(struct open_window *open, const struct record *record)
{
	GArray *waits = open->window.waits;
	struct window_wait fresh = {record->kernel_stack, 0, 0};
	guint at = 0;

	while (at < waits->len &&
	       g_array_index(waits, struct window_wait, at).kernel_stack != fresh.kernel_stack)
		at++;
	if (at == waits->len)
		g_array_append_val(waits, fresh);
	g_array_index(waits, struct window_wait, at).count++;
	open->wait = at + 1;
	open->wait_begin_ns = record->time_ns;
}

static void switch_take(struct windows *windows, const struct record *record,
			struct open_window *leaving)
{
	windows->has_switches = true;
	for (guint i = 0; i < windows->open->len; i++) {
		struct open_window *open = windows->open->pdata[i];

		if (open->window.thread->tid == record->next_tid)
			wait_end(open, record->time_ns);
	}
	if (leaving)
		wait_begin(leaving, record);
}

static void other_event_note(struct windows *windows, const struct record *record)
{
	GArray *events = windows->other_events;
	struct window_event fresh = {record->event_name, record->label};

	if (windows->count || events->len == MAX_OTHER_EVENTS)
		return;
	for (guint i = 0; i < events->len; i++) {
		const struct window_event *event = &g_array_index(events, struct window_event, i);

		if (event->name == fresh.name && event->label == fresh.label)
			return;
	}
	g_array_append_val(events, fresh);
}

static void bound_take(struct windows *windows, const struct record *record,
		       struct open_window *open)
{
	if (windows->begin_event == windows->end_event) {
		if (open)
			window_close(windows, open, record->time_ns);
		window_open(windows, record);
	} else if (record->event_name == windows->end_event) {
		if (!open)
			windows->stray_ends++;
		else if (!--open->depth)
			window_close(windows, open, record->time_ns);
	} else if (open) {
		open->depth++;
		windows->nested++;
	} else {
		window_open(windows, record);
	}
}

void windows_take_event(struct windows *windows, const struct record *record,
			const struct thread_verdict *verdict)
{
	struct open_window *open = thread_window(windows, record->thread);
	const char *name = record->event_name;
	bool is_bound = (name == windows->begin_event || name == windows->end_event) &&
			(!windows->label || record->label == windows->label);
	/* With helper threads, a thread filter picks whose allocations count, not whose windows. */
	bool may_open = windows->selector->also_threads.count ? verdict->is_process_selected
							      : verdict->is_selected;

	if (open)
		wait_end(open, record->time_ns);
	if (name == windows->switch_event)
		switch_take(windows, record, open);
	windows->has_selected_owner |= is_bound && verdict->is_selected;
	if (!is_bound)
		other_event_note(windows, record);
	else if (open || may_open)
		bound_take(windows, record, open);
}

struct open_window *windows_find(struct windows *windows, const struct trace_thread *thread,
				 const struct thread_verdict *verdict)
{
	struct open_window *open = thread_window(windows, thread);

	if (open && !open->is_counted)
		open = NULL;
	for (guint i = windows->open->len; !open && verdict->is_also_thread && i--;) {
		struct open_window *other = windows->open->pdata[i];

		if (other->window.thread->process == thread->process)
			open = other;
	}
	if (open)
		thread_name_note(windows, open, thread->name);
	return open;
}

static struct window_use *window_use(struct open_window *open, uint32_t group)
{
	GArray *uses = open->window.uses;

	if (group >= open->places->len)
		g_array_set_size(open->places, group + 1);

	uint32_t *place = &g_array_index(open->places, uint32_t, group);

	if (!*place) {
		struct window_use fresh = {.group = group};

		*place = g_array_append_val(uses, fresh)->len;
	}
	return &g_array_index(uses, struct window_use, *place - 1);
}

void window_add_allocation(struct open_window *open, uint32_t group, struct weight weight)
{
	struct window_use *use = window_use(open, group);

	use->allocations += weight.count;
	use->bytes += weight.bytes;
}

void window_add_free(struct open_window *open, uint32_t group, uint64_t count, bool is_outside)
{
	struct window_use *use = window_use(open, group);

	use->frees += count;
	if (is_outside)
		use->outside_frees += count;
}

struct window_use windows_typical(const struct windows *windows)
{
	return (struct window_use){
		.allocations = distribution_median(&windows->allocations),
		.bytes = distribution_median(&windows->bytes),
		.frees = distribution_median(&windows->frees),
	};
}
