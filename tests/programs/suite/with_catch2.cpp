#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <catch2/catch.hpp>
#endif
#include <cstdlib>
#include <ustack/catch2.h>

static void *volatile seen;

TEST_CASE("shelf.has two parts")
{
	std::free(seen = std::malloc(100));
	SECTION("one")
	CHECK(seen);
	SECTION("two")
	CHECK(seen);
}

TEST_CASE("only checks")
{
	INFO("a message that is too long to be kept inside a string: " << 1);
	CHECK(2 > 1);
}
