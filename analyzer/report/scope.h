/*
 * What to count and whom to blame, as the user typed it. The command's options, the sink's
 * parameters and a baseline's settings are all these, under the same names.
 */
#pragma once

#include "analyzer/report/analysis.h"

enum scope_key {
	SCOPE_WITHIN,
	SCOPE_WINDOW,
	SCOPE_SKIP,
	SCOPE_ALSO_THREAD,
	SCOPE_THREAD,
	SCOPE_PROCESS,
	SCOPE_TEST,
	SCOPE_FUNCTION,
	SCOPE_MODULE,
	SCOPE_FROM,
	SCOPE_TO,
	SCOPE_OWN,
	SCOPE_WRAPPER,
	SCOPE_SUPPRESSIONS,
	SCOPE_NOT_OWN,
	SCOPE_NOT_WRAPPER,
	SCOPE_BLAME,
	SCOPE_KEY_COUNT,
};

struct scope_setting {
	const char *name;
	const char *argument;
	const char *help;
	bool is_repeatable;
};

extern const struct scope_setting scope_settings[SCOPE_KEY_COUNT];

/** Starts zeroed, and owns its strings. */
struct scope {
	/** Each is NULL, or NULL-terminated. */
	char **values[SCOPE_KEY_COUNT];

	char **bounds;
	struct suppressions *suppressions;
};

typedef struct scope Scope;

void scope_deinit(struct scope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scope, scope_deinit)

void scope_add(struct scope *scope, enum scope_key key, const char *value);

/** Checks one value by itself. */
bool scope_check_value(enum scope_key key, const char *value, GError **error);

/** Checks the values and sets @options from them, which then point into @scope. */
bool scope_apply(struct scope *scope, struct analysis_options *options, GError **error);
