#include "lttng/tracer_tls.h"

#include <dlfcn.h>
#include <string.h>

#include "compiler.h"
#include "lttng/workarounds.h"

#define MAX_MODULES 256

/* Other architectures use descriptors, which the loader itself resolves to a fixed distance. */
#ifdef __x86_64__
struct tls_index {
	size_t module;
	size_t offset;
};

void *__tls_get_addr(const struct tls_index *index);

/* By the loader's number for a module. 0 where it is not known. */
static intptr_t distances[MAX_MODULES];

static void *tls_find(const struct tls_index *index)
{
	intptr_t distance =
		index->module < MAX_MODULES ? LOAD_RELAXED(distances[index->module]) : 0;

	return distance ? (char *)__builtin_thread_pointer() + distance + index->offset
			: __tls_get_addr(index);
}

/* Returns true, which ends the search, where it fails. */
static bool binding_resists(const char *name, const uintptr_t *slot)
{
	struct elf_image image;

	return !strcmp(name, "__tls_get_addr") &&
	       !(elf_image_at((uintptr_t)slot, &image) &&
		 elf_image_patch(&image, slot, (uintptr_t)tls_find));
}

void tracer_tls_rebind(const struct elf_image *image)
{
	struct tls_index index = {0};

	if (!provider_precedes_libc())
		return;

	bool is_known = !dlinfo((void *)image->link_map, RTLD_DI_TLS_MODID, &index.module) &&
			index.module < MAX_MODULES;

	if (is_known && index.module)
		STORE_RELAXED(distances[index.module],
			      (char *)__tls_get_addr(&index) - (char *)__builtin_thread_pointer());
	workaround_check(is_known && !elf_image_has_binding(image, binding_resists), true,
			 "the loader may free blocks unseen in the middle of an event");
}
#else
void tracer_tls_rebind(const struct elf_image *image)
{
	(void)image;
}
#endif
