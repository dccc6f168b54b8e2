/* What a good run allocated, as a text file to keep in version control. docs/reference/gate.md has
 * its form. */
#pragma once

#include "analyzer/compare/budgets.h"
#include "analyzer/compare/call_paths.h"
#include "analyzer/report/scope.h"

#define BASELINE_MAGIC "ustack-baseline"
#define BASELINE_VERSION 2

/** It has either tests, or paths and totals. */
struct baseline {
	uint64_t version;
	/** The settings that it was made with. */
	struct scope scope;
	/** 0 if it was made without windows. */
	uint64_t windows;
	/** COST_UNSET, here and in a path's or a test's figures, where the file sets no limit. */
	struct costs totals;
	uint64_t leaked_bytes;
	/** Their unfreed memory is 0 in version 1, which has only the total. */
	struct call_paths *paths;
	struct budgets budgets[BUDGET_KIND_COUNT];
};

typedef struct baseline Baseline;

struct baseline *baseline_load(const char *path, GError **error);
void baseline_destroy(struct baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_destroy)

/** Whether a baseline has this setting in it. Paths of this machine stay out. */
bool baseline_keeps_setting(enum scope_key key, const char *value);
/** The word that starts its line. */
const char *baseline_setting_name(enum scope_key key);

/**
 * Gives @scope each of @baseline's settings that it lacks. Adds to @conflicts each that it has
 * otherwise, since figures of different scopes cannot be compared.
 */
void baseline_lend_scope(const struct baseline *baseline, struct scope *scope,
			 struct warning_list *conflicts);
