#include "analyzer/symbols/ifunc_choice.h"

#include <dlfcn.h>
#include <link.h>

enum ifunc_choice ifunc_choice_find(const char *path, const struct symbol *indirect,
				    uint64_t *address)
{
	/* The loader would search its own folders for a bare name. */
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	void *library = indirect->is_exported ? dlopen(absolute, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	enum ifunc_choice choice = IFUNC_UNKNOWN;
	struct link_map *own, *holder;
	Dl_info info;

	if (!library)
		return IFUNC_UNKNOWN;

	void *chosen = dlsym(library, indirect->name);

	if (chosen && dlinfo(library, RTLD_DI_LINKMAP, &own) == 0 &&
	    dladdr1(chosen, &info, (void **)&holder, RTLD_DL_LINKMAP)) {
		choice = holder == own ? IFUNC_IN_FILE : IFUNC_ELSEWHERE;
		*address = (uintptr_t)chosen - holder->l_addr;
	}
	dlclose(library);
	return choice;
}
