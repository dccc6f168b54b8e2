#include "base/phase.h"

#include <sys/mman.h>

#include "base/system.h"

static int first_phase = PHASE_EARLY;
int *phase_word = &first_phase;
int hooks_are_forced = 1;

void phase_guard_against_forks(void)
{
	int *page = pages_map(sizeof(*page));

	if (!page)
		return;
	SYSTEM_CALL(SYS_madvise, page, sizeof(*page), MADV_WIPEONFORK);
	*page = first_phase;
	STORE_RELEASE(phase_word, page);
}
