#include "analyzer/symbols/bundle_layout.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

char *bundle_path_of_build_id(const char *build_id, const char *suffix)
{
	return g_strdup_printf(".build-id/%.2s/%s%s", build_id, build_id + strnlen(build_id, 2),
			       suffix);
}

char *bundle_path_of_module(const struct module *module, const char *suffix)
{
	if (module->build_id)
		return bundle_path_of_build_id(module->build_id, suffix);

	g_autofree char *identity =
		g_strdup_printf("%" PRIu64 " %" PRIu64 " %" PRIu32 " %s", module->file_bytes,
				module->file_mtime_ns, module->debug_link_crc, module->path);
	g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);

	return g_strconcat("no-build-id/", digest, suffix, NULL);
}

char *bundle_path_of_split_unit(uint64_t id)
{
	return g_strdup_printf("split/%016" PRIx64 ".dwo", id);
}

char *bundle_path_of_perf_map(int32_t pid)
{
	return g_strdup_printf("perf-%" PRId32 ".map", pid);
}
