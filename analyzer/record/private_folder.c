#include "analyzer/record/private_folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/record/record_error.h"

/* Leaves room for LTTng's sockets below it. */
#define MAX_BASE_BYTES 56

/** Returns why @path will not do, or NULL. */
static const char *folder_claim(const char *path)
{
	struct stat status;

	/* Others may pass through: a program that changes its user still loads the provider. */
	if ((mkdir(path, 0711) && errno != EEXIST) || lstat(path, &status))
		return g_strerror(errno);
	if (!S_ISDIR(status.st_mode) || status.st_uid != getuid() ||
	    status.st_mode & (S_IWGRP | S_IWOTH))
		return "it is not this user's alone";
	return NULL;
}

char *private_folder_make(GError **error)
{
	const char *bases[] = {g_getenv("TMPDIR"), "/tmp", "/dev/shm"};
	g_autoptr(GString) faults = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
		const char *base = bases[i];

		if (!base || !g_path_is_absolute(base) || strlen(base) > MAX_BASE_BYTES ||
		    strpbrk(base, PRELOAD_SPECIAL_BYTES))
			continue;

		g_autofree char *path = g_strdup_printf("%s/ustack-%u", base, getuid());
		const char *fault = folder_claim(path);

		if (!fault)
			return g_steal_pointer(&path);
		g_string_append_printf(faults, "%s: %s; ", path, fault);
	}
	g_set_error(error, RECORD_ERROR, RECORD_ERROR_FAILED,
		    "no folder for temporary files (%sset TMPDIR to a short path)", faults->str);
	return NULL;
}
