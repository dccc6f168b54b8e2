/* Sees sessions stop, of which LTTng gives no other sign. */
#include "lttng/events.h"
#include "lttng/originals.h"

/* LTTng 2.13 to 2.15 takes each event of a session that stops off its tracepoint through here. */
USTACK_EXPORT int lttng_ust_tp_probe_unregister_queue_release(const char *provider,
							      const char *event,
							      void (*probe)(void), void *data)
{
	bool was_enabled[WIRE_FORM_COUNT];

	originals_resolve();
	for (int form = 0; form < WIRE_FORM_COUNT; form++)
		was_enabled[form] = form_is_enabled(form);

	int result =
		original.lttng_ust_tp_probe_unregister_queue_release(provider, event, probe, data);

	for (int form = 0; form < WIRE_FORM_COUNT; form++)
		if (was_enabled[form] && !form_is_enabled(form))
			form_note_pause(form);
	return result;
}
