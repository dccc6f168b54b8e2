/* What the errors of both gates say about a cause. */
#pragma once

#include "analyzer/compare/causes.h"
#include "analyzer/compare/outcomes.h"

/** Appends the function of @cause, which has a frame. */
void cause_append_function(GString *text, const struct cause *cause);

/** Appends "through std::string in label.cpp:61 label", for a cause that has a frame. */
void cause_append_origin(GString *text, struct resolver *resolver, const struct cause *cause);

/** Notes the further lines of a leaked structure, and whether the line is only the likeliest. */
void cause_note_doubts(struct outcome *outcome, const struct cause *cause);

/** Returns "+3 allocations (baseline: 9)" or the like, which the caller frees. */
char *cause_spell_change(enum cost cost, uint64_t before, uint64_t after);

/** Returns the cost by which to show @account under @cause: the cause's own, if that grew. */
enum cost cause_cost_for(const struct cause *cause, const struct account *account);
