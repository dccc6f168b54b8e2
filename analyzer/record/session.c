#include "analyzer/record/session.h"

#include <lttng/lttng.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/record/deadline.h"
#include "analyzer/record/lttng_version.h"
#include "analyzer/record/record_error.h"

#define REQUEST_TIMEOUT_MS 10000
#define CHECK_TIMEOUT_MS 500
#define HUNG_TIMEOUT_MS 2000
#define DESTROY_TIMEOUT_MS 2500
/* A process that has missed a daemon's start looks again every five seconds. */
#define REGISTRATION_WAIT_MS 7000

typedef struct lttng_handle Handle;
typedef struct lttng_channel Channel;
typedef struct lttng_event Event;
typedef struct lttng_session_descriptor Descriptor;
typedef struct lttng_process_attr_tracker_handle Tracker;
typedef struct lttng_destruction_handle Destruction;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handle, lttng_destroy_handle)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, lttng_channel_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Event, lttng_event_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Descriptor, lttng_session_descriptor_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracker, lttng_process_attr_tracker_handle_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Destruction, lttng_destruction_handle_destroy)

static struct lttng_domain domain = {.type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_UID};

static bool session_daemon_answers(void)
{
	g_autofree struct lttng_session *sessions = NULL;

	return lttng_list_sessions(&sessions) >= 0;
}

/** Turns what a function of liblttng-ctl returned, negative on failure, into an error. */
static bool succeeded(int status, const char *action, GError **error)
{
	if (status >= 0)
		return true;
	/* The death of either daemon in the middle of a request gives this one code. */
	if (status == -LTTNG_ERR_FATAL && !session_daemon_answers())
		status = -LTTNG_ERR_NO_SESSIOND;
	switch (-status) {
	case LTTNG_ERR_NO_SESSIOND:
		return record_fail(error, RECORD_ERROR_NO_DAEMON,
				   "LTTng's session daemon has died");
	case LTTNG_ERR_FATAL:
	case LTTNG_ERR_NO_USTCONSUMERD:
	case LTTNG_ERR_UST_CONSUMER32_FAIL:
	case LTTNG_ERR_UST_CONSUMER64_FAIL:
		return record_fail(error, RECORD_ERROR_BROKEN_DAEMON,
				   "LTTng's consumer daemon has died");
	case LTTNG_ERR_RELAYD_CONNECT_FAIL:
		return record_fail(error, RECORD_ERROR_FAILED,
				   "no relay daemon answers: start lttng-relayd there");
	case LTTNG_ERR_SESS_NOT_FOUND:
		return record_fail(error, RECORD_ERROR_FAILED,
				   "another program destroyed the LTTng session");
	case LTTNG_ERR_TRACE_ALREADY_STOPPED:
		return record_fail(error, RECORD_ERROR_FAILED,
				   "another program stopped the LTTng session");
	default:
		return record_fail(error, RECORD_ERROR_FAILED, "LTTng cannot %s: %s", action,
				   lttng_strerror(status));
	}
}

/** The same for the functions that return an enum lttng_error_code. */
static bool code_succeeded(enum lttng_error_code code, const char *action, GError **error)
{
	return code == LTTNG_OK || succeeded(-abs((int)code), action, error);
}

static bool request(deadline_work work, const void *input, int timeout_ms, uint64_t *result,
		    GError **error)
{
	/* Cleaning up after a daemon that hangs takes several requests. */
	static bool last_timed_out;
	g_autoptr(GError) cause = NULL;

	if (last_timed_out)
		timeout_ms = MIN(timeout_ms, HUNG_TIMEOUT_MS);

	bool done = deadline_run(work, input, timeout_ms, result, &cause);

	last_timed_out = record_error_is(cause, RECORD_ERROR_TIMEOUT);
	if (!done)
		g_propagate_error(error, g_steal_pointer(&cause));
	return done;
}

