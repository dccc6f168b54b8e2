// Tests whose own allocations are known, beside much that the framework and set-up allocate.
#include <cstdlib>
#include <future>
#include <gtest/gtest.h>
#include <mutex>
#include <ustack/gtest.h>

namespace
{
void *volatile seen;

void allocate(int count)
{
	for (int i = 0; i < count; i++) {
		seen = std::malloc(100);
		std::free(seen);
	}
	if (std::getenv("REGRESS")) {
		seen = std::malloc(10); // @regress
		std::free(seen);
	}
}

void tables_need()
{
	static const bool is_made = (allocate(50), true);
	static std::once_flag once;

	std::call_once(once, allocate, 70);
	EXPECT_TRUE(is_made);
}

struct Broken {
	Broken()
	{
		allocate(90);
		throw 1;
	}
};

void broken_need()
{
	static const Broken broken;
}

class Fixture : public testing::Test
{
	void SetUp() override
	{
		allocate(2);
	}
};
} // namespace

TEST(Lazy, First)
{
	tables_need();
	allocate(3);
}

TEST(Lazy, Second)
{
	tables_need();
	allocate(3);
}

TEST(Lazy, Throws)
{
	EXPECT_ANY_THROW(broken_need());
	allocate(6);
}

TEST_F(Fixture, Traces)
{
	SCOPED_TRACE("a message that is too long to be kept inside a string");
	allocate(2);
}

TEST(Thread, Async)
{
	std::async(std::launch::async, allocate, 1000).get();
}

TEST(AbortDeathTest, Dies)
{
	EXPECT_DEATH((allocate(500), std::abort()), "");
	allocate(5);
}
