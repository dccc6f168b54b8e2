/* Looks at libraries before they go. Unlike dlopen, dlclose does not care who has called it. */
#include "base/phase.h"
#include "loader/next.h"
#include "process/unload.h"
#include "record/bypass.h"
#include "record/outlet.h"

USTACK_EXPORT int dlclose(void *library)
{
	next_resolve();
	bypass_unload_begin(phase_get() == PHASE_EARLY ||
			    (process_is_ready() && outlet_is_wanted()));

	int result = next.dlclose(library);

	bypass_unload_end();
	unloads_catch_up();
	return result;
}
