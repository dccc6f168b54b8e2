#include <elf.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/record/executable.h"

static char *folder;

static void file_remove(void *path)
{
	unlink(path);
	g_free(path);
}

static char *file_make(const char *name, const void *bytes, size_t length)
{
	char *path = g_build_filename(folder, name, NULL);

	g_test_queue_destroy(file_remove, g_strdup(path));
	g_assert_true(g_file_set_contents(path, bytes, length, NULL));
	return path;
}

static void assert_obstacle(const char *path, const char *expected)
{
	g_autofree char *obstacle = executable_obstacle(path, NULL);

	if (expected)
		g_assert_true(obstacle && strstr(obstacle, expected));
	else
		g_assert_cmpstr(obstacle, ==, NULL);
}

static void test_dynamic_programs_pass(void)
{
	assert_obstacle("/bin/sh", NULL);
	/* The loader has no interpreter, yet it preloads. */
	for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
		if (strstr(module->l_name, "/ld-"))
			assert_obstacle(module->l_name, NULL);
}

static void test_other_architecture(void)
{
	const Elf32_Ehdr header = {
		.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
			    EV_CURRENT},
		.e_type = ET_EXEC,
		.e_machine = EM_68K,
		.e_version = EV_CURRENT,
	};
	g_autofree char *foreign = file_make("foreign", &header, sizeof(header));
	g_autofree char *text = g_strdup_printf("#! %s -x\n", foreign);
	g_autofree char *script = file_make("script", text, strlen(text));

	assert_obstacle(foreign, "foreign is built for another architecture");
	assert_obstacle(script, "foreign is built for another architecture");
}

static void test_odd_files_are_left_to_exec(void)
{
	g_autofree char *empty = file_make("empty", "", 0);
	g_autofree char *cut = file_make("cut", ELFMAG, SELFMAG);
	g_autofree char *text = g_strdup_printf("#!%s/loop", folder);
	g_autofree char *loop = file_make("loop", text, strlen(text));

	assert_obstacle(empty, NULL);
	assert_obstacle(cut, NULL);
	assert_obstacle(loop, NULL);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	folder = g_dir_make_tmp(NULL, NULL);
	g_test_add_func("/executable/dynamic-programs-pass", test_dynamic_programs_pass);
	g_test_add_func("/executable/other-architecture", test_other_architecture);
	g_test_add_func("/executable/odd-files-are-left-to-exec", test_odd_files_are_left_to_exec);

	int status = g_test_run();

	rmdir(folder);
	return status;
}
