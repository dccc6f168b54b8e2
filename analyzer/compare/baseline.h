/* What a good run allocated, as a text file to keep in version control. docs/ci-gate.md has its
 * form. */
#pragma once

#include <stdio.h>

#include "analyzer/compare/call_paths.h"
#include "analyzer/report/scope.h"

struct baseline {
	/** The settings that it was made with. */
	struct scope scope;
	/** 0 if it was made without windows. */
	uint64_t windows;
	/** UINT64_MAX, here and in a path's figures, where the file sets no limit. */
	uint64_t peak_bytes;
	uint64_t unfreed_bytes;
	struct call_paths *paths;
};

typedef struct baseline Baseline;

struct baseline *baseline_load(const char *path, GError **error);
void baseline_destroy(struct baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_destroy)

void baseline_write(FILE *out, const struct report *report, const struct call_paths *paths,
		    const struct scope *scope);

/**
 * Gives @scope each of @baseline's settings that it lacks. Adds to @conflicts each that it has
 * otherwise, since figures of different scopes cannot be compared.
 */
void baseline_lend_scope(const struct baseline *baseline, struct scope *scope,
			 struct warning_list *conflicts);
