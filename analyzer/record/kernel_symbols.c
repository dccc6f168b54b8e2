#include "analyzer/record/kernel_symbols.h"

#include "analyzer/ctf/reader.h"
#include "analyzer/symbols/kallsyms.h"

static void record_skip(G_GNUC_UNUSED const struct record *record, G_GNUC_UNUSED void *data)
{
}

static bool addresses_collect(const char *folder, GArray *addresses, GError **error)
{
	g_autoptr(Reader) reader = reader_create(&(struct reader_options){.handler = record_skip});
	const struct stack_table *stacks = reader_stacks(reader);

	if (!reader_read_paths(reader, (const char *const[]){folder, NULL}, NULL, NULL, error))
		return false;
	for (uint32_t i = 0; i < stack_table_location_count(stacks); i++) {
		const struct location *location = stack_table_location(stacks, i);

		if (location->module && location->module->kind == MODULE_KERNEL)
			g_array_append_val(addresses, location->address);
	}
	return true;
}

static bool addresses_save(const GArray *addresses, const char *folder, GError **error)
{
	g_autofree char *path = g_build_filename(folder, KALLSYMS_FILE_NAME, NULL);
	g_autoptr(Kallsyms) kallsyms = kallsyms_load("/proc/kallsyms", error);

	return kallsyms && kallsyms_save(kallsyms, (const uint64_t *)addresses->data,
					 addresses->len, path, error);
}

bool kernel_symbols_save(const char *folder, GError **error)
{
	g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));

	if (addresses_collect(folder, addresses, error) &&
	    (!addresses->len || addresses_save(addresses, folder, error)))
		return true;
	g_prefix_error(error, "cannot save the kernel's symbols: ");
	return false;
}