static bool output_create(const struct session_plan *plan, GError **error)
{
	g_autoptr(Descriptor) descriptor =
		plan->folder ? lttng_session_descriptor_local_create(plan->name, plan->folder)
			     : lttng_session_descriptor_network_create(plan->name, plan->relay_url,
								       NULL);

	if (!descriptor)
		return record_fail(error, RECORD_ERROR_FAILED, "%s",
				   plan->folder ? "LTTng cannot write to a path that long"
						: "expected net://HOST[:CONTROL_PORT[:DATA_PORT]], "
						  "with a host that resolves");
	lttng_version_ask_for_ctf_1(descriptor);
	return code_succeeded(lttng_create_session_ext(descriptor), "create a session", error);
}

/* Without a timer, the description of an event is written only when a process or the session ends,
 * and the death of a daemon before that makes the whole trace unreadable. */
static bool metadata_timer_enable(struct lttng_handle *handle, unsigned period_ms, GError **error)
{
	g_autoptr(Channel) metadata = lttng_channel_create(&domain);

	g_strlcpy(metadata->name, "metadata", sizeof(metadata->name));
	metadata->attr.subbuf_size = 64 << 10;
	metadata->attr.num_subbuf = 2;
	metadata->attr.switch_timer_interval = period_ms * 1000;
	return succeeded(lttng_enable_channel(handle, metadata), "make its buffers", error);
}

static bool channels_enable(struct lttng_handle *handle, const struct session_plan *plan,
			    GError **error)
{
	g_autoptr(Channel) channel = lttng_channel_create(&domain);

	g_strlcpy(channel->name, SESSION_CHANNEL, sizeof(channel->name));
	channel->attr.overwrite = 0;
	channel->attr.subbuf_size = plan->buffers.subbuffer_bytes;
	channel->attr.num_subbuf = plan->buffers.subbuffer_count;
	channel->attr.switch_timer_interval = plan->flush_period_ms * 1000;
	lttng_channel_set_monitor_timer_interval(channel, 0);
	lttng_channel_set_blocking_timeout(channel,
					   plan->blocking ? SESSION_BLOCKING_MS * 1000 : 0);

	return succeeded(lttng_enable_channel(handle, channel), "make its buffers", error) &&
	       (!lttng_version_has_metadata_timer() ||
		metadata_timer_enable(handle, plan->metadata_period_ms, error));
}

static bool context_add(struct lttng_handle *handle, enum lttng_event_context_type type,
			GError **error)
{
	struct lttng_event_context context = {.ctx = type};

	return succeeded(lttng_add_context(handle, &context, NULL, SESSION_CHANNEL),
			 "add a context", error);
}

/** With @filter the events are the provider's; without, the user's own. */
static bool events_enable(struct lttng_handle *handle, const char *pattern, const char *filter,
			  GError **error)
{
	/* A pattern such as '*' must not bring in the other form, or other recordings. */
	char *provider_events[] = {"ustack:*", "ustack_packed:*"};
	int exclusions = filter ? 0 : G_N_ELEMENTS(provider_events);
	g_autoptr(Event) event = lttng_event_create();

	if (g_strlcpy(event->name, pattern, sizeof(event->name)) >= sizeof(event->name))
		return record_fail(error, RECORD_ERROR_FAILED,
				   "an event pattern has at most %zu bytes",
				   sizeof(event->name) - 1);
	event->type = LTTNG_EVENT_TRACEPOINT;
	event->loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL;
	event->loglevel = -1;

	int status = lttng_enable_event_with_exclusions(handle, event, SESSION_CHANNEL, filter,
							exclusions, provider_events);

	return status == -LTTNG_ERR_UST_EVENT_ENABLED || succeeded(status, "enable events", error);
}

static bool track_work(const void *input, G_GNUC_UNUSED uint64_t *result, GError **error)
{
	const struct session_plan *plan = input;
	g_autoptr(Tracker) tracker = NULL;

	if (!code_succeeded(lttng_session_get_tracker_handle(plan->name, domain.type,
							     LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID,
							     &tracker),
			    "select a process", error))
		return false;

	enum lttng_process_attr_tracker_handle_status status =
		lttng_process_attr_tracker_handle_set_tracking_policy(
			tracker, LTTNG_TRACKING_POLICY_INCLUDE_SET);

	for (size_t i = 0; i < plan->only_pid_count && !status; i++) {
		status = lttng_process_attr_virtual_process_id_tracker_handle_add_pid(
			tracker, plan->only_pids[i]);
		/* Processes in two containers may have one number. */
		if (status == LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_EXISTS)
			status = LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_OK;
	}
	return !status || record_fail(error, RECORD_ERROR_FAILED, "LTTng cannot select a process");
}

