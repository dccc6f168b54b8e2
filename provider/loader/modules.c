#include "loader/modules.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "base/lock.h"
#include "base/self.h"
#include "base/system.h"
#include "base/trace_clock.h"
#include "loader/mapped_path.h"
#include "loader/operators.h"

#define ARENA_BYTES (64 * 1024)

uint32_t modules_generation;
uint32_t modules_count;

static struct loaded_module *first, *last, *loaded;
static bool is_tracer_set_up;
static char *arena;
static size_t arena_left;

static struct loaded_module *module_allocate(size_t path_length)
{
	size_t bytes = (sizeof(struct loaded_module) + path_length + 1 + 15) & ~(size_t)15;

	if (bytes > arena_left) {
		char *fresh = pages_map(ARENA_BYTES);

		if (!fresh)
			return NULL;
		arena = fresh;
		arena_left = ARENA_BYTES;
	}
	arena_left -= bytes;
	return (struct loaded_module *)(arena + arena_left);
}

static const char *image_path(const struct elf_image *image)
{
	static char path[PATH_MAX];
	const char *name = image->link_map->l_name;

	if (range_has(image->range, getauxval(AT_SYSINFO_EHDR)))
		return "[vdso]";
	/* The loader's name is the one that users know, where it means the same elsewhere. */
	if (name[0] == '/' && !strstr(name, "/.") && strncmp(name, "/proc/", 6) != 0 &&
	    strncmp(name, "/dev/fd/", 8) != 0)
		return name;
	if (mapped_path_find(image->range.start, path, sizeof(path)))
		return path;
	name = image->is_executable ? (const char *)getauxval(AT_EXECFN) : name;
	return name ? name : "";
}

static bool has_prefix(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

enum frame_role image_role(const struct elf_image *image)
{
	const char *soname = elf_image_soname(image);

	if (elf_image_is_ustacks(image))
		return FRAME_PROVIDER;
	/* LTTng's other libraries are wrappers, whose callers and callees are the program's. */
	if (has_prefix(soname, "liblttng-ust.so") || has_prefix(soname, "liblttng-ust-common.so") ||
	    has_prefix(soname, "liblttng-ust-tracepoint.so"))
		return FRAME_TRACER;
	if (is_tracer_set_up || !has_prefix(soname, "libnuma.so"))
		return FRAME_PROGRAM;

	/* LTTng brings libnuma in, so its constructor is the program's only if something else needs
	 * it. */
	for (const struct link_map *map = _r_debug.r_map; map && map != image->link_map;
	     map = map->l_next) {
		struct elf_image other;

		if (map->l_ld && elf_image_at((uintptr_t)map->l_ld, &other) &&
		    elf_image_needs(&other, "libnuma.so"))
			return has_prefix(elf_image_soname(&other), "liblttng-ust") ? FRAME_TRACER
										    : FRAME_PROGRAM;
	}
	return FRAME_PROGRAM;
}

static struct range operator_range(const struct elf_image *image, enum operator_form form)
{
	const ElfW(Sym) *symbol = elf_image_symbol(image, operator_name(form));
	uintptr_t start = symbol ? image->bias + symbol->st_value : 0;

	return (struct range){start, symbol ? start + symbol->st_size : 0};
}

static struct range operators_span(const struct elf_image *image)
{
	struct range span = {0, 0};

	for (int form = 0; form < OPERATOR_COUNT && !image->is_executable; form++) {
		struct range range = operator_range(image, form);

		if (range.start && (!span.start || range.start < span.start))
			span.start = range.start;
		if (range.end > span.end)
			span.end = range.end;
	}
	return span;
}

static void module_identify(struct loaded_module *module)
{
	struct range id = elf_image_build_id(&module->image);
	struct stat status = {0};

	if (id.start && id.end - id.start <= sizeof(module->build_id)) {
		module->build_id_size = id.end - id.start;
		memcpy(module->build_id, (const void *)id.start, module->build_id_size);
	} else if (!SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, module->path, &status, 0)) {
		module->file_bytes = status.st_size;
		module->file_mtime_ns =
			status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
	}
}

