#include "analyzer/cli/presentation.h"

#include <string.h>

#include "analyzer/base/output_file.h"
#include "analyzer/base/quantity.h"

void presentation_deinit(struct presentation *presentation)
{
	g_free(presentation->format);
	g_free(presentation->path);
	g_free(presentation->top);
	g_free(presentation->measure);
}

void presentation_register(struct presentation *presentation, const char *formats,
			   GOptionEntry *entries)
{
	const GOptionEntry own[PRESENTATION_ENTRY_COUNT] = {
		{"format", 'f', 0, G_OPTION_ARG_FILENAME, &presentation->format, formats, "FORMAT"},
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &presentation->path, "Write to this file",
		 "FILE"},
		{"top", 'n', 0, G_OPTION_ARG_FILENAME, &presentation->top,
		 "Show N entries of each list; 0 shows all", "N"},
		{"by", 0, 0, G_OPTION_ARG_FILENAME, &presentation->measure,
		 "Rank only by peak, unfreed, allocations, bytes, temporary, live, "
		 "pinned, failed, leaked or maybe-leaked",
		 "MEASURE"},
		{"stacks", 0, 0, G_OPTION_ARG_NONE, &presentation->stacks, "Show whole stacks",
		 NULL},
	};

	memcpy(entries, own, sizeof(own));
}

bool presentation_check(struct presentation *presentation, GError **error)
{
	struct format_options *options = &presentation->options;
	uint64_t top = FORMAT_TOP_DEFAULT;

	if (!quantity_parse_option("top", presentation->top, quantity_parse_count, &top, error) ||
	    (presentation->measure &&
	     !measure_parse(presentation->measure, &options->measure, error)))
		return false;
	options->top = top > FORMAT_TOP_DEFAULT ? 0 : top;
	options->stacks = presentation->stacks;
	options->has_measure = presentation->measure != NULL;
	return output_file_check(presentation->path, error);
}
