/* What the tracepoints that only the provider fires are given. */
#pragma once

#include "wire/event.h"

struct per_call_event {
	const struct wire_op *op;
	/** WIRE_PER_CALL_DEPTH of them, innermost first. Those from @depth on are 0. */
	const uint64_t *frames;
	uint8_t depth;
	uint8_t stop;
};

enum call_event_type {
	CALL_EVENT_PROBE,
	CALL_EVENT_RETURN,
	CALL_EVENT_SLOW,
	CALL_EVENT_SAMPLE,
};

struct call_event {
	enum call_event_type type;
	int32_t tid;
	const char *name;
	uint64_t arguments[WIRE_PROBE_ARGUMENTS];
	/** What was returned, how much of a slow call was sampled, or how many samples. */
	uint64_t value;
	uint64_t duration_ns;
	const uint64_t *frames;
	uint16_t depth;
	uint8_t stop;
	uint8_t state;
};
