/* The unwind data that JIT compilers give to the C++ runtime for the code that they generate. */
#include "base/self.h"
#include "unwind/walker.h"

void __register_frame(void *frames);
void __deregister_frame(void *frames);

typedef void frames_function(void *frames);

struct definition_search {
	const char *name;
	frames_function *function;
};

static int module_search(struct dl_phdr_info *info, size_t size, void *data)
{
	struct definition_search *definition = data;
	struct elf_image image;

	(void)size;
	if (!elf_image_at((uintptr_t)info->dlpi_phdr, &image) || image.is_executable ||
	    image_role(&image) == FRAME_PROVIDER)
		return 0;

	const ElfW(Sym) *symbol = elf_image_symbol(&image, definition->name);

	if (symbol)
		definition->function = (frames_function *)(image.bias + symbol->st_value);
	return symbol != NULL;
}

/* The runtime may have come with a plugin, outside the scope in which dlsym() would look. */
static void runtime_call(const char *name, void *frames)
{
	struct definition_search definition = {name, NULL};

	dl_iterate_phdr(module_search, &definition);
	if (definition.function)
		definition.function(frames);
}

USTACK_EXPORT void __register_frame(void *frames)
{
	const struct tracer_entry entry = tracer_enter();

	walker_register_frames(frames);
	tracer_leave(&entry);
	runtime_call("__register_frame", frames);
}

USTACK_EXPORT void __deregister_frame(void *frames)
{
	const struct tracer_entry entry = tracer_enter();

	walker_deregister_frames(frames);
	tracer_leave(&entry);
	runtime_call("__deregister_frame", frames);
}
