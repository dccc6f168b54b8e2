#include "analyzer/trace/object_list.h"

#include <string.h>

#include "analyzer/trace/trace_clock.h"

/** Events of one walk of the loader's list are no further apart than this. */
#define SAME_WALK_NS (100 * NS_PER_MS)
/** A session that starts late records for at most this long before its first dump. */
#define DUMP_DELAY_NS NS_PER_S

static void staged_clear(struct staged_object *staged)
{
	g_free(staged->path);
	g_free(staged->build_id);
	g_free(staged->debug_link);
	*staged = (struct staged_object){0};
}

void object_list_deinit(struct object_list *list)
{
	staged_clear(&list->staged);
	g_clear_pointer(&list->false_unloads, g_hash_table_unref);
	g_clear_pointer(&list->open_counts, g_hash_table_unref);
}

static int64_t *number_at(GHashTable **table, uint64_t address)
{
	if (!*table)
		*table = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);

	int64_t *number = g_hash_table_lookup(*table, &address);

	if (!number) {
		number = g_new0(int64_t, 1);
		g_hash_table_insert(*table, g_memdup2(&address, sizeof(address)), number);
	}
	return number;
}

static void staged_commit(struct staged_object *staged, struct address_space *space,
			  struct module_set *modules)
{
	if (!staged->path)
		return;

	struct module module = {
		.kind = staged->kind,
		.path = staged->path,
		.build_id = staged->build_id,
		.debug_link = staged->debug_link,
		.debug_link_crc = staged->debug_link_crc,
	};

	staged->mapping.module = module_set_intern(modules, &module);
	address_space_map(space, &staged->mapping, staged->since_ns);
	staged_clear(staged);
}

void object_list_settle(struct object_list *list, struct address_space *space,
			struct module_set *modules, int64_t time_ns)
{
	if (list->staged.path && time_ns - list->staged.mapping.seen_ns > SAME_WALK_NS)
		staged_commit(&list->staged, space, modules);
}

/* From when an object that is announced now can be taken to have been where it is. */
static int64_t object_since(const struct object_list *list, const struct object_event *event)
{
	/* Between two dumps, libraries may have come and gone without any event. */
	if (list->in_dump)
		return list->dump_start_ns - (list->dumps ? 0 : DUMP_DELAY_NS);
	if (event->type == OBJECT_DUMP_ENTRY)
		return event->time_ns - DUMP_DELAY_NS;
	/* A library's destructor runs after its dlclose event, and its dependencies have none. */
	if (event->is_dl && list->saw_dlclose)
		return event->time_ns;
	/* A constructor runs before the load event, but not before a dump that lacked it. */
	return list->dumps ? list->dump_start_ns : TIME_MIN_NS;
}

static struct mapping *mapping_starting_at(const struct address_space *space, uint64_t start)
{
	struct mapping *mapping = module_map_find(&space->map, start);

	if (!mapping || mapping->source == MAPPING_FROM_PROVIDER || mapping->start != start)
		return NULL;
	return mapping;
}

static void object_take(struct object_list *list, struct address_space *space,
			const struct object_event *event)
{
	uint64_t start = event->start;
	uint64_t size = event->size;
	const char *path = event->path;
	enum object_event_type type = event->type;
	struct mapping *known = mapping_starting_at(space, start);

	if (type == OBJECT_DL_OPEN)
		++*number_at(&list->open_counts, start);
	if (type == OBJECT_DUMP_ENTRY)
		list->listed++;
	/* A walk reports new objects first, then the unload of those whose place they have. */
	if (known && type == OBJECT_LIB_LOAD)
		*number_at(&list->false_unloads, start) = event->time_ns + SAME_WALK_NS;

	/* Without a size its file is out of reach. With the same path, ours is the older ID. */
	if (known && (!size || !strcmp(known->module->path, path))) {
		list->confirmed += known->seen_ns < list->dump_start_ns;
		known->seen_ns = event->time_ns;
		return;
	}
	if (!size || start + size < start)
		return;
	list->staged = (struct staged_object){
		.mapping = {.start = start,
			    .end = start + size,
			    .base = start,
			    .seen_ns = event->time_ns,
			    .source = event->is_dl ? MAPPING_FROM_DL_EVENT
						   : MAPPING_FROM_OBJECT_LIST},
		.kind = event->is_dl ? MODULE_FILE : MODULE_FILE_FROM_FIRST_LOAD,
		.path = g_strdup(path),
		.awaits_build_id = event->has_build_id,
		.awaits_debug_link = event->has_debug_link,
		.since_ns = object_since(list, event),
	};
}

