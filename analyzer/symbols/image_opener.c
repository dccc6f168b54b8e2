#include "analyzer/symbols/image_opener.h"

#include "analyzer/base/out_of_memory.h"

struct image_opener {
	struct file_search *search;
	GStringChunk *strings;
	/** A set of struct module. */
	GHashTable *added;
	/** Of struct module, and at last the opener itself. */
	GAsyncQueue *queue;
	/** By struct module, struct module_image. The thread's own while it runs. */
	GHashTable *images;
	GThread *thread;
	bool is_stopped;
};

struct image_opener *image_opener_create(struct file_search *search, GStringChunk *strings)
{
	struct image_opener *opener = g_new0(struct image_opener, 1);

	opener->search = search;
	opener->strings = strings;
	opener->added = g_hash_table_new(NULL, NULL);
	opener->queue = g_async_queue_new();
	opener->images =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)module_image_destroy);
	return opener;
}

void image_opener_destroy(struct image_opener *opener)
{
	image_opener_stop(opener);
	g_hash_table_unref(opener->added);
	g_async_queue_unref(opener->queue);
	g_hash_table_unref(opener->images);
	g_free(opener);
}

static void *opener_run(void *data)
{
	struct image_opener *opener = data;

	out_of_memory_catch_in_thread();
	for (void *module; (module = g_async_queue_pop(opener->queue)) != opener;) {
		struct module_image *image =
			module_image_create(module, opener->search, opener->strings);

		/* Without DWARF, every name comes from the symbols. */
		if (!image->dwarf)
			symbol_table_index(image->symbols);
		g_hash_table_insert(opener->images, module, image);
	}
	return NULL;
}

void image_opener_add(struct image_opener *opener, const struct module *module)
{
	if (opener->is_stopped || !g_hash_table_add(opener->added, (void *)module))
		return;
	if (!opener->thread)
		opener->thread = g_thread_try_new("ustack-opener", opener_run, opener, NULL);
	if (opener->thread)
		g_async_queue_push(opener->queue, (void *)module);
}

void image_opener_stop(struct image_opener *opener)
{
	opener->is_stopped = true;
	if (!opener->thread)
		return;
	g_async_queue_push(opener->queue, opener);
	g_thread_join(g_steal_pointer(&opener->thread));
}

struct module_image *image_opener_take(struct image_opener *opener, const struct module *module)
{
	void *image;

	image_opener_stop(opener);
	if (g_hash_table_steal_extended(opener->images, module, NULL, &image))
		return image;
	return module_image_create(module, opener->search, opener->strings);
}
