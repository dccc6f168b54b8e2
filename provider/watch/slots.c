#include "watch/slots.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/lock.h"
#include "base/pointer_set.h"
#include "base/self.h"
#include "base/system.h"
#include "loader/mapped_path.h"
#include "loader/modules.h"
#include "watch/perf_descriptor.h"

/* How long a thread may be between a hit and its handler before the hit counts as missed. */
#define STRAGGLER_WAITS 200
#define STRAGGLER_WAIT_NS NS_PER_MS

#define FOR_EACH_SLOT(name) \
	for (struct slot * (name) = slots; (name) < slots + plan.slot_count; (name)++)

struct slot slots[CALLS_MAX_SLOTS];

/* The link maps that have been asked about. */
static struct pointer_set searched;

static struct perf_event_attr slot_attributes(const struct slot *slot)
{
	return perf_breakpoint(slot->address, SLOT_TAG + (slot - slots), true);
}

void slots_open(void)
{
	FOR_EACH_SLOT (slot) {
		slot->handled = slot->reported = 0;
		if (slot->is_ceded)
			continue;
		slot->fd = perf_descriptor_open(slot_attributes(slot));
		if (slot->fd < 0)
			plan_complain(TOPIC_NO_BREAKPOINT, 0, -slot->fd);
	}
}

void slots_close(void)
{
	FOR_EACH_SLOT (slot)
		perf_descriptor_close(&slot->fd);
}

static void slot_move(struct slot *slot, uintptr_t address, const struct link_map *module)
{
	slot->module = module;
	STORE_RELEASE(slot->address, address);
	if (slot->fd >= 0)
		plan_complain(TOPIC_NO_BREAKPOINT, 0,
			      -perf_descriptor_change(slot->fd, slot_attributes(slot)));
}

static void slot_free(struct slot *slot)
{
	STORE_RELEASE(slot->watches, 0);
	slot_move(slot, 0, NULL);
}

static struct slot *slot_at(uintptr_t address)
{
	FOR_EACH_SLOT (slot)
		if (slot->address == address && !slot->is_ceded)
			return slot;
	return NULL;
}

static void loader_watch(void)
{
	struct slot *spare = slot_at(0);

	if (spare && !slot_at(_r_debug.r_brk))
		slot_move(spare, _r_debug.r_brk, NULL);
}

bool slots_leave_room(void)
{
	FOR_EACH_SLOT (slot)
		if (LOAD_ACQUIRE(slot->is_ceded))
			return true;
	return plan.has_return_slot;
}

/* Only its return tells one call that loops from several, so even a plain probe must see that. */
static void room_make(void)
{
	struct slot *spare = slot_at(0) ?: slot_at(_r_debug.r_brk);
	bool is_needed = false;

	FOR_EACH_SLOT (slot)
		is_needed |= slot->watches && slot->is_loop_head;
	if (!is_needed || !plan.can_spare_slot || !spare || spare->watches || slots_leave_room())
		return;
	slot_free(spare);
	perf_descriptor_close(&spare->fd);
	STORE_RELEASE(spare->is_ceded, true);
}

bool image_is_libc(const struct elf_image *image)
{
	return range_has(image->range, _r_debug.r_brk) ||
	       !strcmp(elf_image_soname(image), "libc.so.6");
}

static bool is_hooked(const char *name)
{
	struct elf_image image;

	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
		if (map->l_ld && elf_image_at((uintptr_t)map->l_ld, &image) &&
		    image_role(&image) == FRAME_PROVIDER && elf_image_symbol(&image, name))
			return true;
	return false;
}

static void entry_arm(const struct calls_entry *entry)
{
	const struct link_map *module = (const struct link_map *)entry->handle;
	uintptr_t address = module->l_addr + entry->address;
	struct slot *slot = slot_at(address) ?: slot_at(0) ?: slot_at(_r_debug.r_brk);
	struct elf_image image;

	if (!slot) {
		plan_complain(TOPIC_NO_SLOT, entry->watch, 1);
		return;
	}
	slot->is_in_libc = elf_image_at(address, &image) && image_is_libc(&image);
	slot->is_hooked = is_hooked(plan.watches[entry->watch].name);
	slot->is_loop_head = entry->is_loop_head;
	slot_move(slot, address, module);
	STORE_RELEASE(slot->watches, slot->watches | 1U << entry->watch);
}

