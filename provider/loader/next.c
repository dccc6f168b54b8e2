#include "loader/next.h"

#include <dlfcn.h>
#include <string.h>

#include "base/self.h"
#include "wire/shared_memory.h"

struct next next;

static bool is_provider_address(const void *address)
{
	struct elf_image provider;

	return elf_image_of_provider(&provider) && range_has(provider.range, (uintptr_t)address);
}

/* The first module after @map, other than this library, that defines @name. */
static void *definition_after(const struct link_map *map, const char *name)
{
	struct elf_image image;

	while ((map = map->l_next)) {
		const ElfW(Sym) *symbol = map->l_ld && !is_provider_address(map->l_ld) &&
							  elf_image_at((uintptr_t)map->l_ld, &image)
						  ? elf_image_symbol(&image, name)
						  : NULL;

		if (symbol)
			return (void *)(image.bias + symbol->st_value);
	}
	return NULL;
}

/*
 * dlsym() does not bind as a program's call would. It passes over libc_malloc_debug.so, whose
 * symbols have no default version, and in glibc 2.35 it gives libc's oldest version.
 */
static void *definition_behind(const char *name)
{
	void *address = dlsym(RTLD_NEXT, name);
	struct elf_image image;

	if (!elf_image_at((uintptr_t)address, &image) || !link_map_is_libc(image.link_map) ||
	    !elf_image_of_provider(&image))
		return address;
	return definition_after(image.link_map, name) ?: address;
}

void *next_find(const char *name)
{
	if (!next.is_attached)
		return definition_behind(name);

	void *address = dlsym(RTLD_DEFAULT, name);
	struct elf_image image;

	if (is_provider_address(address) || !elf_image_at((uintptr_t)address, &image))
		return NULL;
	/* A non-PIE executable that takes a function's address gives its own PLT entry for it. */
	if (image.is_executable && !elf_image_symbol(&image, name))
		return definition_after(image.link_map, name);
	return address;
}

/*
 * A program that starts without a C++ library may load some later, each with its own operators
 * and none in our scope. No one definition could stand behind ours, so ours is taken out of the
 * symbol table, and they bind as they would untraced. Their calls of malloc are still seen.
 */
static void cxx_functions_withdraw(void)
{
	const void *values[OPERATOR_COUNT + CXA_GUARD_FUNCTION_COUNT];
	struct elf_image provider, executable;
	size_t count = 0;

	/* Linked in, ours may be what the linker found, and the reason for no C++ library. */
	if (next.is_attached || !elf_image_of_provider(&provider) ||
	    (elf_image_of_executable(&executable) && elf_image_needs(&executable, "libustack.so")))
		return;
	for (int i = 0; i < (int)LENGTH_OF(values); i++) {
		int guard = i - OPERATOR_COUNT;
		bool has_next = guard < 0 ? next.operators[i] != NULL : next.guards[guard] != NULL;
		const char *name = guard < 0 ? operator_name(i) : guard_function_name(guard);
		const ElfW(Sym) *symbol = has_next ? NULL : elf_image_symbol(&provider, name);

		if (symbol)
			values[count++] = &symbol->st_value;
	}
	/* The loader passes over a symbol with no value. */
	if (count)
		elf_image_patch_words(&provider, values, count, 0);
}

/*
 * A dlsym() that fails allocates its message, and the allocator may be what has called us. So it
 * is asked only for names that a later module has.
 */
void *next_find_optional(const char *name)
{
	struct elf_image image;

	if (next.is_attached)
		return next_find(name);
	if (!elf_image_of_provider(&image))
		return NULL;
	for (const struct link_map *map = image.link_map->l_next; map; map = map->l_next)
		if (map->l_ld && elf_image_at((uintptr_t)map->l_ld, &image) &&
		    !elf_image_is_ustacks(&image) && elf_image_symbol(&image, name))
			return dlsym(RTLD_NEXT, name);
	return NULL;
}

static bool is_cxx_library_address(const void *address)
{
	struct elf_image image;

	return elf_image_at((uintptr_t)address, &image) &&
	       !strcmp(elf_image_soname(&image), "libstdc++.so.6");
}

/* Whether the program's calls of @name reach our hook, or will once they are rebound. */
static bool hook_is_first(const char *name)
{
	struct elf_image executable;

	if (!next.is_attached)
		return is_provider_address(dlsym(RTLD_DEFAULT, name));
	return !elf_image_of_executable(&executable) || !elf_image_symbol(&executable, name);
}

