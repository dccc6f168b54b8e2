/* What this process tells a census about itself. See wire/census.h. */
#pragma once

#include <stdint.h>

#include "compiler.h"
#include "wire/census.h"

extern struct census_guide census_guide HIDDEN;

/**
 * Says whose some memory is. Claim it after it is mapped, and give it back to the program before
 * it is unmapped. Safe anywhere.
 */
void census_claim(const void *start, uint64_t bytes, enum census_owner owner);