static bool module_path_find(const struct link_map *map, char *path)
{
	size_t length = strnlen(map->l_name, PATH_MAX);

	if (map->l_name[0] == '/' && length < PATH_MAX) {
		memcpy(path, map->l_name, length + 1);
		return true;
	}
	lock_take(&tables_lock);

	bool is_found = mapped_path_find((uintptr_t)map->l_ld, path, PATH_MAX);

	lock_release(&tables_lock);
	return is_found;
}

/* Returns false for a module that is the tracer's, or has no file. */
static bool module_describe(const struct link_map *map, struct calls_module *module)
{
	struct elf_image image;
	struct stat status = {0};

	/* A module that is still being loaded has no image yet, and is the program's. */
	if (!map->l_ld ||
	    (elf_image_at((uintptr_t)map->l_ld, &image) && image_role(&image) != FRAME_PROGRAM))
		return false;
	if (!module_path_find(map, module->path) ||
	    SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, module->path, &status, 0))
		return false;
	module->handle = (uintptr_t)map;
	module->inode = status.st_ino;
	return true;
}

static void modules_search(const char *modules, size_t bytes)
{
	struct calls_entries found;

	if (!bytes || !plan_find_entries(modules, bytes, &found))
		return;
	for (uint64_t i = 0; i < found.count; i++)
		if (found.entries[i].watch < plan.watch_count)
			entry_arm(&found.entries[i]);
}

static bool module_is_listed(const struct link_map *module)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && map != module)
		map = map->l_next;
	return map;
}

void slots_update(void)
{
	char *modules = pages_map(CALLS_MODULES_BYTES);
	struct pointer_set listed = {0};
	size_t bytes = 0;

	if (!modules) {
		plan_complain(TOPIC_MISSED_LOADS, 0, 1);
		return;
	}
	FOR_EACH_SLOT (slot)
		if (slot->module && !module_is_listed(slot->module))
			slot_free(slot);
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct calls_module *module = (struct calls_module *)(modules + bytes);

		pointer_set_add(&listed, (uintptr_t)map);
		if (!pointer_set_remove(&searched, (uintptr_t)map) && module_describe(map, module))
			bytes += calls_module_bytes(module);
		if (bytes + sizeof(*module) + PATH_MAX > CALLS_MODULES_BYTES) {
			modules_search(modules, bytes);
			bytes = 0;
		}
	}
	modules_search(modules, bytes);
	pages_unmap(modules, CALLS_MODULES_BYTES);
	pointer_set_clear(&searched);
	searched = listed;
	room_make();
	loader_watch();
}

void slots_forget(const void *module)
{
	/* The loader also frees threads' storage, without its lock: that must change nothing. */
	FOR_EACH_SLOT (slot) {
		if (module && slot->module == module) {
			pointer_set_remove(&searched, (uintptr_t)module);
			slot_free(slot);
			loader_watch();
		}
	}
}

void slots_disarm(void)
{
	FOR_EACH_SLOT (slot)
		slot_free(slot);
}

void slots_account(void)
{
	int waits = 0;

	FOR_EACH_SLOT (slot) {
		uint64_t hits = perf_descriptor_count(slot->fd) - slot->reported;

		while (LOAD_RELAXED(slot->handled) < hits && waits++ < STRAGGLER_WAITS)
			self_sleep(STRAGGLER_WAIT_NS);

		int64_t missed = hits - LOAD_RELAXED(slot->handled);

		if (missed <= 0)
			continue;
		slot->reported += missed;
		if (!slot->watches)
			plan_complain(TOPIC_MISSED_LOADS, 0, missed);
		FOR_EACH_WATCH (watch, slot->watches)
			plan_complain(slot->is_loop_head ? TOPIC_MISSED_PASSES : TOPIC_MISSED_HITS,
				      watch, missed);
	}
}
