/* Short names, whose code is whose, how call paths pair up, and how things are spelled. */
#include <stdlib.h>

#include "analyzer/base/quantity.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/compare/renames.h"
#include "analyzer/format/json_writer.h"
#include "analyzer/report/function_name.h"

static void test_short_names(void)
{
	static const char *const cases[][2] = {
		{"main", "main"},
		{"grow.part.0", "grow"},
		{"a::b(int) const [clone .cold]", "a::b"},
		{"void std::vector<int, std::allocator<int> >::_M_insert<int&>(int&)",
		 "std::vector::_M_insert"},
		{"std::__cxx11::basic_string<char, std::char_traits<char> >::append(char const*)",
		 "std::string::append"},
		{"app::label[abi:cxx11](char const*)", "app::label"},
		{"(anonymous namespace)::helper()", "helper"},
		{"f(int) const::{lambda(std::pair<int, int>)#2}::operator()(int) const",
		 "f::{lambda}"},
		{"f(int)::{lambda(int)}::operator()(int) const", "f::{lambda}"},
		{"auto f()::$_12::operator()<int>(int) const", "f::{lambda}"},
		{"bool operator< <int>(box<int>, box<int>)", "operator<"},
		{"std::ostream& std::operator<< <char>(std::ostream&)", "std::operator<<"},
		{"std::string std::operator+<char, traits<char> >(a&&, a&&)", "std::operator+"},
		{"ptr<a<(1>2)> >::operator->() const", "ptr::operator->"},
		{"box<int>::operator bool() const", "box::operator bool"},
		{"id::operator std::__cxx11::basic_string<char, t<char> >() const",
		 "id::operator std::string"},
		{"_GLOBAL__sub_I__Z6helperi", "{initializer}"},
		{"__static_initialization_and_destruction_0(int, int)", "{initializer}"},
		{"__cxx_global_var_init.3", "{initializer}"},
		{"operator new[](unsigned long)", "operator new[]"},
		{"cooperator<int>(int)", "cooperator"},
		{"decltype ({parm#1}->x) pick<a>(a)", "pick"},
		{"grow<int>(int) requires std::integral<int>", "grow"},
		{"a::b<int>() const & requires (C<int>)&&(D<int>) [clone .cold]", "a::b"},
		{"f<int>() requires std::is_same<int, int>::value", "f"},
		{"f<int>() requires trait<int>::holds||(C<int>)", "f"},
		{"f<int>() requires requires (int) { {parm#1}.x; }", "f"},
		{"f<int>(int) requires C<int>::{lambda()#1}::operator()() const", "f::{lambda}"},
		{"f<int>() requires (sizeof (int))<(4)::$_0::operator()() const", "f::{lambda}"},
		{"f<int>() requires true::{lambda()#1}::operator()() const", "f::{lambda}"},
		{"f<int>() requires n::C<int>::local::get()", "f::local::get"},
		{"f<int>() requires trait<int>::value::local::get()", "f::local::get"},
		{"f()::{lambda(auto:1)#1}::operator()<int>(int) const requires C<int>",
		 "f::{lambda}"},
		{"box@store.base:parts::put(int)", "box::put"},
		{"memcpy@@GLIBC_2.14", "memcpy"},
		{"app::run::{{closure}}::h0123456789abcdef", "app::run::{lambda}"},
		{"<alloc::vec::Vec<T> as core::Clone>::clone", "alloc::vec::Vec::clone"},
		{"core::str::<impl str>::parse", "core::str::parse"},
		{"app::fill::<(u32, [u8; 7])>", "app::fill"},
		{"app::fill::<u16>::{closure#0}", "app::fill::{lambda}"},
		{"<app::Bin<u8> as app::Store>::put::<fn(u8) -> u8>", "app::Bin::put"},
		{"<&mut app::Bin<u8> as app::Store>::put", "app::Bin::put"},
		{"<signal handler called>", "<signal handler called>"},
		{"(", "("},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *name = function_name_shorten(cases[i][0]);

		g_assert_cmpstr(name, ==, cases[i][1]);
	}
	g_assert_cmpstr(function_name_tail("a::b::c::{lambda}", 2), ==, "b::c::{lambda}");
	g_assert_cmpstr(function_name_tail("a::b::operator std::string", 2), ==,
			"b::operator std::string");
	g_assert_true(function_name_matches("b::c", "a::b::c"));
	g_assert_true(function_name_matches("b::*", "a::b::c"));
	g_assert_false(function_name_matches("step", "a::substep"));
}

