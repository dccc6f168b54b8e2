#include "analyzer/report/scope.h"

#include <string.h>

#include "analyzer/base/quantity.h"
#include "analyzer/base/text_file.h"

const struct scope_setting scope_settings[SCOPE_KEY_COUNT] = {
	[SCOPE_WITHIN] = {"within", "BEGIN,END",
			  "Count only what a thread does between these two events", false},
	[SCOPE_WINDOW] = {"window", "NAME", "The same, for ustack_window_begin(NAME) and its end",
			  false},
	[SCOPE_SKIP] = {"skip", "N", "Leave out the first N windows", false},
	[SCOPE_ALSO_THREAD] = {"also-thread", "NAME",
			       "Count this thread too while a window is open", true},
	[SCOPE_THREAD] = {"thread", "NAME|TID", "Count only these threads", true},
	[SCOPE_PROCESS] = {"process", "NAME|PID", "Count only these processes", true},
	[SCOPE_TEST] = {"test", "GLOB", "Count only what these tests themselves allocate", true},
	[SCOPE_FUNCTION] = {"function", "FUNC", "Count only stacks with one of these functions",
			    true},
	[SCOPE_MODULE] = {"module", "NAME", "Count only stacks that pass through these modules",
			  true},
	[SCOPE_FROM] = {"from", "TIME", "Count only from this long after the trace's start", false},
	[SCOPE_TO] = {"to", "TIME", "Count only up to this long after the trace's start", false},
	[SCOPE_OWN] = {"own", "PATH", "Take only these folders, files or modules as your code",
		       true},
	[SCOPE_WRAPPER] = {"wrapper", "FUNC", "Blame this function's callers in its place", true},
	[SCOPE_SUPPRESSIONS] = {"suppressions", "FILE",
				"Accept the unfreed memory that its leak: lines match", true},
	[SCOPE_NOT_OWN] = {"not-own", "PATH",
			   "Take these folders, files or modules as other people's code", true},
	[SCOPE_NOT_WRAPPER] = {"not-wrapper", "FUNC",
			       "Blame this function itself, though it looks like a wrapper", true},
	[SCOPE_BLAME] = {"blame", "auto|plain",
			 "With plain, do not look for wrappers and bundled dependencies", false},
};

void scope_deinit(struct scope *scope)
{
	for (int key = 0; key < SCOPE_KEY_COUNT; key++)
		g_strfreev(scope->values[key]);
	g_strfreev(scope->bounds);
	g_clear_pointer(&scope->suppressions, suppressions_destroy);
}

void scope_add(struct scope *scope, enum scope_key key, const char *value)
{
	guint count = scope->values[key] ? g_strv_length(scope->values[key]) : 0;

	scope->values[key] = g_renew(char *, scope->values[key], count + 2);
	scope->values[key][count] = g_strdup(value);
	scope->values[key][count + 1] = NULL;
}

static const char *const *scope_list(const struct scope *scope, enum scope_key key)
{
	return (const char *const *)scope->values[key];
}

static bool number_apply(const struct scope *scope, enum scope_key key, quantity_parser parse,
			 uint64_t *number, GError **error)
{
	return !scope->values[key] ||
	       quantity_parse_option(scope_settings[key].name, scope->values[key][0], parse, number,
				     error);
}

static char **bounds_parse(const char *text, GError **error)
{
	g_auto(GStrv) bounds = g_strsplit(text, ",", -1);

	if (g_strv_length(bounds) == 2 && *g_strstrip(bounds[0]) && *g_strstrip(bounds[1]))
		return g_steal_pointer(&bounds);
	text_refuse(error,
		    "--within: '%s' is not two events with a comma between, "
		    "such as app:cycle_begin,app:cycle_end",
		    text);
	return NULL;
}

