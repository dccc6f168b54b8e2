#include "analyzer/record/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "analyzer/record/record_error.h"

/* The kernel's limits on a chain of scripts, and on a script's first line. */
#define MAX_INTERPRETERS 4
#define MAX_SHEBANG_BYTES 256

struct elf_facts {
	unsigned char word_class;
	unsigned machine;
	bool dynamic;
	bool sanitized;
};

/** Returns the errno that an exec of @path would fail with at once, or 0. */
static int run_fault(const char *path)
{
	struct stat status;

	if (stat(path, &status) || eaccess(path, X_OK))
		return errno;
	return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

bool executable_fail(const char *name, int cause, GError **error)
{
	bool absent = cause == ENOENT || cause == ENOTDIR;
	const char *reason = g_strerror(cause);

	if (absent && !strchr(name, '/'))
		reason = "command not found";
	else if (absent && !access(name, F_OK))
		reason = "its interpreter or dynamic loader is missing";
	return record_fail(
		error, absent ? RECORD_ERROR_COMMAND_NOT_FOUND : RECORD_ERROR_COMMAND_NOT_RUNNABLE,
		"cannot run '%s': %s", name, reason);
}

char *executable_find(const char *name, GError **error)
{
	const char *search_path = g_getenv("PATH");
	int cause = ENOENT;

	if (strchr(name, '/')) {
		cause = run_fault(name);
		if (!cause)
			return g_strdup(name);
	} else if (*name) {
		g_auto(GStrv) folders =
			g_strsplit(search_path ? search_path : "/bin:/usr/bin", ":", -1);

		for (char **folder = folders; *folder; folder++) {
			g_autofree char *path =
				g_build_filename(**folder ? *folder : ".", name, NULL);

			if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
				continue;
			cause = run_fault(path);
			if (!cause)
				return g_steal_pointer(&path);
		}
	}
	executable_fail(name, cause, error);
	return NULL;
}

/** The dynamic loader, run as a command, has no interpreter either. Only it has a soname. */
static bool segment_has_soname(Elf *elf, const GElf_Phdr *segment)
{
	Elf_Data *entries =
		elf_getdata_rawchunk(elf, segment->p_offset, segment->p_filesz, ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
		if (entry.d_tag == DT_SONAME)
			return true;
	return false;
}

/** Whether it calls or holds a sanitizer that replaces the allocator. */
static bool elf_is_sanitized(Elf *elf)
{
	static const char *const marks[] = {"__asan_init", "__hwasan_init", "__msan_init",
					    "__tsan_init", NULL};
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
			continue;

		Elf_Data *symbols = elf_getdata(section, NULL);

		for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
			const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

			/* A weak reference only asks whether there is one. */
			if (name && GELF_ST_BIND(symbol.st_info) == STB_GLOBAL &&
			    g_strv_contains(marks, name))
				return true;
		}
	}
	return false;
}

static bool elf_facts_read(const char *path, struct elf_facts *facts)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	GElf_Ehdr header;
	GElf_Phdr segment;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	bool is_elf = elf && gelf_getehdr(elf, &header);

	if (is_elf)
		*facts = (struct elf_facts){header.e_ident[EI_CLASS], header.e_machine, false,
					    elf_is_sanitized(elf)};
	for (int i = 0; is_elf && !facts->dynamic && gelf_getphdr(elf, i, &segment); i++)
		facts->dynamic = segment.p_type == PT_INTERP || (segment.p_type == PT_DYNAMIC &&
								 segment_has_soname(elf, &segment));
	elf_end(elf);
	close(fd);
	return is_elf;
}

/** Returns the interpreter of the script at @path, or NULL if it is no script. */
static char *script_interpreter(const char *path)
{
	char line[MAX_SHEBANG_BYTES + 1] = {0};
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return NULL;

	bool is_script = read(fd, line, MAX_SHEBANG_BYTES) > 2 && g_str_has_prefix(line, "#!");
	const char *name = line + 2 + strspn(line + 2, " \t");

	close(fd);
	return is_script ? g_strndup(name, strcspn(name, " \t\n")) : NULL;
}

/** Returns the way in which running @path gains privileges, or NULL. */
static const char *privilege_gained(const char *path)
{
	struct statvfs mount;
	struct stat status;

	if (stat(path, &status) || (!statvfs(path, &mount) && mount.f_flag & ST_NOSUID) ||
	    prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
		return NULL;
	if (status.st_mode & S_ISUID && status.st_uid != getuid())
		return "is setuid";
	if (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid())
		return "is setgid";
	if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	return NULL;
}

char *executable_obstacle(const char *path, bool *harmful)
{
	g_autofree char *binary = g_strdup(path);
	struct elf_facts own, facts;

	for (int i = 0; i < MAX_INTERPRETERS; i++) {
		char *interpreter = script_interpreter(binary);

		if (!interpreter)
			break;
		g_free(binary);
		binary = interpreter;
	}

	const char *privilege = privilege_gained(binary);

	if (privilege)
		return g_strdup_printf(
			"%s %s, so the loader ignores LD_PRELOAD and its allocations "
			"are not recorded; record a plain copy of it",
			binary, privilege);
	if (!elf_facts_read(binary, &facts) || !elf_facts_read("/proc/self/exe", &own))
		return NULL;
	if (facts.word_class != own.word_class || facts.machine != own.machine)
		return g_strdup_printf(
			"%s is built for another architecture than the provider, so "
			"its allocations are not recorded; use a ustack built for it",
			binary);
	if (facts.sanitized) {
		if (harmful)
			*harmful = true;
		return g_strdup_printf(
			"%s is built with a sanitizer that has its own allocator, so it runs "
			"without the provider and nothing is recorded; build it without -fsanitize",
			binary);
	}
	if (!facts.dynamic)
		return g_strdup_printf(
			"%s is statically linked, so the provider cannot be preloaded "
			"and its allocations are not recorded; link it dynamically",
			binary);
	return NULL;
}
