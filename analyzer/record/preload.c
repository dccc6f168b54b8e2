#include "analyzer/record/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/collector/control.h"
#include "analyzer/record/private_folder.h"
#include "analyzer/record/record_error.h"
#include "analyzer/record/session.h"
#include "provider/wire/census.h"
#include "provider/wire/cpu_buffer_locks.h"
#include "provider/wire/shared_memory.h"
#include "provider/wire/watch_protocol.h"

/* Past this a process starts untraced. LTTng's three seconds are too few on a busy machine. */
#define REGISTER_TIMEOUT_MS 20000
/* The provider takes an event that waited this long as a sign that nobody reads the buffers. */
#define STALL_MS (SESSION_BLOCKING_MS - 200)

/** Returns the way from the configured bindir to libdir, which holds under any prefix. */
static char *libdir_from_bindir(void)
{
	g_autofree char *bindir = g_canonicalize_filename(USTACK_BINDIR, "/");
	g_autofree char *libdir = g_canonicalize_filename(USTACK_LIBDIR, "/");
	g_auto(GStrv) from = g_strsplit(bindir, "/", -1);
	g_auto(GStrv) to = g_strsplit(libdir, "/", -1);
	GString *way = g_string_new(".");
	size_t shared = 0;

	while (from[shared] && !g_strcmp0(from[shared], to[shared]))
		shared++;
	for (size_t i = shared; from[i]; i++)
		g_string_append(way, "/..");
	for (size_t i = shared; to[i]; i++)
		g_string_append_printf(way, "/%s", to[i]);
	return g_string_free(way, FALSE);
}

/** LD_PRELOAD has no quoting, so an awkward path is reached through a link. */
static char *library_link(const char *library, const char *file_name, GError **error)
{
	g_autofree char *folder = private_folder_make(error);

	if (!folder)
		return NULL;

	g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, library, -1);
	g_autofree char *link = g_strdup_printf("%s/%s.%.16s", folder, file_name, digest);

	/* It stays: processes that outlive the recording still have it in their environment. */
	if (symlink(library, link) && errno != EEXIST) {
		g_set_error(error, RECORD_ERROR, RECORD_ERROR_FAILED, "cannot create %s: %s", link,
			    g_strerror(errno));
		return NULL;
	}
	return g_steal_pointer(&link);
}

/** Looks in @build_folder, which is relative to the executable's, and then below libdir. */
static char *part_find(const char *build_folder, const char *subfolder, const char *file_name,
		       GError **error)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *bindir = self ? g_path_get_dirname(self) : g_strdup(USTACK_BINDIR);
	g_autofree char *libdir = libdir_from_bindir();
	g_autofree char *installed = g_build_filename(libdir, subfolder, NULL);
	g_autofree char *configured = g_build_filename(USTACK_LIBDIR, subfolder, NULL);
	const char *folders[] = {build_folder, installed, configured};

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		g_autofree char *folder = g_canonicalize_filename(folders[i], bindir);
		g_autofree char *path = g_build_filename(folder, file_name, NULL);

		if (!access(path, R_OK))
			return g_steal_pointer(&path);
	}

	g_autofree char *expected = g_canonicalize_filename(installed, bindir);

	g_set_error(error, RECORD_ERROR, RECORD_ERROR_FAILED,
		    "a part of ustack is missing: there is no %s in %s; install ustack again",
		    file_name, expected);
	return NULL;
}

char *preload_find_library(const char *file_name, GError **error)
{
	g_autofree char *path = part_find("../provider/.libs", "", file_name, error);

	return path && strpbrk(path, PRELOAD_SPECIAL_BYTES) ? library_link(path, file_name, error)
							    : g_steal_pointer(&path);
}

char *preload_find_collector(GError **error)
{
	return part_find(".", "ustack", COLLECTOR_FILE_NAME, error);
}

static char *preload_list(const char *library, const char *user_list)
{
	g_auto(GStrv) entries = g_strsplit_set(user_list ? user_list : "", " :", -1);
	GString *list = g_string_new(library);

	for (char **entry = entries; *entry; entry++) {
		g_autofree char *name = g_path_get_basename(*entry);

		/* A second tracer, such as an outer recording's, would count everything twice. */
		if (**entry && !g_str_has_prefix(name, PROVIDER_FILE_NAME) &&
		    !g_str_has_prefix(name, GUEST_FILE_NAME) &&
		    !g_str_has_prefix(name, CALLS_LIBRARY_NAME))
			g_string_append_printf(list, ":%s", *entry);
	}
	return g_string_free(list, FALSE);
}

