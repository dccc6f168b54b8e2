/* Dies half way through an event, which leaves its buffer stuck. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "wedge_events.h"

int main(void)
{
	lttng_ust_tracepoint(wedge, fatal, SIGKILL);
	return 0;
}
