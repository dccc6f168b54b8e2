#include "base/census_guide.h"

struct census_guide census_guide = {
	.magic = CENSUS_GUIDE_MAGIC,
	.own_address = (uintptr_t)&census_guide,
};

void census_claim(const void *start, uint64_t bytes, enum census_owner owner)
{
	uint64_t index = __atomic_fetch_add(&census_guide.claim_count, 1, __ATOMIC_RELAXED);
	struct census_claim *more = (struct census_claim *)LOAD_RELAXED(census_guide.more_claims);
	struct census_claim *claim;

	if (index < CENSUS_FIRST_CLAIMS)
		claim = &census_guide.first_claims[index];
	else if (more && index - CENSUS_FIRST_CLAIMS < CENSUS_MORE_CLAIMS)
		claim = &more[index - CENSUS_FIRST_CLAIMS];
	else
		return;
	claim->start = (uintptr_t)start;
	claim->bytes = bytes;
	STORE_RELEASE(claim->owner, owner);
}
