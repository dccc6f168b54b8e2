#include "record/bypass.h"

#include <string.h>

#include "base/lock.h"
#include "base/self.h"
#include "base/system.h"
#include "loader/allocator_libraries.h"
#include "record/replaced_operators.h"
#include "record/unseen_allocators.h"

#define TICK_NS (500 * NS_PER_MS)
/* Its owner may wait for the loader's lock, and a callback of dl_iterate_phdr() holds that. */
#define LOCK_WAIT_NS (100 * NS_PER_MS)

/* The last module that came with the program. NULL if the provider is not ahead of libc. */
static const struct link_map *last_initial;
/* The last namespace that did. Any but the first is an audit library's. */
static const struct r_debug_extended *last_initial_space;
static struct lock search_lock;
/* How many calls of dlclose are under way. */
static uint32_t unloads;
/* Rounds of the guest's since the last load. */
static uint64_t rounds;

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

/* What is wrong with the binding that has ended a search. */
static const char *cause;

static bool binding_bypasses(const char *name, const uintptr_t *slot)
{
	uintptr_t address = LOAD_RELAXED(*slot);
	struct elf_image target;

	cause = UNSEEN_OWN_CALL;
	if (own_call_is_unseen(name))
		return true;
	if (!(name_is_malloc_family(name) || name_is_operator_new(name)) ||
	    !elf_image_at(address, &target) || !is_behind_provider(target.link_map))
		return false;

	const ElfW(Sym) *symbol = elf_image_symbol(&target, name);

	/* A lazy slot that was never called, or a variable that has been changed, holds another. */
	if (!symbol ||
	    (target.bias + symbol->st_value != address && !symbol_is_redirected(&target, symbol)))
		return false;
	cause = " were not seen: it is bound straight to an allocator, as by RTLD_DEEPBIND; open "
		"it without that flag while recording";
	if (!name_is_operator_new(name) || elf_image_symbol(&target, "malloc"))
		return true;
	cause = UNSEEN_OPERATOR;
	return !library_is_cxx_runtime(target.link_map->l_name) &&
	       !operator_reaches_allocator(address);
}

static void modules_search(void)
{
	for (const struct link_map *map = last_initial->l_next; map; map = map->l_next) {
		struct elf_image image;

		/* libc unloads iconv's modules without a call of dlclose. */
		if (map->l_ld && !strstr(map->l_name, "/gconv/") &&
		    !library_is_allocator(map->l_name) &&
		    elf_image_at((uintptr_t)map->l_ld, &image) &&
		    elf_image_has_binding(&image, binding_bypasses))
			unseen_allocator_tell(map->l_name, cause);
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
			unseen_allocator_tell(
				first->l_name,
				" were not seen: dlmopen gave it a C library of its own; "
				"open it with dlopen while recording");
	}
}

static bool search_is_needed(void)
{
	return last_initial &&
	       (LOAD_RELAXED(last_initial->l_next) || space_after(last_initial_space));
}

static void search(void)
{
	modules_search();
	spaces_search();
}

/* For dl_iterate_phdr(), which is called only for its lock: nothing is unmapped under it. */
static int search_always(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)info, (void)size, (void)unused;
	search();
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

	/* A search without the loader's lock holds this one, however long it is preempted. */
	if (!is_locked) {
		lock_take(&tables_lock);
		lock_release(&tables_lock);
	}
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
void bypass_hold_modules(void (*work)(void))
{
	if (!lock_take_within(&search_lock, LOCK_WAIT_NS))
		return;
	if (!__atomic_load_n(&unloads, __ATOMIC_SEQ_CST) &&
	    lock_take_within(&tables_lock, LOCK_WAIT_NS)) {
		/* One may have begun since, and given up on search_lock. */
		if (!__atomic_load_n(&unloads, __ATOMIC_SEQ_CST))
			work();
		lock_release(&tables_lock);
	}
	lock_release(&search_lock);
}

void bypass_account(void)
{
	if (search_is_needed())
		bypass_hold_modules(search);
}

void bypass_note_load(void)
{
	STORE_RELAXED(rounds, 0);
}

void bypass_account_at_times(void)
{
	if (!search_is_needed() || self.critical)
		return;

	uint64_t round = __atomic_add_fetch(&rounds, 1, __ATOMIC_RELAXED);

	/* At the powers of eight. */
	if (!(round & (round - 1)) && __builtin_ctzll(round) % 3 == 0) {
		TRACER_SCOPE(entry);

		bypass_account();
	}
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
