/*
 * Much of this folder works round what liblttng-ust does to the process that it lives in. Each such
 * file names the upstream behaviour and the versions known to have it. Several stand in front of
 * LTTng's private functions, which any release may change, so each checks that it has taken effect.
 */
#pragma once

#include <stdbool.h>

#include "base/notice.h"

/** Leaves a notice unless @has_taken_effect. @is_lossy: operations may go missing unseen. */
static inline void workaround_check(bool has_taken_effect, bool is_lossy, const char *consequence)
{
	if (!has_taken_effect)
		notice_add("workaround-failed", is_lossy,
			   "the provider could not adapt to this liblttng-ust, so ", consequence,
			   "; plain `ustack record` is not affected");
}
