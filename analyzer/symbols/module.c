#include "analyzer/symbols/module.h"

guint location_hash(const void *key)
{
	const struct location *location = key;

	return g_int64_hash(&location->address) * 31 + g_direct_hash(location->module) +
	       (guint)location->pid;
}

gboolean location_equal(const void *left, const void *right)
{
	const struct location *a = left, *b = right;

	return a->module == b->module && a->address == b->address &&
	       a->is_instruction == b->is_instruction && a->is_entry == b->is_entry &&
	       a->pid == b->pid;
}

const struct saved_place *module_saved_place(const struct location *location)
{
	GHashTable *places = location->module->saved_places;

	return places ? g_hash_table_lookup(places, location) : NULL;
}
