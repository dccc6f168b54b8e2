/* How well a name that a user typed fits the demangled name of a function. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* From worst to best. */
enum fit {
	FIT_NONE,
	FIT_WITHOUT_SCOPES,
	FIT_WITH_SCOPES,
	FIT_EXACT,
};

struct typed_name {
	/** Without spaces and ABI tags. */
	char *compact;
	/** In lower case, without scopes, templates or parameters. */
	char *last_word;
};

typedef struct typed_name TypedName;

struct typed_name typed_name_make(const char *text);
void typed_name_deinit(struct typed_name *typed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TypedName, typed_name_deinit)

/** It may leave out parameters, template arguments and leading scopes. */
enum fit typed_name_fit(const struct typed_name *typed, const char *function);

/** Whether @function is worth suggesting where nothing fits. */
bool typed_name_resembles(const struct typed_name *typed, const char *function);
