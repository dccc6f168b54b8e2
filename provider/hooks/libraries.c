/* Looks at libraries before they go. Unlike dlopen, dlclose does not care who has called it. */
#include "process/bypass.h"
#include "process/next.h"

USTACK_EXPORT int dlclose(void *library)
{
	next_resolve();
	bypass_unload_begin();

	int result = next.dlclose(library);

	bypass_unload_end();
	return result;
}
