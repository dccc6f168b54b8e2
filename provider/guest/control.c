/* Starts and stops recordings in a process that is running already. See wire/attach_request.h. */
#include "base/notice.h"
#include "base/phase.h"
#include "base/settings.h"
#include "base/system.h"
#include "guest/connection.h"
#include "guest/inheritance.h"
#include "guest/outlet.h"
#include "guest/rebind.h"
#include "guest/shared_ring.h"
#include "loader/next.h"
#include "record/announce.h"
#include "record/census.h"
#include "record/outlet.h"
#include "record/ring_writer.h"
#include "record/sampler.h"
#include "record/stack_ids.h"
#include "record/unseen_allocators.h"
#include "wire/attach_request.h"

#define LOCK_WAIT_NS NS_PER_MS

/* Under tables_lock. Modules may have come and gone unseen, and the new reader knows nothing. */
static void tables_restart(void)
{
	cycles_thread = NULL;
	threads_restart();
	modules_restart();
	walker_forget((struct range){0, UINTPTR_MAX});
	stack_ids_restart();
	sampler_restart();
	notices_clear();
}

static void namespaces_check(void)
{
	const struct r_debug_extended *debug = loader_debug();

	if (debug->base.r_version >= 2 && debug->r_next && debug->r_next->base.r_map)
		notice_add("allocator-not-traced", true, "the allocations and frees of ",
			   debug->r_next->base.r_map->l_name,
			   " were not seen: it is in another of the loader's namespaces");
}

static enum attach_answer recording_start(const struct attach_request *request)
{
	static char strings[sizeof(request->settings)];
	uint32_t slot_count = 0;

	outlet_stop();
	memcpy(strings, request->settings, sizeof(strings));
	settings_replace(strings);
	inheritance_set(request->follows_children ? strings : NULL);

	struct shared_header *header = request->rings_fd < 0
					       ? connection_open(&slot_count)
					       : connection_map(request->rings_fd, &slot_count);

	if (!header)
		return ATTACH_NO_RINGS;
	shared_rings_use(header, slot_count);
	census_start();
	if (next.is_attached && !rebind_to_hooks()) {
		rebind_to_originals();
		return ATTACH_CANNOT_REBIND;
	}
	tables_restart();
	outlet_start_late(request->follows_children);
	modules_survey();
	unseen_allocators_survey();
	namespaces_check();
	if (request->is_overdue)
		notice_add("unseen-beginning", true,
			   "it started its program during the recording, and ran unseen until "
			   "ustack had attached to it",
			   "", "");
	announce_event(NULL);
	return ATTACH_DONE;
}

static void recording_stop(void)
{
	outlet_stop();
	rebind_to_originals();
	if (!shared_rings_are_read())
		FOR_EACH_THREAD (thread)
			shared_ring_trim(&thread->writer);
}

static enum attach_answer request_serve(const struct attach_request *request)
{
	bool is_recorded = outlet_is_wanted() && shared_rings_are_read();

	if (is_recorded && settings.token != request->token)
		return request->command == ATTACH_STOP ? ATTACH_DONE : ATTACH_TAKEN;
	if (request->command == ATTACH_STOP)
		recording_stop();
	else if (!is_recorded)
		return recording_start(request);
	return ATTACH_DONE;
}

USTACK_EXPORT int ustack_guest_control(const struct attach_request *request)
{
	/* A start replaces the state that an interrupted hook is using. */
	if ((self.guard && request->command == ATTACH_START) || self.critical ||
	    !process_is_ready())
		return ATTACH_NOT_NOW;

	TRACER_SCOPE(entry);

	if (!lock_take_within(&tables_lock, LOCK_WAIT_NS))
		return ATTACH_NOT_NOW;

	enum attach_answer answer = request_serve(request);

	lock_release(&tables_lock);
	return answer;
}
