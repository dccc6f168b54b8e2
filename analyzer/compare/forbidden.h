/* The check that nothing allocates beneath a function. */
#pragma once

#include "analyzer/compare/outcomes.h"
#include "analyzer/report/report.h"

/** Adds to @gaps why the report cannot show that of @names, which is NULL-terminated. */
void forbidden_examine(const struct report *report, const char *const *names,
		       struct warning_list *gaps);

void forbidden_judge(const struct report *report, const char *name, struct outcomes *outcomes);
