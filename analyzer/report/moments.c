#include "analyzer/report/moments.h"

#include <string.h>

#include "analyzer/base/quantity.h"
#include "analyzer/base/text_file.h"

bool moments_parse(char *const *texts, guint count, struct selection *selection, GError **error)
{
	if (!texts)
		return true;
	if (g_strv_length((char **)texts) != count)
		return text_refuse(error, "%s",
				   count == 1
					   ? "--at can be given only once; `ustack diff --at A "
					     "--at B` compares two times"
					   : "a diff takes --at twice: --at TIME --at TIME TRACE");
	selection->moment_count = count;
	for (guint i = 0; i < count; i++) {
		selection->moments_ns[i] = MOMENT_END;
		if (strcmp(texts[i], "end") != 0 &&
		    !quantity_parse_option("at", texts[i], quantity_parse_duration,
					   &selection->moments_ns[i], error))
			return false;
		if (i && selection->moments_ns[i] < selection->moments_ns[i - 1])
			return text_refuse(error, "--at: give the earlier time first");
	}
	return true;
}

static uint64_t duration_ns(const struct report *report)
{
	return (uint64_t)report->profile->end_ns - (uint64_t)report->profile->begin_ns;
}

bool moments_check(const struct report *report, GError **error)
{
	const struct selection *selection = &report->profile->selector.selection;

	for (guint i = 0; i < selection->moment_count; i++)
		if (selection->moments_ns[i] != MOMENT_END &&
		    selection->moments_ns[i] > duration_ns(report))
			return text_refuse(error,
					   "--at: the trace ends after %s, before that time; "
					   "`--at end` is its last moment",
					   DURATION(duration_ns(report)));
	return true;
}

uint64_t moment_offset_ns(const struct report *report, guint index)
{
	const struct selection *selection = &report->profile->selector.selection;

	return MIN(index < selection->moment_count ? selection->moments_ns[index] : MOMENT_END,
		   duration_ns(report));
}

struct spelling moment_spell(const struct report *report, guint index)
{
	uint64_t offset_ns = moment_offset_ns(report, index);
	struct spelling spelling = {"at the end"};

	if (offset_ns < duration_ns(report))
		g_snprintf(spelling.text, sizeof(spelling.text), "at %s", DURATION(offset_ns));
	return spelling;
}
