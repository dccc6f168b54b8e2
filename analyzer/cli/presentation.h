/* The options with which report and diff are told what to write, and where. */
#pragma once

#include "analyzer/format/format.h"

#define PRESENTATION_ENTRY_COUNT 5

/** Starts zeroed. */
struct presentation {
	/** NULL for text. */
	char *format;
	/** NULL for standard output. */
	char *path;
	/** Set by presentation_check(). */
	struct format_options options;

	char *top;
	char *measure;
	gboolean stacks;
};

typedef struct presentation Presentation;

void presentation_deinit(struct presentation *presentation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Presentation, presentation_deinit)

/** Sets the first PRESENTATION_ENTRY_COUNT of @entries. @formats is their help, and is borrowed. */
void presentation_register(struct presentation *presentation, const char *formats,
			   GOptionEntry *entries);

/** Checks what was parsed, and that the output can be written. */
bool presentation_check(struct presentation *presentation, GError **error);
