#include "analyzer/base/proc_stat.h"

#include <string.h>

#include "analyzer/base/proc_files.h"

GStrv proc_stat_read(pid_t pid)
{
	g_autofree char *text = proc_read(pid, "stat", NULL);
	char *name_start = text ? strchr(text, '(') : NULL;
	/* The name may itself hold spaces and brackets. */
	char *name_end = name_start ? strrchr(name_start, ')') : NULL;

	if (!name_end)
		return NULL;

	g_autofree char *name = g_strndup(name_start + 1, name_end - name_start - 1);

	memset(name_start, '_', name_end - name_start);

	g_auto(GStrv) fields = g_strsplit(text, " ", -1);

	if (g_strv_length(fields) <= PROC_STAT_EXIT_CODE)
		return NULL;
	g_free(fields[PROC_STAT_NAME]);
	fields[PROC_STAT_NAME] = g_steal_pointer(&name);
	return g_steal_pointer(&fields);
}