static void test_any_bytes_shorten(void)
{
	static const char *const pieces[] = {"<", ">",        "(",       ")",          "{",
					     "}", "[",        " ",       "::",         "a",
					     "-", "operator", "{lambda", "$_1",        " const",
					     ".", "\xff",     "@",       " requires ", "::value"};
	g_autoptr(GRand) rand = g_rand_new_with_seed(5);

	for (int round = 0; round < 20000; round++) {
		g_autoptr(GString) text = g_string_new(NULL);

		for (int i = 0; i <= round % 12; i++)
			g_string_append(text,
					pieces[g_rand_int_range(rand, 0, G_N_ELEMENTS(pieces))]);

		g_autofree char *exact = g_strdup(text->str);
		g_autofree char *name = function_name_shorten(exact);

		g_assert_cmpint(name[0], !=, '\0');
	}
}

static enum frame_rank rank_of(const char *own, const char *module, const char *file,
			       const char *name)
{
	const char *const patterns[] = {own, NULL};
	struct own_code rules;

	own_code_init(&rules, patterns, NULL, NULL);

	enum frame_rank rank =
		own_code_rank(&rules, &(struct frame){.module = module, .file = file}, name);

	own_code_deinit(&rules);
	return rank;
}

static void test_own_code(void)
{
	g_assert_cmpint(rank_of(NULL, "/w/app", "/usr/src/app/a.c", "f"), ==, RANK_OWN);
	g_assert_cmpint(rank_of(NULL, "/w/app", "/usr/src/rustc-1.63.0/a.rs", "f"), ==,
			RANK_RUNTIME);
	g_assert_cmpint(rank_of(NULL, "/w/app", "/usr/share/cargo/a.rs", "f"), ==, RANK_RUNTIME);
	g_assert_cmpint(rank_of(NULL, "/w/app", "/usr/share/doc/x/a.c", "f"), ==, RANK_OWN);
	g_assert_cmpint(rank_of(NULL, "/w/app", NULL, NULL), ==, RANK_OWN);
	g_assert_cmpint(rank_of(NULL, "/w/app", "/sdk/usr/include/a.h", "f"), ==, RANK_RUNTIME);
	g_assert_cmpint(rank_of(NULL, "/w/app", NULL, "std::string::append"), ==, RANK_RUNTIME);
	g_assert_cmpint(rank_of(NULL, "/lib/libc.so.6", "./io/a.c", "f"), ==, RANK_RUNTIME);
	g_assert_cmpint(rank_of(NULL, "/usr/lib/libz.so.1", NULL, "f"), ==, RANK_LIBRARY);
	g_assert_cmpint(rank_of(NULL, "/usr/lib/libz.so.1", NULL, NULL), ==, RANK_NAMELESS);
	g_assert_cmpint(rank_of("libz", "/usr/lib/libz.so.1", NULL, "f"), ==, RANK_OWN);
	g_assert_cmpint(rank_of("./src/", "/w/app", "/w/src/x/a.c", "f"), ==, RANK_OWN);
	g_assert_cmpint(rank_of("src", "/w/app", "/w/resrc/a.c", "f"), ==, RANK_LIBRARY);
}

/* Each key is followed by its allocations, as one digit. Returns "KEY BEFORE AFTER;" for each. */
static char *pairings_of(const char *before, const char *after, bool follows_renames)
{
	struct call_paths *sets[] = {call_paths_create(), call_paths_create()};
	GString *text = g_string_new(NULL);

	for (int side = 0; side < 2; side++) {
		g_auto(GStrv) words = g_strsplit_set(side ? after : before, "=,", -1);

		for (char **word = words; *word; word += 2)
			call_paths_intern(sets[side], word[0])->figures.allocations =
				*word[1] - '0';
	}

	g_autoptr(CallPaths) renamed = follows_renames ? renames_follow(sets[0], sets[1]) : NULL;
	g_autoptr(GArray) pairings =
		comparison_pair(renamed ?: sets[0], sets[1], COMPARISON_DEFAULT_TOLERANCE, NULL);

	for (guint i = 0; i < pairings->len; i++) {
		const struct pairing *pairing = &g_array_index(pairings, struct pairing, i);

		g_string_append_printf(text, "%s %d %d;", pairing->key,
				       (int)pairing->before.figures.allocations,
				       (int)pairing->after.figures.allocations);
	}
	call_paths_destroy(sets[0]);
	call_paths_destroy(sets[1]);
	return g_string_free(text, FALSE);
}

