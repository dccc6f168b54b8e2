/* The one heap model: replays records into a profile. docs/reference/report.md has its figures. */
#pragma once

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

/** Says that an operation on @address is coming soon. It changes no result. */
void model_prefetch(struct model *model, const struct trace_process *process, uint64_t address,
		    uint32_t stack);

/** The profile as far as it has come. Its ledgers are not finished. */
const struct profile *model_profile(const struct model *model);

/** Call it once, after the last record. The profile is the model's, and points into the reader. */
const struct profile *model_finish(struct model *model);