bool scope_check_value(enum scope_key key, const char *value, GError **error)
{
	g_auto(GStrv) bounds = NULL;
	uint64_t number;

	switch (key) {
	case SCOPE_WITHIN:
		bounds = bounds_parse(value, error);
		return bounds != NULL;
	case SCOPE_SKIP:
		return quantity_parse_count(value, &number, error);
	case SCOPE_FROM:
	case SCOPE_TO:
		return quantity_parse_duration(value, &number, error);
	case SCOPE_BLAME:
		return !strcmp(value, "auto") || !strcmp(value, "plain") ||
		       text_refuse(error, "--blame: '%s' is neither auto nor plain", value);
	default:
		return true;
	}
}

static bool windows_apply(struct scope *scope, struct selection *selection, GError **error)
{
	char **within = scope->values[SCOPE_WITHIN];
	char **window = scope->values[SCOPE_WINDOW];

	if (within && window)
		return text_refuse(error, "give --within or --window, not both");
	if (window) {
		selection->begin_event = "ustack:window_begin";
		selection->end_event = "ustack:window_end";
		selection->label = window[0];
	} else if (within) {
		g_strfreev(scope->bounds);
		scope->bounds = bounds_parse(within[0], error);
		if (!scope->bounds)
			return false;
		selection->begin_event = scope->bounds[0];
		selection->end_event = scope->bounds[1];
	} else if (scope->values[SCOPE_SKIP] || scope->values[SCOPE_ALSO_THREAD] ||
		   selection->slowest) {
		return text_refuse(error, "--skip, --also-thread and --slowest need windows: "
					  "add --within BEGIN,END or --window NAME");
	}
	selection->also_threads = scope_list(scope, SCOPE_ALSO_THREAD);
	return number_apply(scope, SCOPE_SKIP, quantity_parse_count, &selection->skip, error);
}

bool scope_apply(struct scope *scope, struct analysis_options *options, GError **error)
{
	struct selection *selection = &options->selection;

	for (int key = 0; key < SCOPE_KEY_COUNT; key++)
		if (scope->values[key] &&
		    (!scope->values[key][0] || g_strv_contains(scope_list(scope, key), "")))
			return text_refuse(error, "--%s needs a value", scope_settings[key].name);
	for (int key = 0; key < SCOPE_KEY_COUNT; key++)
		if (scope->values[key] && scope->values[key][1] &&
		    !scope_settings[key].is_repeatable)
			return text_refuse(error, "--%s can be given only once",
					   scope_settings[key].name);
	if (!windows_apply(scope, selection, error) ||
	    !number_apply(scope, SCOPE_FROM, quantity_parse_duration, &selection->from_ns, error) ||
	    !number_apply(scope, SCOPE_TO, quantity_parse_duration, &selection->to_ns, error))
		return false;
	if (scope->values[SCOPE_TO] && selection->to_ns <= selection->from_ns)
		return text_refuse(error, "--to must be later than --from and the trace's start");

	const char *blame = scope->values[SCOPE_BLAME] ? scope->values[SCOPE_BLAME][0] : "auto";

	if (!scope_check_value(SCOPE_BLAME, blame, error))
		return false;
	selection->threads = scope_list(scope, SCOPE_THREAD);
	selection->processes = scope_list(scope, SCOPE_PROCESS);
	selection->tests = scope_list(scope, SCOPE_TEST);
	options->resolver = (struct resolver_options){
		.own = scope_list(scope, SCOPE_OWN),
		.not_own = scope_list(scope, SCOPE_NOT_OWN),
		.not_wrappers = scope_list(scope, SCOPE_NOT_WRAPPER),
		.is_plain = !strcmp(blame, "plain"),
		.wrappers = scope_list(scope, SCOPE_WRAPPER),
		.functions = scope_list(scope, SCOPE_FUNCTION),
		.modules = scope_list(scope, SCOPE_MODULE),
	};
	if (scope->values[SCOPE_SUPPRESSIONS] && !scope->suppressions) {
		scope->suppressions =
			suppressions_load(scope_list(scope, SCOPE_SUPPRESSIONS), error);
		if (!scope->suppressions)
			return false;
	}
	options->suppressions = scope->suppressions;
	return true;
}
