/*
 * Marks each test case of a Catch2 program for ustack. Include it in one of the program's files,
 * after Catch2's own header. With Catch2 v2 that is the file with main. Nothing needs linking. See
 * ustack(3).
 */
#ifndef USTACK_CATCH2_H
#define USTACK_CATCH2_H

#if defined(TWOBLUECUBES_CATCH_HPP_INCLUDED) || \
	defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED)
#if !defined(CATCH_CONFIG_EXTERNAL_INTERFACES)
#error "with Catch2 v2, include <ustack/catch2.h> in the file that has main"
#endif
#define USTACK_CATCH2_LISTENER_ Catch::TestEventListenerBase
#else
#if !defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#include <catch2/catch_test_case_info.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif
#define USTACK_CATCH2_LISTENER_ Catch::EventListenerBase
#endif

#include "ustack.h"

namespace
{
struct UstackTestMarks : USTACK_CATCH2_LISTENER_ {
	using Base = USTACK_CATCH2_LISTENER_;
	using Base::Base;

	void testCaseStarting(const Catch::TestCaseInfo &test) override
	{
		Base::testCaseStarting(test);
		ustack_test_begin(test.name.c_str());
	}

	void testCaseEnded(const Catch::TestCaseStats &stats) override
	{
		ustack_test_end();
		Base::testCaseEnded(stats);
	}
};
} // namespace

CATCH_REGISTER_LISTENER(UstackTestMarks)

#undef USTACK_CATCH2_LISTENER_

#endif
