#include "loader/allocator_libraries.h"

#include <string.h>

#include "loader/clearing.h"
#include "loader/next.h"

#define MALLOC_FAMILY(X) \
	X(malloc)        \
	X(free)          \
	X(calloc) X(realloc) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc)

static bool text_has_any(const char *text, const char *const *parts)
{
	while (*parts && !strstr(text, *parts))
		parts++;
	return *parts;
}

bool library_is_allocator(const char *path)
{
	static const char *const names[] = {"libjemalloc", "libtcmalloc", "libmimalloc",
					    "libtbbmalloc", NULL};

	return text_has_any(strrchr(path, '/') ?: path, names);
}

bool library_is_cxx_runtime(const char *path)
{
	static const char *const names[] = {"/libstdc++.so", "/libc++.so", "/libc++abi.so", NULL};

	return text_has_any(path, names);
}

bool name_is_operator_new(const char *name)
{
	if (strncmp(name, "_Zn", strlen("_Zn")) != 0)
		return false;
	/* The forms that take a place, or other arguments of the program's, are no allocators. */
	for (int form = 0; form < OPERATOR_COUNT; form++)
		if (!strcmp(name, operator_name(form)))
			return true;
	return false;
}

bool name_is_allocators_own(const char *name)
{
	static const char *const verbs[] = {"alloc",    "free",   "new",      "delete",  "dup",
					    "memalign", "expand", "realpath", "destroy", NULL};
	/* These only ask, or set something. */
	static const char *const queries[] = {"malloc_size", "usable_size", "good_size", "nallocx",
					      "sallocx",     "stats",       "mode",      "command",
					      "register",    NULL};
	bool has_prefix = !strncmp(name, "tc_", 3) || !strncmp(name, "mi_", 3) ||
			  !strncmp(name, "scalable_", 9) ||
			  (strnlen(name, 9) <= strlen("sdallocx") && strstr(name, "allocx"));

	return has_prefix && text_has_any(name, verbs) && !text_has_any(name, queries);
}

#define NAME_TEXT(name) #name,

bool name_is_malloc_family(const char *name)
{
	static const char *const names[] = {MALLOC_FAMILY(NAME_TEXT) "reallocarray", "free_sized",
					    "free_aligned_sized"};

	for (size_t i = 0; i < LENGTH_OF(names); i++)
		if (*name == *names[i] && !strcmp(name, names[i]))
			return true;
	return false;
}

bool symbol_is_redirected(const struct elf_image *image, const ElfW(Sym) * symbol)
{
	struct elf_image own;

	return elf_image_of_provider(&own) && range_has(own.range, image->bias + symbol->st_value);
}

bool symbol_redirect(const struct elf_image *image, const ElfW(Sym) * symbol, uintptr_t hook)
{
	/* The loader adds the bias, and the sum wraps round. */
	return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
	       elf_image_patch(image, &symbol->st_value, hook - image->bias);
}

static void libc_function_redirect(const char *name, uintptr_t function)
{
	struct elf_image libc, own;

	if (!elf_image_at(function, &libc) || !link_map_is_libc(libc.link_map) ||
	    !elf_image_of_provider(&own))
		return;

	const ElfW(Sym) *symbol = elf_image_symbol(&libc, name);

	if (symbol && libc.bias + symbol->st_value == function)
		symbol_redirect(&libc, symbol, own.bias + elf_image_symbol(&own, name)->st_value);
}

#define LIBC_REDIRECT(name) libc_function_redirect(#name, clearing_unwrap((uintptr_t)next.name));

void libc_redirect(void)
{
	static bool is_done;

	if (is_done || !provider_precedes_libc())
		return;
	is_done = true;
	MALLOC_FAMILY(LIBC_REDIRECT)
}
