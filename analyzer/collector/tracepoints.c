/* Fires the packed events through LTTng. Their definitions are the provider's. */
#define LTTNG_UST_TRACEPOINT_DEFINE
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#include "lttng/packed_events.h"

#include "analyzer/collector/evidence.h"
#include "analyzer/collector/output.h"

static uint64_t session_token;

bool output_open(uint64_t token)
{
	session_token = token;
	return output_is_open();
}

bool output_is_open(void)
{
	return lttng_ust_tracepoint_enabled(ustack_packed, batch);
}

#define EVENT_CASE(name, type)                                                   \
	case type:                                                               \
		lttng_ust_tracepoint(ustack_packed, name, NULL, &origin, event); \
		break;

void output_event(struct wire_origin origin, const struct wire_event *event)
{
	origin.token = session_token;
	evidence_take_event(&origin, event);
	switch (event->type) {
		WIRE_EVENTS(EVENT_CASE)
	default:
		break;
	}
}

void output_batch(struct wire_origin origin, const struct wire_packed *event)
{
	struct wire_packed sealed = wire_packed_seal(*event, origin.pid);

	origin.token = session_token;
	evidence_take_batch(&origin, event);
	lttng_ust_tracepoint(ustack_packed, batch, NULL, &origin, &sealed);
}

void output_stacks(struct wire_origin origin, const struct wire_packed *event)
{
	struct wire_packed sealed = wire_packed_seal(*event, origin.pid);

	origin.token = session_token;
	lttng_ust_tracepoint(ustack_packed, stacks, NULL, &origin, &sealed);
}

void output_watermark(uint64_t time)
{
	struct wire_origin origin = {.token = session_token, .at = time};

	evidence_take_watermark(time);
	lttng_ust_tracepoint(ustack_packed, watermark, NULL, &origin, &time);
}
