#include <string.h>
#include <unistd.h>

#include "analyzer/trace/manifest.h"

static char *folder;
static char *path;

static struct manifest *round_trip(const struct manifest *manifest)
{
	g_assert_true(manifest_save(manifest, folder, NULL));

	struct manifest *loaded = manifest_load(folder, NULL);

	g_assert_nonnull(loaded);
	return loaded;
}

static void test_round_trip(void)
{
	g_autoptr(Manifest) saved = manifest_create(" sh -c 'a\n[b]\\' \xff");

	saved->status = 3;
	saved->per_call = saved->finished = true;
	manifest_add_problem(saved, "one", false, "first\nsecond");
	manifest_add_problem(saved, "two", true, "%d", 2);

	g_autoptr(Manifest) loaded = round_trip(saved);

	g_assert_cmpstr(loaded->command, ==, " sh -c 'a\n[b]\\' \ufffd");
	g_assert_cmpint(loaded->status, ==, 3);
	g_assert_true(loaded->per_call && loaded->finished && !loaded->attached);
	g_assert_cmpuint(loaded->problems->len, ==, 2);
	g_assert_cmpstr(manifest_problem_at(loaded, 0)->message, ==, "first\nsecond");
	g_assert_false(manifest_problem_at(loaded, 0)->lossy);
	g_assert_cmpstr(manifest_problem_at(loaded, 1)->kind, ==, "two");
	g_assert_true(manifest_problem_at(loaded, 1)->lossy);
}

static void test_unfinished_is_a_loss(void)
{
	g_autoptr(Manifest) saved = manifest_create("true");
	g_autoptr(Manifest) loaded = round_trip(saved);

	g_assert_cmpint(loaded->status, ==, MANIFEST_NO_STATUS);
	g_assert_cmpuint(loaded->problems->len, ==, 1);
	g_assert_cmpstr(manifest_problem_at(loaded, 0)->kind, ==, "unfinished-recording");
	g_assert_true(manifest_problem_at(loaded, 0)->lossy);
}

static void test_absent(void)
{
	g_autoptr(GError) error = NULL;

	unlink(path);
	g_assert_null(manifest_load(folder, &error));
	g_assert_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT);
}

static void assert_refused(const char *text, const char *cause)
{
	g_autoptr(GError) error = NULL;

	g_assert_true(g_file_set_contents(path, text, -1, NULL));
	g_assert_null(manifest_load(folder, &error));
	g_assert_true(g_str_has_prefix(error->message, path));
	g_assert_nonnull(strstr(error->message, cause));
}

static void text_write(const char *text, gsize length)
{
	unlink(path);
	g_assert_true(g_file_set_contents(path, text, length, NULL));
}

static void test_any_change_shows(void)
{
	g_autoptr(Manifest) saved = manifest_create("true");
	const struct manifest_end end = {42, true, 9};
	g_autofree char *text = NULL;
	gsize length;

	saved->finished = true;
	saved->pid = 42;
	g_array_append_val(saved->ends, end);
	manifest_add_problem(saved, "one", true, "lost");

	g_autoptr(Manifest) loaded = round_trip(saved);

	g_assert_cmpint(manifest_find_end(loaded, 0, loaded->pid)->status, ==, 9);
	g_assert_true(manifest_find_end(loaded, 0, 42)->is_signal);
	g_assert_true(g_file_get_contents(path, &text, &length, NULL));
	for (gsize at = 0; at < length; at++) {
		text_write(text, at);
		g_assert_null(manifest_load(folder, NULL));
		text[at] ^= 1 << at % 8;
		text_write(text, length);
		g_assert_null(manifest_load(folder, NULL));
		text[at] ^= 1 << at % 8;
	}
}

static void test_damaged(void)
{
	assert_refused("", "recording");
	assert_refused("rubbish\n", "rubbish");
	assert_refused("[recording]\nversion=3\n", "version 3 is unknown");
	assert_refused("[recording]\nversion=1\ncommand=a\nattached=false\n", "finished");
	assert_refused("[recording]\nversion=1\ncommand=a\nattached=false\nfinished=true\n"
		       "[problem 1]\nkind=a\nmessage=b\n",
		       "lossy");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	folder = g_dir_make_tmp(NULL, NULL);
	path = g_build_filename(folder, MANIFEST_FILE_NAME, NULL);
	g_test_add_func("/manifest/round-trip", test_round_trip);
	g_test_add_func("/manifest/unfinished-is-a-loss", test_unfinished_is_a_loss);
	g_test_add_func("/manifest/absent", test_absent);
	g_test_add_func("/manifest/any-change-shows", test_any_change_shows);
	g_test_add_func("/manifest/damaged", test_damaged);

	int status = g_test_run();

	unlink(path);
	rmdir(folder);
	return status;
}
