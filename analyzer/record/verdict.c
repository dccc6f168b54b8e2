#include "analyzer/record/verdict.h"

#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/ctf/reader.h"

#define MAX_TOLD_GAPS 3

static void record_skip(G_GNUC_UNUSED const struct record *record, G_GNUC_UNUSED void *data)
{
}

/* The report has the remedies, which follow the first line. */
static void gap_tell(const char *gap, void (*notify)(const char *message))
{
	g_autofree char *headline = g_strndup(gap, strcspn(gap, "\n"));
	g_autofree char *safe = printable_dup(headline);
	g_autofree char *message = g_strconcat("warning: ", safe, NULL);

	notify(message);
}

enum verdict verdict_adopt(const struct control_verdict *answer,
			   void (*notify)(const char *message))
{
	for (size_t i = 0; i < G_N_ELEMENTS(answer->gaps) && *answer->gaps[i]; i++)
		gap_tell(answer->gaps[i], notify);
	return answer->is_complete ? VERDICT_COMPLETE : VERDICT_INCOMPLETE;
}

enum verdict verdict_reach(const char *folder, uint64_t bytes, void (*notify)(const char *message))
{
	if (bytes > (uint64_t)VERDICT_MAX_MIB << 20)
		return VERDICT_UNKNOWN;

	g_autoptr(Reader) reader =
		reader_create(&(struct reader_options){.handler = record_skip, .skims = true});
	const struct warning_list *gaps = reader_gaps(reader);
	g_autoptr(GError) error = NULL;

	if (!reader_read_paths(reader, (const char *const[]){folder, NULL}, NULL, NULL, &error)) {
		gap_tell(error->message, notify);
		return VERDICT_INCOMPLETE;
	}
	for (guint i = 0; i < MIN(gaps->items->len, MAX_TOLD_GAPS); i++)
		gap_tell(warning_list_at(gaps, i)->message, notify);
	return reader_facts(reader)->complete ? VERDICT_COMPLETE : VERDICT_INCOMPLETE;
}
