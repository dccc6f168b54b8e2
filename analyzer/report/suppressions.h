/* Unfreed memory that the user accepts, in the syntax of LeakSanitizer. */
#pragma once

#include "analyzer/report/resolver.h"

typedef struct suppressions Suppressions;

/** Reads the NULL-terminated @paths. */
struct suppressions *suppressions_load(const char *const *paths, GError **error);
void suppressions_destroy(struct suppressions *suppressions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suppressions, suppressions_destroy)

/** Whether a rule matches the function, source file or module of any frame of @stack. */
bool suppressions_match(const struct suppressions *suppressions, struct resolver *resolver,
			uint32_t stack);
