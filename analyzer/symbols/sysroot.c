#include "analyzer/symbols/sysroot.h"

#include <glib.h>
#include <string.h>

/* As many as Linux follows. */
#define MAX_LINKS 40

static void walk(const char *root, GString *place, const char *path, int *links_left)
{
	g_auto(GStrv) steps = g_strsplit(path, "/", -1);

	if (path[0] == '/')
		g_string_truncate(place, 0);
	for (char **step = steps; *step; step++) {
		size_t folder_length = place->len;

		if (!strcmp(*step, "..") && place->len)
			g_string_truncate(place, strrchr(place->str, '/') - place->str);
		if (!**step || !strcmp(*step, ".") || !strcmp(*step, ".."))
			continue;
		g_string_append_printf(place, "/%s", *step);

		g_autofree char *here = g_strconcat(root, place->str, NULL);
		g_autofree char *target = *links_left ? g_file_read_link(here, NULL) : NULL;

		if (target) {
			--*links_left;
			g_string_truncate(place, folder_length);
			walk(root, place, target, links_left);
		}
	}
}

char *sysroot_follow(const char *root, const char *path)
{
	GString *place = g_string_new(NULL);
	int links_left = MAX_LINKS;

	walk(root, place, path, &links_left);
	if (!place->len)
		g_string_append_c(place, '/');
	return g_string_free(place, FALSE);
}
