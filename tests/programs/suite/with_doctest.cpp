#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <cstdlib>
#include <doctest/doctest.h>
#include <ustack/doctest.h>

static void *volatile seen;

TEST_CASE("has two parts" * doctest::test_suite("shelf"))
{
	std::free(seen = std::malloc(100));
	SUBCASE("one")
	CHECK(seen);
	SUBCASE("two")
	CHECK(seen);
}

TEST_CASE("only checks")
{
	INFO("a message that is too long to be kept inside a string: ", 1);
	CHECK(2 > 1);
}
