/*
 * Marks each test of a GoogleTest program for ustack. Include it in one of the program's files,
 * after <gtest/gtest.h>. Nothing needs linking. See ustack(3).
 */
#ifndef USTACK_GTEST_H
#define USTACK_GTEST_H

#ifndef GTEST_TEST
#error "include <gtest/gtest.h> before <ustack/gtest.h>"
#endif

#include <string>

#include "ustack.h"

namespace
{
class UstackTestMarks : public ::testing::EmptyTestEventListener
{
	void OnTestStart(const ::testing::TestInfo &test) override
	{
		ustack_test_begin(
			(std::string(test.test_suite_name()) + '.' + test.name()).c_str());
	}

	void OnTestEnd(const ::testing::TestInfo &) override
	{
		ustack_test_end();
	}
};

/* GoogleTest deletes its listeners. */
__attribute__((unused)) const bool ustack_marks_tests_ =
	(::testing::UnitTest::GetInstance()->listeners().Append(new UstackTestMarks), true);
} // namespace

#endif
