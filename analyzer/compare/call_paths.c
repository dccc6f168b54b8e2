#include "analyzer/compare/call_paths.h"

#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/base/printable.h"

static void call_path_destroy(void *item)
{
	struct call_path *path = item;

	g_free(path->key);
	g_ptr_array_unref(path->sites);
	g_free(path);
}

struct call_paths *call_paths_create(void)
{
	struct call_paths *paths = g_new(struct call_paths, 1);

	paths->list = g_ptr_array_new_with_free_func(call_path_destroy);
	paths->by_key = g_hash_table_new(g_str_hash, g_str_equal);
	return paths;
}

void call_paths_destroy(struct call_paths *paths)
{
	g_hash_table_unref(paths->by_key);
	g_ptr_array_unref(paths->list);
	g_free(paths);
}

struct call_path *call_paths_intern(struct call_paths *paths, const char *key)
{
	struct call_path *path = g_hash_table_lookup(paths->by_key, key);

	if (path)
		return path;
	path = g_new0(struct call_path, 1);
	path->key = g_strdup(key);
	path->index = paths->list->len;
	path->sites = g_ptr_array_new();
	g_ptr_array_add(paths->list, path);
	g_hash_table_insert(paths->by_key, path->key, path);
	return path;
}

static bool frames_are_one_step(const struct report_frame *a, const struct report_frame *b)
{
	return a->name == b->name && (a->name || a->symbol.module == b->symbol.module);
}

GPtrArray *call_path_frames(struct resolver *resolver, uint32_t stack)
{
	struct blame blame = resolver_blame(resolver, stack);
	g_autoptr(GPtrArray) inner_first = g_ptr_array_new();
	GPtrArray *frames = g_ptr_array_new();

	for (const struct report_frame *frame = blame.line; frame;
	     frame = frame->rank == RANK_RUNTIME ? NULL : blame_next_caller(&blame))
		g_ptr_array_add(inner_first, (void *)frame);

	/* A function that comes again closes a loop, which is cut out however often it ran. */
	for (guint i = inner_first->len; i--;) {
		guint at = 0;

		while (at < frames->len &&
		       !frames_are_one_step(frames->pdata[at], inner_first->pdata[i]))
			at++;
		g_ptr_array_set_size(frames, at);
		g_ptr_array_add(frames, inner_first->pdata[i]);
	}
	return frames;
}

/* The C library's names depend on whether its debug data is installed, so it goes by its file. */
void call_path_append_step(GString *key, const struct report_frame *frame)
{
	if (!frame) {
		g_string_append(key, "[unknown]");
		return;
	}
	if (frame->name && frame->rank != RANK_RUNTIME) {
		printable_append(key, frame->name);
		return;
	}

	const char *base = path_base(frame->symbol.module ?: "unknown");
	const char *version = strstr(base, ".so.");
	g_autofree char *module =
		g_strndup(base, version ? version - base + strlen(".so") : strlen(base));

	g_string_append_c(key, '[');
	printable_append(key, g_strdelimit(module, " ", '_'));
	g_string_append_c(key, ']');
}

uint32_t call_paths_group(struct resolver *resolver, uint32_t stack, void *paths)
{
	g_autoptr(GPtrArray) frames = call_path_frames(resolver, stack);
	g_autoptr(GString) key = g_string_new(frames->len ? "" : "[unknown]");

	for (guint i = 0; i < frames->len; i++) {
		g_string_append(key, i ? CALL_PATH_SEPARATOR : "");
		call_path_append_step(key, frames->pdata[i]);
	}
	return call_paths_intern(paths, key->str)->index;
}

void call_paths_fill(struct call_paths *paths, const struct report *report)
{
	const struct site_table *heap = report_heap(report);
	const struct windows *windows = report->profile->windows;

	for (guint i = 0; i < heap->sites->len; i++) {
		struct site *site = site_at(heap, i);
		uint32_t index = windows ? site->group
					 : call_paths_group(report->resolver, site->stack, paths);
		struct call_path *path = paths->list->pdata[index];

		site_add_to(&path->figures, site);
		g_ptr_array_add(path->sites, site);
	}
	for (guint i = 0; windows && i < windows->groups->len; i++) {
		const struct window_group *group =
			&g_array_index(windows->groups, struct window_group, i);
		struct call_path *path = paths->list->pdata[i];

		path->window_allocations = group->allocations.max;
		path->window_bytes = group->max_bytes;
	}
}
