/* The provider's start, once LTTng's constructors have run. */
#include <lttng/ust-clock.h>

#include "base/phase.h"
#include "base/settings.h"
#include "base/system.h"
#include "base/trace_clock.h"
#include "lttng/activation.h"
#include "lttng/background.h"
#include "lttng/cpu_buffer_lock.h"
#include "lttng/descriptor_limit.h"
#include "lttng/descriptors.h"
#include "lttng/early.h"
#include "lttng/events.h"
#include "lttng/forking.h"
#include "lttng/originals.h"
#include "lttng/registration.h"
#include "lttng/tracer_threads.h"
#include "lttng/tracer_tls.h"
#include "lttng/workarounds.h"
#include "record/announce.h"

#define NS_PER_S (1000 * NS_PER_MS)

static lttng_ust_clock_read64_function plugin_read;

static int plugin_clock_read(clockid_t clock, struct timespec *now)
{
	uint64_t ticks = plugin_read();

	(void)clock;
	*now = (struct timespec){(time_t)(ticks / NS_PER_S), (long)(ticks % NS_PER_S)};
	return 0;
}

static void clock_plugin_adopt(void)
{
	if (setting_find("LTTNG_UST_CLOCK_PLUGIN"))
		lttng_ust_trace_clock_get_read64_cb(&plugin_read);
	if (plugin_read) {
		trace_clock_source = plugin_clock_read;
		settings.fast_clock = false;
	}
}

/*
 * In all versions, liblttng-ust's destructor takes tracing down, and so do those that it generates
 * in ours. Other libraries' destructors may run later and still free blocks, which would then look
 * like leaks. The process is ending by then, and the kernel cleans up after it.
 */
static void destructors_cancel(const struct elf_image *image)
{
	const ElfW(Dyn) *size = elf_image_dynamic(image, DT_FINI_ARRAYSZ);

	workaround_check(!size || elf_image_patch(image, &size->d_un.d_val, 0), true,
			 "frees in libraries' last destructors were not seen");
}

static void tracer_libraries_adapt(void)
{
	for (const struct link_map *map = loader_debug()->base.r_map; map; map = map->l_next) {
		struct elf_image image;

		if (!map->l_ld || !elf_image_at((uintptr_t)map->l_ld, &image))
			continue;

		enum frame_role role = image_role(&image);

		if (role == FRAME_TRACER)
			tracer_tls_rebind(&image);
		if (role != FRAME_PROGRAM)
			destructors_cancel(&image);
	}
}

static void on_session(void)
{
	if (process_is_ready() && outlet_is_wanted())
		background_wake();
}

#define IS_INTERPOSED(name) \
	(original.name && code_is_in(dlsym(RTLD_DEFAULT, #name), "libustack.so"))

/* Loaded later, or behind libc, the provider stands in front of nothing and sees no allocation. */
static void interposition_check(void)
{
	if (!provider_precedes_libc())
		return;
	descriptor_limit_check();
	workaround_check(IS_INTERPOSED(lttng_ust_tp_probe_unregister_queue_release), false,
			 "a session that is stopped and started again has a gap that goes untold");
	/* Only then is LTTng sure to have started a listener, and opened a socket. */
	if (!outlet_is_wanted())
		return;
	workaround_check(tracer_threads_have_started(), false,
			 "LTTng's threads are taken for the program's, and may outlive it");
	workaround_check(descriptor_next_protected(0) >= 0, false,
			 "LTTng's descriptors are among the program's, which must not close them");
}

void outlet_start(void)
{
	originals_resolve();
	tracer_libraries_adapt();
	interposition_check();
	forking_prepare_for_children();
	background_follow_main_thread();
	if (early_is_inherited()) {
		phase_set(PHASE_MUTED);
		return;
	}
	own_pid = (int32_t)SYSTEM_CALL(SYS_getpid);
	settings_load();
	cpu_buffer_locks_open();
	clock_plugin_adopt();
	events_note_process();
	workaround_check(
		events_are_registered(), true,
		"libraries' constructors were not traced: build the provider with -fno-lto");
	announce_reset((int32_t)SYSTEM_CALL(SYS_getppid), false, outlet_is_wanted());
	phase_guard_against_forks();
	background_on_first_session = activation_start;
	activation_end_early_phase();
	workaround_check(events_watch_sessions(on_session), false,
			 "a session that starts later may lack the modules and the stacks");
	registration_end();
	/* LTTng's constructors look up names that are not there. The second call frees the text. */
	if (dlerror())
		dlerror();
}
