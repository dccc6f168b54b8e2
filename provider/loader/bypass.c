#include "loader/bypass.h"

#include <string.h>

#include "base/lock.h"
#include "base/notice.h"
#include "base/self.h"
#include "base/system.h"
#include "loader/elf_image.h"

/* Leaves room for other notices. */
#define MAX_NAMED 8
/* Leaves room for the rest of the message. */
#define MAX_PATH_BYTES 96
#define TICK_NS (500 * NS_PER_MS)
/* Its owner may wait for the loader's lock, and a callback of dl_iterate_phdr() holds that. */
#define LOCK_WAIT_NS (100 * NS_PER_MS)

static const char *const allocator_names[] = {
	"malloc",       "free",     "calloc",         "realloc",
	"reallocarray", "memalign", "posix_memalign", "aligned_alloc",
	"valloc",       "pvalloc",  "free_sized",     "free_aligned_sized",
};

/* The last module that came with the program. NULL if the provider is not ahead of libc. */
static const struct link_map *last_initial;
/* The last namespace that did. Any but the first is an audit library's. */
static const struct r_debug_extended *last_initial_space;
static struct lock search_lock;
/* How many calls of dlclose are under way. */
static uint32_t unloads;
static uint32_t named;

static const struct r_debug_extended *space_after(const struct r_debug_extended *space)
{
	return LOAD_ACQUIRE(space->base.r_version) >= 2 ? LOAD_ACQUIRE(space->r_next) : NULL;
}

void bypass_note_start(void)
{
	struct elf_image provider;
	const struct link_map *last = NULL;

	if (!elf_image_of_provider(&provider))
		return;
	for (const struct link_map *map = provider.link_map; map; map = map->l_next)
		last = map;
	last_initial = provider_precedes_libc() ? last : NULL;
	for (const struct r_debug_extended *space = loader_debug(); space;
	     space = space_after(space))
		last_initial_space = space;
}

static void library_name(const struct link_map *map, const char *cause)
{
	const char *name = map->l_name;
	const char *slash = strrchr(name, '/');

	lock_take(&tables_lock);

	unsigned before = notices_count();

	if (named < MAX_NAMED)
		notice_add("allocator-not-traced", true, "the allocations and frees of ",
			   slash && strlen(name) > MAX_PATH_BYTES ? slash + 1 : name, cause);
	STORE_RELAXED(named, named + notices_count() - before);
	lock_release(&tables_lock);
}

static bool is_behind_provider(const struct link_map *target)
{
	struct elf_image provider;

	if (!elf_image_of_provider(&provider))
		return false;
	for (const struct link_map *map = provider.link_map; map; map = map->l_prev)
		if (map == target)
			return false;
	return true;
}

static bool binding_bypasses(const char *name, const uintptr_t *slot)
{
	bool is_allocators = false;
	struct elf_image target;

	for (size_t i = 0; i < LENGTH_OF(allocator_names) && !is_allocators; i++)
		is_allocators = *name == *allocator_names[i] && !strcmp(name, allocator_names[i]);
	if (!is_allocators)
		return false;

	uintptr_t address = LOAD_RELAXED(*slot);

	if (!elf_image_at(address, &target) || !is_behind_provider(target.link_map))
		return false;

	/* A lazy slot that was never called, or a variable that has been changed, holds another. */
	const ElfW(Sym) *symbol = elf_image_symbol(&target, name);

	return symbol && target.bias + symbol->st_value == address;
}

static void modules_search(void)
{
	for (const struct link_map *map = last_initial->l_next; map; map = map->l_next) {
		struct elf_image image;

		/* libc unloads iconv's modules without a call of dlclose. */
		if (map->l_ld && !strstr(map->l_name, "/gconv/") &&
		    elf_image_at((uintptr_t)map->l_ld, &image) &&
		    elf_image_has_binding(&image, binding_bypasses))
			library_name(map,
				     " were not seen: it is bound straight to the allocator, as "
				     "by RTLD_DEEPBIND; open it without that flag while "
				     "recording");
	}
}

static void spaces_search(void)
{
	for (const struct r_debug_extended *space = space_after(last_initial_space); space;
	     space = space_after(space)) {
		const struct link_map *first = space->base.r_map, *map = first;

		while (map && !link_map_is_libc(map))
			map = map->l_next;
		if (map)
			library_name(first,
				     " were not seen: dlmopen gave it a C library of its own; "
				     "open it with dlopen while recording");
	}
}

static bool search_is_needed(void)
{
	return last_initial && LOAD_RELAXED(named) < MAX_NAMED &&
	       (LOAD_RELAXED(last_initial->l_next) || space_after(last_initial_space));
}

/* For dl_iterate_phdr(), which is called only for its lock: nothing is unmapped under it. */
static int search_always(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)info, (void)size, (void)unused;
	modules_search();
	spaces_search();
	return 1;
}

/* A lazy slot is bound at any time after the load, so the search is repeated, ever more rarely. */
static int search_at_times(struct dl_phdr_info *info, size_t size, void *unused)
{
	static uint64_t known_loads, ticks;

	ticks = info->dlpi_adds == known_loads ? ticks + 1 : 1;
	known_loads = info->dlpi_adds;
	return ticks & (ticks - 1) ? 1 : search_always(info, size, unused);
}

void bypass_unload_begin(bool is_recording)
{
	self.unloads++;
	__atomic_fetch_add(&unloads, 1, __ATOMIC_SEQ_CST);
	if (!is_recording || !search_is_needed())
		return;

	TRACER_SCOPE(entry);
	bool is_locked = lock_take_within(&search_lock, LOCK_WAIT_NS);

	dl_iterate_phdr(search_always, NULL);
	if (is_locked)
		lock_release(&search_lock);
}

void bypass_unload_end(void)
{
	__atomic_fetch_sub(&unloads, 1, __ATOMIC_RELEASE);
	self.unloads--;
}

void bypass_tick(void)
{
	static int64_t last_ns;
	int64_t now_ns = coarse_now_ns();

	if (now_ns - last_ns < TICK_NS || !search_is_needed() || !lock_take_within(&search_lock, 0))
		return;
	last_ns = now_ns;
	dl_iterate_phdr(search_at_times, NULL);
	lock_release(&search_lock);
}

/*
 * The loader's lock may never come free here. Instead search_lock holds back a new dlclose, one
 * that is under way has made a search of its own, and tables_lock keeps link maps from being freed.
 */
void bypass_account(void)
{
	if (!search_is_needed() || !lock_take_within(&search_lock, LOCK_WAIT_NS))
		return;
	if (!__atomic_load_n(&unloads, __ATOMIC_SEQ_CST) &&
	    lock_take_within(&tables_lock, LOCK_WAIT_NS)) {
		search_always(NULL, 0, NULL);
		lock_release(&tables_lock);
	}
	lock_release(&search_lock);
}

void bypass_fork_begin(void)
{
	lock_take_within(&search_lock, LOCK_WAIT_NS);
}

void bypass_fork_end_in_parent(void)
{
	if (lock_is_held(&search_lock))
		lock_release(&search_lock);
}

void bypass_fork_end_in_child(void)
{
	bypass_fork_end_in_parent();
	search_lock = (struct lock){0};
	unloads = self.unloads;
}
