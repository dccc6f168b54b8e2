/*
 * The running processes that a recording has loaded the guest into. A child inherits the guest and
 * most programs that it starts get it preloaded; the rest are found in /proc and attached to.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "analyzer/record/keeper.h"
#include "analyzer/record/preload.h"

struct attachment_plan {
	/** Of struct target. */
	const GArray *targets;
	const char *library;
	const struct preload_settings *settings;
	bool follows_children;
	/** Is given the processes' files. May be NULL. */
	struct keeper *keeper;
	/** Is told of a process that cannot be recorded. */
	void (*on_loss)(const char *message, void *data);
	void *data;
	void (*notify)(const char *message);
};

/** Fails if one of @targets is of a kind that cannot be attached to. None is touched. */
bool attachment_check(const GArray *targets, GError **error);

/** End it either way. */
struct attachment *attachment_create(const struct attachment_plan *plan);

/** Fails unless each of the plan's targets is recorded. */
bool attachment_start(struct attachment *attachment, GError **error);

/** Looks for processes that have come, gone or started another program. False if none is left. */
bool attachment_update(struct attachment *attachment);

/** Returns how many processes there are, and for how long a thread was stopped at most. */
char *attachment_describe(const struct attachment *attachment);

/** Once the collector has finished: restores their calls, and frees @attachment. */
void attachment_end(struct attachment *attachment);
