/*
 * The library's constructors. In the provider LTTng's generated ones run between the two, which is
 * why this file is linked last.
 */
#include "base/notice.h"
#include "base/self.h"
#include "base/settings.h"
#include "loader/keeper_link.h"
#include "loader/modules.h"
#include "loader/next.h"
#include "process/fork.h"
#include "record/announce.h"
#include "record/census.h"
#include "record/outlet.h"
#include "record/unseen_allocators.h"
#include "watch/watch.h"

static struct tracer_entry entry;

static void on_exit_called(int status, void *unused)
{
	(void)unused;
	census_await();
	outlet_end((struct wire_process_end){.reason = WIRE_END_EXIT, .status = status & 0xff}, "");
}

static void tracer_setup_end(void)
{
	lock_take(&tables_lock);

	struct range code = modules_end_tracer_setup();

	if (code.end)
		walker_forget(code);
	lock_release(&tables_lock);
}

__attribute__((constructor(101))) static void library_begin(void)
{
	watch_pause();
	next_resolve();
	entry = tracer_enter();
	census_start();
}

__attribute__((constructor)) static void library_start(void)
{
	fork_register_handlers();
	/* libc registers the handler that runs destructors after this one, so ours runs later. */
	on_exit(on_exit_called, NULL);
	outlet_start();
	tracer_setup_end();
	if (settings.malformed)
		notice_add("bad-setting", false, "the value of ", settings.malformed,
			   " could not be read, and was ignored");
	if (outlet_is_wanted()) {
		modules_survey();
		keeper_link_start();
		unseen_allocators_survey();
		announce_event(NULL);
	}
	watch_resume();
	tracer_leave(&entry);
}
