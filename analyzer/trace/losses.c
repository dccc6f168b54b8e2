#include "analyzer/trace/losses.h"

#include <inttypes.h>

#define REMEDY                                                                                   \
	"\nIn a session of your own, use more or larger sub-buffers, or a blocking timeout and " \
	"LTTNG_UST_ALLOW_BLOCKING=1. `ustack record` blocks unless it is given --no-block."

void losses_init(struct losses *losses)
{
	*losses = (struct losses){.until_ns = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void losses_deinit(struct losses *losses)
{
	g_hash_table_unref(losses->until_ns);
}

static bool loss_reaches(const struct losses *losses, const char *host, int64_t time_ns)
{
	const int64_t *until_ns = g_hash_table_lookup(losses->until_ns, host);

	return until_ns && *until_ns >= time_ns;
}

void losses_cover(struct losses *losses, const char *host, int64_t until_ns)
{
	if (!loss_reaches(losses, host, until_ns))
		g_hash_table_insert(losses->until_ns, (void *)host,
				    g_memdup2(&until_ns, sizeof(until_ns)));
}

void losses_count(struct losses *losses, bool are_events, const uint64_t *count)
{
	uint64_t *total = are_events ? &losses->events : &losses->packets;

	/* LTTng's counter can step back a little, which reads as a count just below 2^64. */
	if (count && (*count <= UINT32_MAX || -*count <= *total))
		*total += *count;
	else
		losses->uncounted = true;
}

/* Buffers are shared, so no process of that host can be ruled out. */
bool losses_may_hit(const struct losses *losses, const char *host, int64_t first_ns)
{
	return loss_reaches(losses, host, first_ns) || loss_reaches(losses, NULL, first_ns);
}

void losses_report(const struct losses *losses, struct findings *findings)
{
	if (losses->events)
		findings_add(findings, FINDING_EVENTS_LOST, NULL,
			     "LTTng discarded %s%" PRIu64
			     " event%s because its buffers were full" REMEDY,
			     losses->uncounted ? "more than " : "", losses->events,
			     plural_ending(losses->events));
	else if (losses->uncounted)
		findings_add(findings, FINDING_EVENTS_LOST, NULL,
			     "LTTng discarded events, and the trace does not say how many" REMEDY);
	if (losses->packets)
		findings_add(findings, FINDING_EVENTS_LOST, NULL,
			     "the trace lacks %" PRIu64
			     " whole packet%s of events\nThey were overwritten, or are in a chunk "
			     "or a file that was not given or is damaged.",
			     losses->packets, plural_ending(losses->packets));
}
