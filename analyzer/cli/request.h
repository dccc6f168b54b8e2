/* What report, diff, baseline and check share: their options, and analysing traces by them. */
#pragma once

#include "analyzer/cli/input.h"
#include "analyzer/compare/call_paths.h"
#include "analyzer/report/scope.h"

/** Starts zeroed: `g_auto(Request) request = {0};`. */
struct request {
	struct input_options input;
	struct scope scope;
	/** The arguments that are not options: at least one. */
	char **paths;
};

typedef struct request Request;

void request_deinit(struct request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_deinit)

struct request_syntax {
	/** As in "TRACE...". */
	const char *operands;
	const char *summary;
	/** The command's own options. */
	const GOptionEntry *entries;
};

/** The option that sets @key of @request's scope. */
GOptionEntry request_scope_entry(struct request *request, enum scope_key key);

bool request_parse(struct request *request, const struct request_syntax *syntax, int argc,
		   char **argv, GError **error);

/**
 * Reads @paths, with the request's scope added to @options. Sets @report, which belongs to the
 * analysis that is returned.
 */
struct analysis *request_analyse(struct request *request, struct analysis_options options,
				 const char *const *paths, const struct report **report,
				 GError **error);

/** Likewise, and fills @call_paths. */
struct analysis *request_analyse_paths(struct request *request, const char *const *paths,
				       struct call_paths *call_paths, const struct report **report,
				       GError **error);

/** Prints @report's warnings on standard error, but for the kinds that @gaps has. */
void request_print_other_warnings(const struct report *report, const struct warning_list *gaps);
