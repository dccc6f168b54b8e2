/* Preloaded, it claims a container's limit on descriptors, which takes a privilege to set. */
#include <sys/resource.h>

int getrlimit64(__rlimit_resource_t resource, struct rlimit64 *limit)
{
	int result = prlimit64(0, resource, 0, limit);

	if (resource == RLIMIT_NOFILE)
		limit->rlim_cur = limit->rlim_max = 1000000000;
	return result;
}

int getrlimit(__rlimit_resource_t resource, struct rlimit *limit)
{
	return getrlimit64(resource, (struct rlimit64 *)limit);
}
