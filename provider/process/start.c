/*
 * The provider's constructors. LTTng's generated ones run between the two, which is why this file
 * is linked last.
 */
#include <dlfcn.h>
#include <errno.h>

#include "calls/calls.h"
#include "emit/notice.h"
#include "process/fork.h"
#include "process/next.h"
#include "process/process.h"
#include "process/registration.h"
#include "process/tracer_tls.h"

static uint8_t saved_guard;
static int saved_errno;

/*
 * Other libraries' destructors may run after these modules' and still free blocks, so these must
 * not take tracing down. The process is ending, and the kernel cleans up after them.
 */
static void destructors_cancel(const struct elf_image *image)
{
	const ElfW(Dyn) *size = elf_image_dynamic(image, DT_FINI_ARRAYSZ);

	if (size && !elf_image_patch(image, &size->d_un.d_val, 0))
		notice_add("events-lost", true, "tracing ends with the destructors of ",
			   elf_image_soname(image),
			   ", so frees in later destructors were not seen");
}

static void modules_survey(void)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct elf_image image;

		if (!map->l_ld || !elf_image_at((uintptr_t)map->l_ld, &image))
			continue;

		enum frame_role role = image_role(&image);

		if (role == FRAME_TRACER)
			tracer_tls_rebind(&image);
		if (role != FRAME_PROGRAM)
			destructors_cancel(&image);
		/* Even one that never allocates: a reader may ask whether a function exists. */
		else if (events_are_enabled())
			module_at(image.range.start);
	}
}

__attribute__((constructor(101))) static void provider_begin(void)
{
	calls_pause();
	saved_errno = errno;
	next_resolve();
	saved_guard = self_enter();
}

__attribute__((constructor)) static void provider_start(void)
{
	modules_survey();
	if (events_are_enabled() && next_malloc_is_overridden())
		notice_add(
			"allocator-not-traced", true,
			"the program has a malloc of its own, or one is preloaded ahead of ustack",
			"", "; link the allocator as a shared library, and preload ustack first");
	fork_follow();
	process_start();
	registration_end();
	/* LTTng's constructors look up names that are not there. The second call frees the text. */
	if (dlerror())
		dlerror();
	calls_resume();
	self_leave(saved_guard);
	errno = saved_errno;
}