static void detail_take(struct staged_object *staged, const struct object_event *event)
{
	if (!staged->path || staged->mapping.start != event->start)
		return;
	if (event->type == OBJECT_BUILD_ID && staged->awaits_build_id) {
		staged->build_id = g_strdup(event->build_id);
		staged->awaits_build_id = false;
	} else if (event->type == OBJECT_DEBUG_LINK && staged->awaits_debug_link) {
		staged->debug_link = g_strdup(event->debug_link);
		staged->debug_link_crc = event->debug_link_crc;
		staged->awaits_debug_link = false;
	}
}

static void unload_take(struct object_list *list, struct address_space *space,
			const struct object_event *event)
{
	uint64_t start = event->start;
	int64_t *false_until_ns = number_at(&list->false_unloads, start);
	bool is_false = *false_until_ns && event->time_ns <= *false_until_ns;
	const struct mapping *known = mapping_starting_at(space, start);

	g_hash_table_remove(list->false_unloads, &start);
	if (!module_map_find(&space->map, start))
		address_space_abandon(space, start, UINT64_MAX);
	/* With the executable deleted a dump unloads everything, so its end decides instead. */
	else if (known && !is_false && !list->in_dump)
		address_space_unmap(space, known);
}

static void dlclose_take(struct object_list *list, struct address_space *space,
			 const struct object_event *event)
{
	uint64_t start = event->start;
	int64_t *open_count = number_at(&list->open_counts, start);
	const struct mapping *known = mapping_starting_at(space, start);

	list->saw_dlclose = true;
	if (--*open_count > 0)
		return;
	g_hash_table_remove(list->open_counts, &start);
	if (known && known->source == MAPPING_FROM_DL_EVENT)
		address_space_unmap(space, known);
}

void object_list_take(struct object_list *list, struct address_space *space,
		      struct module_set *modules, const struct object_event *event)
{
	struct staged_object *staged = &list->staged;
	enum object_event_type type = event->type;

	if (type != OBJECT_BUILD_ID && type != OBJECT_DEBUG_LINK)
		staged_commit(staged, space, modules);
	switch (type) {
	case OBJECT_DUMP_START:
		list->in_dump = true;
		list->dump_start_ns = event->time_ns;
		list->listed = list->confirmed = 0;
		break;
	case OBJECT_DUMP_END:
		if (list->in_dump && list->listed) {
			address_space_unmap_stale(space, list->dump_start_ns);
			list->dumps++;
		}
		list->in_dump = false;
		break;
	case OBJECT_DUMP_ENTRY:
	case OBJECT_LIB_LOAD:
	case OBJECT_DL_OPEN:
		object_take(list, space, event);
		break;
	case OBJECT_LIB_UNLOAD:
		unload_take(list, space, event);
		break;
	case OBJECT_DL_CLOSE:
		dlclose_take(list, space, event);
		break;
	default:
		detail_take(staged, event);
	}
	if (!staged->awaits_build_id && !staged->awaits_debug_link)
		staged_commit(staged, space, modules);
}

bool object_list_was_replaced(const struct object_list *list)
{
	return list->dumps > 1 && list->listed && !list->confirmed;
}
