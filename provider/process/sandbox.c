#include "process/sandbox.h"

#include "base/phase.h"
#include "base/self.h"
#include "base/system.h"
#include "loader/modules.h"
#include "record/bypass.h"

/* A module's first stack would look up its file. A stack may pass through our own module too. */
static void modules_record(void)
{
	modules_survey();
	module_at((uintptr_t)modules_record);
}

void sandbox_expect(void)
{
	TRACER_SCOPE(entry);

	if (phase_get() == PHASE_ACTIVE && !self.critical)
		bypass_hold_modules(modules_record);
	STORE_RELAXED(is_sandboxed, true);
}