/** With 0, removes the variable, so that an inherited value has no say. */
static char **number_set(char **environment, const char *name, uint64_t value)
{
	g_autofree char *text = g_strdup_printf("%" PRIu64, value);

	return value ? g_environ_setenv(environment, name, text, TRUE)
		     : g_environ_unsetenv(environment, name);
}

static bool wants_module_events(char *const *events)
{
	for (char *const *pattern = events; pattern && *pattern; pattern++)
		if (g_str_has_prefix(*pattern, "lttng_ust_statedump:") ||
		    g_str_has_prefix(*pattern, "lttng_ust_lib:") ||
		    g_pattern_match_simple(*pattern, "lttng_ust_statedump:bin_info"))
			return true;
	return false;
}

/** Returns a path to memory that lasts as long as this process, or NULL. */
static char *buffer_locks_make(void)
{
	int fd = memfd_create(CPU_BUFFER_LOCKS_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd < 0)
		return NULL;
	/* Shrunk, it would fault in the program. */
	if (!ftruncate(fd, CPU_BUFFER_LOCKS_BYTES) && !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK))
		return g_strdup_printf("/proc/%d/fd/%d", getpid(), fd);
	close(fd);
	return NULL;
}

static char **text_set(char **environment, const char *name, const char *value)
{
	return value ? g_environ_setenv(environment, name, value, TRUE)
		     : g_environ_unsetenv(environment, name);
}

static char **provider_environment(char **environment, const struct preload_settings *settings)
{
	g_autofree char *locks = settings->blocking ? buffer_locks_make() : NULL;

	environment = text_set(environment, CPU_BUFFER_LOCKS_VARIABLE, locks);
	environment = number_set(environment, "USTACK_STALL_MS", settings->blocking ? STALL_MS : 0);
	environment = number_set(environment, "LTTNG_UST_ALLOW_BLOCKING", settings->blocking);
	/* The provider announces modules itself. LTTng's own walk takes the loader's lock. */
	if (!wants_module_events(settings->events))
		environment = number_set(environment, "LTTNG_UST_WITHOUT_BADDR_STATEDUMP", 1);
	return number_set(environment, "LTTNG_UST_REGISTER_TIMEOUT", REGISTER_TIMEOUT_MS);
}

char **preload_settings_apply(char **environment, const struct preload_settings *settings)
{
	environment = g_environ_unsetenv(environment, CALLS_SOCKET_VARIABLE);
	environment = text_set(environment, SHARED_PATH_VARIABLE, settings->rings_path);
	environment = text_set(environment, SHARED_DOOR_VARIABLE, settings->door);
	environment = text_set(environment, CENSUS_SOCKET_VARIABLE, settings->census_socket);
	environment = number_set(environment, "USTACK_TOKEN", settings->token);
	environment = number_set(environment, "USTACK_SAMPLE", settings->sample_bytes);
	environment = number_set(environment, "USTACK_FREE_STACKS", settings->free_stacks);
	/* The cycle counter is quicker, but cannot order operations against other tracepoints. */
	environment = number_set(environment, "USTACK_FAST_CLOCK", !settings->events);
	return settings->rings_path ? environment : provider_environment(environment, settings);
}

char **preload_environment(const char *library, const struct preload_settings *settings)
{
	g_autofree char *list = preload_list(library, g_getenv("LD_PRELOAD"));

	return preload_settings_apply(g_environ_setenv(g_get_environ(), "LD_PRELOAD", list, TRUE),
				      settings);
}

static bool elf_has_section(Elf *elf, const char *wanted)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    !g_strcmp0(elf_strptr(elf, names, header.sh_name), wanted))
			return true;
	return false;
}

bool preload_misses_exit(const char *executable)
{
	int fd = open(executable, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	bool is_go = elf && elf_has_section(elf, ".note.go.buildid");

	elf_end(elf);
	close(fd);
	return is_go;
}