static bool create_work(const void *input, G_GNUC_UNUSED uint64_t *result, GError **error)
{
	const struct session_plan *plan = input;
	g_autoptr(Handle) handle = lttng_create_handle(plan->name, &domain);

	if (!output_create(plan, error) || !channels_enable(handle, plan, error) ||
	    !context_add(handle, LTTNG_EVENT_CONTEXT_VPID, error) ||
	    !context_add(handle, LTTNG_EVENT_CONTEXT_VTID, error) ||
	    !context_add(handle, LTTNG_EVENT_CONTEXT_PID_NS, error))
		return false;
	if ((plan->per_call || plan->events) && !context_add(handle, LTTNG_EVENT_CONTEXT_IP, error))
		return false;
	if (!events_enable(handle, plan->per_call ? "ustack:*" : "ustack_packed:*", plan->filter,
			   error))
		return false;
	for (char *const *pattern = plan->events; pattern && *pattern; pattern++)
		if (!events_enable(handle, *pattern, NULL, error))
			return false;
	return true;
}

bool session_create(const struct session_plan *plan, GError **error)
{
	if (request(create_work, plan, REQUEST_TIMEOUT_MS, NULL, error))
		return true;
	if (plan->relay_url)
		g_prefix_error(error, "cannot stream to %s: ", plan->relay_url);
	return false;
}

static bool retrack_work(const void *input, uint64_t *result, GError **error)
{
	const struct session_plan *plan = input;
	g_autoptr(Tracker) tracker = NULL;

	if (lttng_session_get_tracker_handle(plan->name, domain.type,
					     LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID,
					     &tracker) != LTTNG_OK ||
	    lttng_process_attr_tracker_handle_set_tracking_policy(
		    tracker, LTTNG_TRACKING_POLICY_EXCLUDE_ALL))
		return record_fail(error, RECORD_ERROR_FAILED, "LTTng cannot select a process");
	return track_work(input, result, error);
}

bool session_write_metadata(const struct session_plan *plan, GError **error)
{
	return lttng_version_has_metadata_timer() ||
	       request(retrack_work, plan, REQUEST_TIMEOUT_MS, NULL, error);
}

bool session_track(const struct session_plan *plan, GError **error)
{
	return request(track_work, plan, REQUEST_TIMEOUT_MS, NULL, error);
}

static bool events_offer_provider(const struct lttng_event *events, int count, pid_t pid)
{
	for (int i = 0; i < count; i++)
		if (events[i].pid == pid && g_str_has_prefix(events[i].name, "ustack:"))
			return true;
	return false;
}

static bool await_process_work(const void *input, G_GNUC_UNUSED uint64_t *result, GError **error)
{
	const struct session_plan *plan = input;
	g_autoptr(Handle) handle = lttng_create_handle(NULL, &domain);
	int64_t deadline = deadline_in(REGISTRATION_WAIT_MS);
	size_t found = 0;

	do {
		g_autofree struct lttng_event *events = NULL;
		int count = lttng_list_tracepoints(handle, &events);

		if (!succeeded(count, "list events", error))
			return false;
		while (found < plan->only_pid_count &&
		       events_offer_provider(events, count, plan->only_pids[found]))
			found++;
		if (found == plan->only_pid_count)
			return true;
		g_usleep(10000);
	} while (deadline_nap(deadline));
	return record_fail(error, RECORD_ERROR_FAILED,
			   "the process has the provider but does not reach LTTng's session "
			   "daemon: it may be stopped, or in a container that does not share the "
			   "daemon's folder and /dev/shm");
}

bool session_await_process(const struct session_plan *plan, GError **error)
{
	return request(await_process_work, plan, REGISTRATION_WAIT_MS + REQUEST_TIMEOUT_MS, NULL,
		       error);
}

