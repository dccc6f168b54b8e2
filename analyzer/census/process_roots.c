#include "analyzer/census/process_roots.h"

#include <string.h>

/* Each heap of glibc's further arenas starts at a multiple of this, with a `heap_info`. */
#define ARENA_HEAP_BYTES (UINT64_C(64) << 20)
#define MAX_HEAP_INFO_BYTES 256

struct glibc_heap_info {
	uint64_t arena;
	uint64_t previous;
	uint64_t bytes;
	uint64_t writable_bytes;
};

/* The rings and LTTng's buffers are full of blocks' addresses. */
static bool region_is_tracers(const struct memory_region *region)
{
	static const char *const names[] = {"/memfd:ustack-", "/shm-ust-", "/ust-shm-",
					    "/lttng-ust-", "[perf_event]"};

	for (size_t i = 0; region->is_shared && i < G_N_ELEMENTS(names); i++)
		if (strstr(region->path, names[i]))
			return true;
	return false;
}

static void regions_mark(struct memory_plan *plan, const struct process_memory *memory)
{
	for (guint i = 0; i < memory->regions->len; i++) {
		const struct memory_region *region = memory_region_at(memory, i);

		memory_plan_mark_as(plan, strcmp(region->path, "[heap]") ? AREA_MAPPING : AREA_HEAP,
				    region->start, region->end);
	}
}

/* Without the last claims, an earlier one may be out of date. Returns whether all are there. */
static bool claims_mark(struct memory_plan *plan, const struct process_memory *memory,
			const struct census_guide *guide)
{
	uint64_t first_count = MIN(guide->claim_count, CENSUS_FIRST_CLAIMS);
	uint64_t more_count = guide->claim_count - first_count;
	size_t more_bytes = more_count * sizeof(struct census_claim);

	if (more_count > (guide->more_claims ? CENSUS_MORE_CLAIMS : 0))
		return false;

	g_autofree struct census_claim *more = g_malloc(more_bytes);

	if (process_memory_read(memory, guide->more_claims, more, more_bytes) < more_bytes)
		return false;
	for (uint64_t i = 0; i < guide->claim_count; i++) {
		const struct census_claim *claim =
			i < first_count ? &guide->first_claims[i] : &more[i - first_count];
		enum census_area_kind kind = claim->owner == CENSUS_OWNER_TRACER ? AREA_IGNORED
					     : claim->owner == CENSUS_OWNER_ALLOCATOR
						     ? AREA_HEAP
						     : AREA_MAPPING;

		memory_plan_mark_as(plan, kind, claim->start, claim->start + claim->bytes);
	}
	return true;
}

static void arena_heaps_mark(struct memory_plan *plan, const struct process_memory *memory,
			     const struct memory_region *region)
{
	for (uint64_t at = (region->start + ARENA_HEAP_BYTES - 1) & -ARENA_HEAP_BYTES;
	     at < region->end; at += ARENA_HEAP_BYTES) {
		struct glibc_heap_info info = {0};
		bool is_written;

		process_memory_find_written(memory, region, at, 1, &is_written);
		if (is_written)
			process_memory_read(memory, at, &info, sizeof(info));
		if (info.arena % ARENA_HEAP_BYTES >= sizeof(info) &&
		    info.arena % ARENA_HEAP_BYTES <= MAX_HEAP_INFO_BYTES &&
		    (info.previous || info.arena - at <= MAX_HEAP_INFO_BYTES) &&
		    !(info.previous % ARENA_HEAP_BYTES) && info.bytes &&
		    !(info.bytes % memory->page_bytes) && info.bytes <= info.writable_bytes &&
		    info.writable_bytes <= MIN(ARENA_HEAP_BYTES, region->end - at))
			memory_plan_mark_as(plan, AREA_HEAP, at, at + info.writable_bytes);
	}
}

static uint64_t modules_mark(struct memory_plan *plan, const struct process_modules *modules)
{
	uint64_t flags = modules->allocator ? CENSUS_HAS_OTHER_ALLOCATOR : 0;

	for (guint i = 0; i < modules->list->len; i++) {
		const struct process_module *module = process_module_at(modules, i);
		struct census_area area = {
			.kind = module == modules->tracer ? AREA_IGNORED
				: module == modules->libc ? AREA_LIBC_DATA
							  : AREA_DATA,
			.module = i + 1,
			.start = module->start,
			.place = module->start - module->bias,
		};

		memory_plan_mark(plan, area, module->end);
		if (area.kind != AREA_DATA || module == modules->allocator || !module->file)
			continue;
		flags |= module->file->allocates_unseen ? CENSUS_HAS_UNSEEN_BLOCKS : 0;
		flags |= module->file->asks_usable_size ? CENSUS_USES_SLACK : 0;
		flags |= module->file->calls_pvalloc ? CENSUS_USES_WHOLE_PAGES : 0;
	}
	return flags;
}

/* A server may know a connection by nothing but the pointer that it gave to epoll_ctl(). */
static void epoll_data_add(struct memory_plan *plan, pid_t tid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd", tid);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *link = g_build_filename(path, name, NULL);
		g_autofree char *target = g_file_read_link(link, NULL);
		g_autofree char *details = g_strdup_printf("/proc/%d/fdinfo/%s", tid, name);
		g_autofree char *text = NULL;

		if (g_strcmp0(target, "anon_inode:[eventpoll]") != 0 ||
		    !g_file_get_contents(details, &text, NULL, NULL))
			continue;
		for (char *at = text; (at = strstr(at, "data:"));)
			memory_plan_add_value(plan, (struct census_area){.kind = AREA_KERNEL},
					      g_ascii_strtoull(at + strlen("data:"), &at, 16));
	}
}

uint64_t process_roots_mark(struct memory_plan *plan, const struct process_modules *modules,
			    const struct census_guide *guide)
{
	const struct process_memory *memory = modules->memory;

	regions_mark(plan, memory);

	bool has_claims = claims_mark(plan, memory, guide);

	for (guint i = 0; i < memory->regions->len; i++) {
		const struct memory_region *region = memory_region_at(memory, i);

		if (region_is_tracers(region))
			memory_plan_mark_as(plan, AREA_IGNORED, region->start, region->end);
		else if (region->is_writable && region->is_touched && !region->inode)
			arena_heaps_mark(plan, memory, region);
	}
	epoll_data_add(plan, memory->tid);
	return modules_mark(plan, modules) | (has_claims ? 0 : CENSUS_HAS_UNSEEN_BLOCKS);
}