static void test_pairing(void)
{
	static const char *const cases[][3] = {
		/* A tail call hid b, or stopped hiding it. */
		{"a > b > c=4", "a > c=4", "a > c 4 4;"},
		{"a > c=6", "a > b > c=4,a > c=2", "a > b > c 6 6;"},
		/* A new caller of an old helper is no such thing, */
		{"a > b > c=4", "a > b > c=4,a > c=4", "a > b > c 4 4;a > c 0 4;"},
		/* and a saving elsewhere does not pay for it. */
		{"a > b > c=4", "a > d > c=4", "a > b > c 4 0;a > d > c 0 4;"},
		{"a > b > c=8", "a > b > c=4,a > c=2", "a > b > c 8 4;a > c 0 2;"},
		{"a=8", "a > b=4", "a 8 0;a > b 0 4;"},
		/* One path becomes two. */
		{"a > c=5", "a > b > c=2,a > d > c=3", "a > d > c 5 5;"},
		/* A real change leaves a tail call beside it alone. */
		{"a > c=5", "a > b > c=5,a > d > c=3", "a > b > c 5 5;a > d > c 0 3;"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *text = pairings_of(cases[i][0], cases[i][1], false);

		g_assert_cmpstr(text, ==, cases[i][2]);
	}
}

static void test_renames(void)
{
	static const char *const cases[][3] = {
		/* A rename holds on every path, also where the figures changed. */
		{"a > b=1,a > b > c=4", "a > x=1,a > x > c=8", "a > x 1 1;a > x > c 4 8;"},
		{"a > b=4", "a > x=7", "a > x 4 7;"},
		/* Figures tell two apart, and equal ones keep their own callees. */
		{"a > b=1,a > c=2", "a > x=2,a > y=1", "a > x 2 2;a > y 1 1;"},
		{"a > b=1,a > c=1,a > b > d=2,a > c > e=3",
		 "a > x=1,a > y=1,a > y > d=2,a > x > e=3",
		 "a > x 1 1;a > x > e 3 3;a > y 1 1;a > y > d 2 2;"},
		/* Two new functions are not both the old one, and a new one elsewhere is neither.
		 */
		{"a > b=4", "a > x=4,a > y=3", "a > x 4 4;a > y 0 3;"},
		{"a > b=4,c=1", "c=1,c > x=3", "a > b 4 0;c 1 1;c > x 0 3;"},
		/* A call that moves to another function, both of which stay. */
		{"b=1,d=1,b > c=4", "b=1,d=1,d > c=4", "b 1 1;d 1 1;d > c 4 4;"},
		{"b=1,d=1,b > c=4", "b=1,d=1,d > c=3", "b 1 1;b > c 4 0;d 1 1;d > c 0 3;"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *found = pairings_of(cases[i][0], cases[i][1], true);

		g_assert_cmpstr(found, ==, cases[i][2]);
	}
}

static void test_spelling(void)
{
	uint64_t count = 0;

	g_assert_cmpstr(COUNT(UINT64_MAX), ==, "18,446,744,073,709,551,615");
	g_assert_cmpstr(SIZE(1023), ==, "1023 B");
	g_assert_cmpstr(SIZE(10239), ==, "10.0 KiB");
	g_assert_cmpstr(DURATION(4100000), ==, "4.10 ms");
	g_assert_cmpstr(SHARE(999, 1000), ==, ">99%");
	g_assert_cmpstr(measure_spell_against(MEASURE_PEAK, 1048577, 1048576).text, ==,
			"1,048,577 bytes");
	g_assert_true(quantity_parse_count("43,344", &count, NULL));
	g_assert_cmpuint(count, ==, 43344);
	g_assert_false(quantity_parse_count("4,33", &count, NULL));
	g_assert_false(quantity_parse_count("1.234", &count, NULL));
}

static void test_json_strings(void)
{
	char *text = NULL;
	size_t length;
	struct json_writer json = {.out = open_memstream(&text, &length)};

	json_string(&json, NULL, "a\"\\\x1b\xff</\xc3\xa9");
	fclose(json.out);
	g_assert_cmpstr(text, ==, "\"a\\\"\\\\\\u001b\xef\xbf\xbd\\u003c/\xc3\xa9\"");
	free(text);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/names/short", test_short_names);
	g_test_add_func("/names/any-bytes", test_any_bytes_shorten);
	g_test_add_func("/names/own-code", test_own_code);
	g_test_add_func("/names/pairing", test_pairing);
	g_test_add_func("/names/renames", test_renames);
	g_test_add_func("/names/spelling", test_spelling);
	g_test_add_func("/names/json-strings", test_json_strings);
	return g_test_run();
}
