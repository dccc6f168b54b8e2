/* Sees sessions stop, of which LTTng gives no other sign. */
#include "emit/events.h"
#include "process/next.h"

/* LTTng takes each event of a session that stops off its tracepoint through here. */
USTACK_EXPORT int lttng_ust_tp_probe_unregister_queue_release(const char *provider,
							      const char *event,
							      void (*probe)(void), void *data)
{
	bool was_enabled[FORM_COUNT];

	next_resolve();
	for (int form = 0; form < FORM_COUNT; form++)
		was_enabled[form] = form_is_enabled(form);

	int result = next.lttng_ust_tp_probe_unregister_queue_release(provider, event, probe, data);

	for (int form = 0; form < FORM_COUNT; form++)
		if (was_enabled[form] && !form_is_enabled(form))
			form_note_pause(form);
	return result;
}
