#include "analyzer/heap/selection.h"

#include <string.h>

/* The kernel cuts the names of threads and processes to this length. */
#define KERNEL_NAME_LENGTH 15
#define MAX_THREAD_NAMES 64

bool selection_is_blind(const struct selection *selection)
{
	return !selection->threads && !selection->processes && !selection->begin_event &&
	       !selection->tests && !selection->classify;
}

void pattern_list_init(struct pattern_list *list, const char *const *patterns)
{
	list->patterns = patterns;
	list->count = patterns ? g_strv_length((char **)patterns) : 0;
	list->has_matched = g_new0(bool, list->count);
}

void pattern_list_deinit(struct pattern_list *list)
{
	g_clear_pointer(&list->has_matched, g_free);
}

bool pattern_list_match(struct pattern_list *list,
			bool (*matches)(const char *pattern, const void *subject),
			const void *subject)
{
	bool any = false;

	for (guint i = 0; i < list->count; i++)
		if (matches(list->patterns[i], subject))
			any = list->has_matched[i] = true;
	return any;
}

static bool task_matches(const char *pattern, const char *name, int32_t id)
{
	gint64 number;

	if (g_ascii_string_to_signed(pattern, 10, 0, INT32_MAX, &number, NULL) && number == id)
		return true;
	if (strlen(name) == KERNEL_NAME_LENGTH && g_str_has_prefix(pattern, name))
		return true;

	g_autofree char *valid_pattern = g_utf8_make_valid(pattern, -1);
	g_autofree char *valid_name = g_utf8_make_valid(name, -1);

	return g_pattern_match_simple(valid_pattern, valid_name);
}

static bool thread_matches(const char *pattern, const void *subject)
{
	const struct trace_thread *thread = subject;

	return task_matches(pattern, thread->name, thread->tid);
}

bool process_matches(const char *pattern, const void *subject)
{
	const struct trace_process *process = subject;
	const char *slash = strrchr(process->path, '/');

	return task_matches(pattern, process->name, process->pid) ||
	       (slash && task_matches(pattern, slash + 1, process->pid));
}

void thread_names_add(GPtrArray *names, const char *name)
{
	if (*name && names->len < MAX_THREAD_NAMES && !g_ptr_array_find(names, name, NULL))
		g_ptr_array_add(names, (void *)name);
}

void selector_init(struct selector *selector, const struct selection *selection)
{
	*selector = (struct selector){
		.selection = *selection,
		.groups = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
		.thread_names = g_ptr_array_new(),
	};
	pattern_list_init(&selector->threads, selection->threads);
	pattern_list_init(&selector->processes, selection->processes);
	pattern_list_init(&selector->tests, selection->tests);
	pattern_list_init(&selector->also_threads, selection->also_threads);
}

void selector_deinit(struct selector *selector)
{
	pattern_list_deinit(&selector->threads);
	pattern_list_deinit(&selector->processes);
	pattern_list_deinit(&selector->tests);
	pattern_list_deinit(&selector->also_threads);
	g_array_unref(selector->groups);
	g_ptr_array_unref(selector->thread_names);
}

struct thread_verdict selector_judge(struct selector *selector, const struct trace_thread *thread)
{
	const struct trace_process *process = thread->process;
	struct thread_verdict verdict = {thread->name, process ? process->name : NULL, false, false,
					 false};

	verdict.is_process_selected =
		!selector->processes.count ||
		(process && pattern_list_match(&selector->processes, process_matches, process));
	if (!verdict.is_process_selected)
		return verdict;
	thread_names_add(selector->thread_names, thread->name);
	verdict.is_selected = !selector->threads.count ||
			      pattern_list_match(&selector->threads, thread_matches, thread);
	verdict.is_also_thread =
		pattern_list_match(&selector->also_threads, thread_matches, thread);
	selector->has_selected_helper |= verdict.is_selected && verdict.is_also_thread;
	return verdict;
}

uint32_t selector_group(struct selector *selector, uint32_t stack)
{
	const struct selection *selection = &selector->selection;

	if (stack >= selector->groups->len)
		g_array_set_size(selector->groups, stack + 1);

	uint32_t *known = &g_array_index(selector->groups, uint32_t, stack);

	if (!*known)
		*known = selection->classify(stack, selection->classify_data) + 1;
	return *known - 1;
}
