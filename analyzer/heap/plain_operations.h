/*
 * A shortcut for most of the operations of a plain report: with no filter, no sampling and no
 * census, a call that succeeds or a free. model_operations.c says what an operation means, and
 * takes all others. A test holds the two to the same results.
 */
#pragma once

#include "analyzer/heap/brief_record.h"
#include "analyzer/heap/model_state.h"

/**
 * Takes entries from @first on for as long as they are that simple, and returns the first that it
 * has left. The model must be blind, and have no tests.
 */
const struct brief_record *plain_operations_take(struct model *model,
						 const struct brief_record *first,
						 const struct brief_record *end);
