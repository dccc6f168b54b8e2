/* Judges a report against a baseline, plain limits and forbidden functions. */
#pragma once

#include "analyzer/base/warning_list.h"
#include "analyzer/compare/gate_rules.h"
#include "analyzer/compare/outcomes.h"

/** Adds to @outcomes all that it checked. They are void if it adds to @gaps why. */
void gate_judge(const struct gate *gate, const struct report *report,
		const struct call_paths *paths, struct warning_list *gaps,
		struct outcomes *outcomes);
