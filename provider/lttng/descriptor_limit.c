#include "lttng/descriptor_limit.h"

#include "lttng/originals.h"
#include "lttng/workarounds.h"

static bool has_lowered;

#define GETRLIMIT_DEFINE(name, type)                                               \
	USTACK_EXPORT int name(__rlimit_resource_t resource, struct type *limit)   \
	{                                                                          \
		originals_resolve();                                               \
		int result = original.name(resource, limit);                       \
		if (!result && resource == RLIMIT_NOFILE &&                        \
		    limit->rlim_max > LTTNG_MAX_DESCRIPTORS &&                     \
		    code_is_in(__builtin_return_address(0), "liblttng-ust")) {     \
			limit->rlim_cur = limit->rlim_max = LTTNG_MAX_DESCRIPTORS; \
			has_lowered = true;                                        \
		}                                                                  \
		return result;                                                     \
	}

GETRLIMIT_DEFINE(getrlimit, rlimit)
GETRLIMIT_DEFINE(getrlimit64, rlimit64)

void descriptor_limit_check(void)
{
	struct rlimit limit = {0};

	original.getrlimit(RLIMIT_NOFILE, &limit);
	workaround_check(has_lowered || limit.rlim_max <= LTTNG_MAX_DESCRIPTORS, false,
			 "LTTng takes a byte for every eight descriptors that `ulimit -Hn` allows");
}