static struct loaded_module *module_add(const struct elf_image *image)
{
	TRACER_SCOPE(entry);
	const char *path = image_path(image);
	size_t length = strnlen(path, PATH_MAX);
	struct loaded_module *module = module_allocate(length);

	if (!module)
		return NULL;
	memcpy(module->path, path, length);
	module->id = modules_count + 1;
	module->image = *image;
	module->role = image_role(image);
	module->is_loader = range_has(image->range, _r_debug.r_brk);
	module->operators = operators_span(image);
	module->since = trace_clock_now();
	module_identify(module);

	module->next_loaded = loaded;
	STORE_RELEASE(loaded, module);
	if (last)
		STORE_RELEASE(last->next, module);
	else
		STORE_RELEASE(first, module);
	last = module;
	STORE_RELEASE(modules_count, module->id);
	return module;
}

/* Needs no lock: a record that leaves the list is not freed, and still leads back into it. */
static struct loaded_module *module_find(uintptr_t address)
{
	struct loaded_module *module = LOAD_ACQUIRE(loaded);

	while (module && !range_has(module->image.range, address))
		module = LOAD_ACQUIRE(module->next_loaded);
	return module;
}

struct loaded_module *module_at(uintptr_t address)
{
	struct loaded_module *module = module_find(address);
	struct elf_image image;

	if (module || !elf_image_at(address, &image))
		return module;
	lock_take(&tables_lock);
	module = module_find(address) ?: module_add(&image);
	lock_release(&tables_lock);
	return module;
}

enum frame_role module_role_at(const struct loaded_module *module, uintptr_t address)
{
	if (module->role != FRAME_PROGRAM || !range_has(module->operators, address))
		return module->role;
	for (int form = 0; form < OPERATOR_COUNT; form++)
		if (range_has(operator_range(&module->image, form), address))
			return FRAME_OPERATOR;
	return FRAME_PROGRAM;
}

struct loaded_module *modules_first(void)
{
	return LOAD_ACQUIRE(first);
}

struct loaded_module *module_unload(const void *link_map)
{
	for (struct loaded_module **link = &loaded; *link; link = &(*link)->next_loaded) {
		struct loaded_module *module = *link;

		if (module->image.link_map != link_map)
			continue;
		STORE_RELEASE(*link, module->next_loaded);
		module->until = trace_clock_now();
		STORE_RELEASE(modules_generation, modules_generation + 1);
		return module;
	}
	return NULL;
}

struct range modules_end_tracer_setup(void)
{
	is_tracer_set_up = true;
	for (struct loaded_module *module = loaded; module; module = module->next_loaded) {
		if (module->role == FRAME_TRACER && image_role(&module->image) == FRAME_PROGRAM) {
			module->role = FRAME_PROGRAM;
			STORE_RELEASE(modules_generation, modules_generation + 1);
			return module->image.range;
		}
	}
	return (struct range){0, 0};
}

const void *modules_find_unloaded(void)
{
	/* Another thread's dlclose() unmaps a module before the loader forgets it. */
	for (const struct loaded_module *module = loaded; module; module = module->next_loaded)
		if (link_map_at(module->image.range.start) != module->image.link_map)
			return module->image.link_map;
	return NULL;
}

void modules_survey(void)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct elf_image image;

		if (map->l_ld && elf_image_at((uintptr_t)map->l_ld, &image) &&
		    image_role(&image) == FRAME_PROGRAM)
			module_at(image.range.start);
	}
}

void modules_restart(void)
{
	STORE_RELEASE(first, NULL);
	last = loaded = NULL;
	STORE_RELEASE(modules_count, 0);
	STORE_RELEASE(modules_generation, modules_generation + 1);
}
