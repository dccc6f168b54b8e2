/* The one heap model: replays records into a profile. docs/reference/report.md has its figures. */
#pragma once

#include "analyzer/heap/brief_record.h"
#include "analyzer/heap/profile.h"

typedef struct model Model;

/** What @selection points to must outlive the model. */
struct model *model_create(const struct selection *selection);
void model_destroy(struct model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_destroy)

/** Comes before the first record of a reader that takes censuses. */
void model_set_namer(struct model *model, const struct census_namer *namer);

/** A record_handler whose data is the model. */
void model_take(const struct record *record, void *model);

/** Takes many records at once, which is faster. Only for a blind selection, and no tests. */
void model_take_briefs(struct model *model, const struct brief_record *first,
		       const struct brief_record *end);

/** The profile as far as it has come. Its ledgers are not finished. */
const struct profile *model_profile(const struct model *model);

/** Call it once, after the last record. The profile is the model's, and points into the reader. */
const struct profile *model_finish(struct model *model);
