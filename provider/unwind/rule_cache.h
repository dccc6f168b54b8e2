/*
 * Rules, cached by return address. An entry is one word, so threads share the cache without a lock.
 * It has a fixed size; entries go when their bucket overflows or their code is unloaded.
 */
#pragma once

#include "unwind/rule.h"

#define RULE_BUCKET_BITS 14
#define RULE_WAYS 4

extern uint64_t rule_cache[1 << RULE_BUCKET_BITS][RULE_WAYS] HIDDEN;

/** Numbers the instruction before @return_address, in 47 bits. */
ALWAYS_INLINE uintptr_t rule_key(uintptr_t return_address)
{
	return (return_address + INSTRUCTION_ALIGNMENT - 1) / INSTRUCTION_ALIGNMENT;
}

/** The bucket and the tag together give the whole key. */
ALWAYS_INLINE uint64_t rule_tag(uintptr_t return_address)
{
	return rule_key(return_address) >> RULE_BUCKET_BITS;
}

ALWAYS_INLINE uint64_t *rule_bucket(uintptr_t return_address)
{
	return rule_cache[rule_key(return_address) & ((1 << RULE_BUCKET_BITS) - 1)];
}

rule_t rule_find_slowly(uintptr_t return_address);

/** @return_address must have a tag other than 0, which an empty entry has. */
ALWAYS_INLINE rule_t rule_find(uintptr_t return_address)
{
	uint64_t entry = LOAD_RELAXED(*rule_bucket(return_address));

	if (LIKELY(entry >> RULE_BITS == rule_tag(return_address)))
		return entry & ((1U << RULE_BITS) - 1);
	return rule_find_slowly(return_address);
}
