#include "analyzer/record/lttng_version.h"

#include <dlfcn.h>

/* LTTNG_TRACE_FORMAT_CTF_1_8, which older headers lack. */
#define FORMAT_CTF_1_8 1

bool lttng_version_has_metadata_timer(void)
{
	return !dlsym(RTLD_DEFAULT, "lttng_channel_set_allocation_policy");
}

void lttng_version_ask_for_ctf_1(struct lttng_session_descriptor *descriptor)
{
	int (*format_set)(struct lttng_session_descriptor *, int) =
		dlsym(RTLD_DEFAULT, "lttng_session_descriptor_set_trace_format");

	if (format_set)
		format_set(descriptor, FORMAT_CTF_1_8);
}