static void guards_resolve(void)
{
	for (int function = 0; function < CXA_GUARD_FUNCTION_COUNT; function++)
		next.guards[function] = next_find_optional(guard_function_name(function));
}

static void operators_resolve(void)
{
	bool is_overridden = false;
	bool are_plain = hook_is_first("malloc") && hook_is_first("free");

	for (int form = 0; form < OPERATOR_COUNT; form++) {
		next.operators[form] = (operator_function)next_find_optional(operator_name(form));
		is_overridden |= !hook_is_first(operator_name(form));
		are_plain = are_plain && is_cxx_library_address(next.operators[form]);
	}
	next.operators_are_plain = are_plain && !is_overridden;
	/*
	 * Where the program has operators of its own, a block from one of ours may go to its
	 * delete unseen. Only what reaches the allocator pairs up then.
	 */
	for (int form = 0; form < OPERATOR_COUNT; form++)
		next.records_new[form] =
			next.operators[form] &&
			(!is_overridden || next_is_allocators(next.operators[form]));
}

/* Behind the guest, the next malloc may be the provider's. */
static struct range allocator_find(void)
{
	struct elf_image image;

	if (!elf_image_at((uintptr_t)next.malloc, &image))
		return (struct range){0, 0};
	if (elf_image_is_ustacks(&image))
		for (const struct link_map *map = image.link_map->l_next; map; map = map->l_next)
			if (map->l_ld && elf_image_at((uintptr_t)map->l_ld, &image) &&
			    elf_image_symbol(&image, "malloc"))
				break;
	return link_map_is_libc(image.link_map) ? (struct range){0, 0} : image.range;
}

#define NEXT_RESOLVE(name) next.name = (__typeof__(next.name))next_find(#name);

void next_resolve_now(void)
{
	TRACER_SCOPE(entry);
	struct elf_image image;

	/* No other thread exists yet: pthread_create allocates, and so comes here first. */
	next.is_resolved = true;
	next.is_attached = elf_image_of_provider(&image) &&
			   !strcmp(elf_image_soname(&image), GUEST_FILE_NAME) &&
			   !provider_precedes_libc();
	NEXT_FUNCTIONS(NEXT_RESOLVE)
	NEXT_RESOLVE(prctl)
	next.free_sized = next_find_optional("free_sized");
	next.free_aligned_sized = next_find_optional("free_aligned_sized");
	next.pidfd_spawn = next_find_optional("pidfd_spawn");
	next.pidfd_spawnp = next_find_optional("pidfd_spawnp");
	if (elf_image_at(_r_debug.r_brk, &image))
		next.loader = image.range;
	next.allocator = allocator_find();
	operators_resolve();
	guards_resolve();
	cxx_functions_withdraw();
	next_on_resolved();
}

struct symbol_search {
	const char *name;
	uintptr_t address;
};

static int module_search(struct dl_phdr_info *info, size_t size, void *data)
{
	struct symbol_search *search = data;
	struct elf_image image;

	(void)size;
	if (!elf_image_at((uintptr_t)info->dlpi_phdr, &image) || elf_image_is_ustacks(&image))
		return 0;

	const ElfW(Sym) *symbol = elf_image_symbol(&image, search->name);

	search->address = symbol ? image.bias + symbol->st_value : 0;
	return symbol != NULL;
}

void *next_find_cxx(const char *name)
{
	struct symbol_search search = {name, 0};

	dl_iterate_phdr(module_search, &search);
	if (!search.address) {
		TRACER_SCOPE(entry);
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);

		search.address = library ? (uintptr_t)dlsym(library, search.name) : 0;
	}
	if (!search.address)
		abort();
	return (void *)search.address;
}

bool next_malloc_is_overridden(void)
{
	__typeof__(malloc) *first_malloc = (__typeof__(malloc) *)dlsym(RTLD_DEFAULT, "malloc");
	__typeof__(free) *first_free = (__typeof__(free) *)dlsym(RTLD_DEFAULT, "free");
	uint8_t guard = self.guard;

	if (next.is_attached || is_provider_address(first_malloc))
		return !hook_is_first("malloc");

	/* It may be a mere wrapper or a PLT entry. Only our hook would clear this mark. */
	self.guard |= GUARD_TRACER | GUARD_IN_NEW;
	SIGNAL_FENCE();

	void *block = first_malloc(1);
	bool is_overridden = self.guard & GUARD_IN_NEW;

	first_free(block);
	self.guard = guard;
	return is_overridden;
}