static bool start_work(const void *name, G_GNUC_UNUSED uint64_t *result, GError **error)
{
	return succeeded(lttng_start_tracing(name), "start the session", error);
}

bool session_start(const char *name, GError **error)
{
	return request(start_work, name, REQUEST_TIMEOUT_MS, NULL, error);
}

static bool count_lost_work(const void *name, uint64_t *lost_events, GError **error)
{
	g_autoptr(Handle) handle = lttng_create_handle(name, &domain);
	g_autofree struct lttng_channel *channels = NULL;
	int count = lttng_list_channels(handle, &channels);

	for (int i = 0; i < count; i++)
		if (!strcmp(channels[i].name, SESSION_CHANNEL))
			lttng_channel_get_discarded_event_count(&channels[i], lost_events);
	/* A packet's count can be below that of the one before. The consumer daemon takes that
	 * for a wrap-around, and adds 2^63. */
	*lost_events &= INT64_MAX;
	return succeeded(count, "read the session's state", error);
}

bool session_check(const char *name, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (deadline_run(count_lost_work, name, CHECK_TIMEOUT_MS, NULL, &cause) ||
	    record_error_is(cause, RECORD_ERROR_TIMEOUT))
		return true;
	g_propagate_error(error, g_steal_pointer(&cause));
	return false;
}

static bool stop_work(const void *name, uint64_t *lost_events, GError **error)
{
	int pending;

	if (!succeeded(lttng_stop_tracing_no_wait(name), "stop the session", error))
		return false;
	/* liblttng-ctl's own wait polls every 200 ms. */
	while ((pending = lttng_data_pending(name)) > 0)
		deadline_nap(DEADLINE_NEVER);
	/* The count comes first: it says best that the consumer daemon has died. */
	return count_lost_work(name, lost_events, error) &&
	       succeeded(pending, "write the end of the trace", error);
}

bool session_stop(const char *name, uint64_t *lost_events, GError **error)
{
	return request(stop_work, name, REQUEST_TIMEOUT_MS, lost_events, error);
}

static bool destroy_begin(const char *name, Destruction **destruction, GError **error)
{
	enum lttng_error_code code = lttng_destroy_session_ext(name, destruction);

	return code == LTTNG_ERR_SESS_NOT_FOUND ||
	       code_succeeded(code, "destroy the session", error);
}

static bool destroy_work(const void *name, G_GNUC_UNUSED uint64_t *result, GError **error)
{
	g_autoptr(Destruction) destruction = NULL;

	return destroy_begin(name, &destruction, error);
}

bool session_destroy(const char *name, GError **error)
{
	return request(destroy_work, name, DESTROY_TIMEOUT_MS, NULL, error);
}

static bool destroy_fully_work(const void *name, G_GNUC_UNUSED uint64_t *result, GError **error)
{
	g_autoptr(Destruction) destruction = NULL;

	if (!destroy_begin(name, &destruction, error))
		return false;
	if (destruction)
		lttng_destruction_handle_wait_for_completion(destruction, -1);
	return true;
}

bool session_destroy_fully(const char *name, GError **error)
{
	return request(destroy_fully_work, name, DESTROY_TIMEOUT_MS, NULL, error);
}

static bool count_others_work(const void *name, uint64_t *others, GError **error)
{
	g_autofree struct lttng_session *sessions = NULL;
	int count = lttng_list_sessions(&sessions);

	for (int i = 0; i < count; i++)
		*others += strcmp(sessions[i].name, name) != 0;
	return succeeded(count, "list its sessions", error);
}

bool session_count_others(const char *name, uint64_t *count, GError **error)
{
	return request(count_others_work, name, REQUEST_TIMEOUT_MS, count, error);
}

void session_pick_daemon(void)
{
	/* Left to itself, liblttng-ctl takes a member of the group to root's daemon whenever there
	 * is one, even half way through a recording. No group can have this name. */
	const char *const no_group = ":";

	lttng_set_tracing_group(no_group);
	if (getuid() == 0 || session_count_others("", NULL, NULL))
		return;
	lttng_set_tracing_group("tracing");
	if (!session_count_others("", NULL, NULL))
		lttng_set_tracing_group(no_group);
}
