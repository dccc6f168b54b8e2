/* Whether a report can support a verdict. A gate that passes on a bad trace is worse than none. */
#pragma once

#include "analyzer/report/report.h"

struct evidence_needs {
	/** Call paths are compared, which takes the user's inlined functions too. */
	bool paths;
	bool unfreed;
	/** A census is needed. If it is all that is judged, a process may outlive the trace. */
	bool leaks;
	bool only_leaks;
	/** NULL-terminated, or NULL: functions that must be known to exist, and be seen in stacks.
	 */
	const char *const *forbidden;
	/** What happens outside the tests is not judged. */
	bool only_tests;
	/** Some of the baseline's tests did not run, so some of its settings may match nothing. */
	bool is_subset;
};

/** Adds to @gaps each reason why @report cannot support a verdict. */
void evidence_examine(const struct report *report, const struct evidence_needs *needs,
		      struct warning_list *gaps);
