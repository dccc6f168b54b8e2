#include "lttng/originals.h"

#include <string.h>

#include "base/self.h"

struct originals original;

#define ORIGINAL_RESOLVE(name) original.name = (__typeof__(original.name))dlsym(RTLD_NEXT, #name);

void originals_resolve(void)
{
	if (LIKELY(original.are_resolved))
		return;

	TRACER_SCOPE(entry);

	next_resolve();
	ORIGINAL_FUNCTIONS(ORIGINAL_RESOLVE)
	ORIGINAL_RESOLVE(sigset)
	original.minimum_stack_bytes = next_find_optional("__pthread_get_minstack");
	original.are_resolved = true;
}

bool code_is_in(const void *address, const char *prefix)
{
	struct elf_image image;

	return elf_image_at((uintptr_t)address, &image) &&
	       !strncmp(elf_image_soname(&image), prefix, strlen(prefix));
}
