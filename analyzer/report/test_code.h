/* Tells a test's own allocations from those of its framework, and from one-time set-up. */
#pragma once

#include "analyzer/report/resolver.h"

/** Whether @frame is in GoogleTest, GoogleMock, Catch2 or doctest. */
bool test_code_is_framework(const struct report_frame *frame);

/** Whether an allocation at @stack, made while a test is open, counts for that test. */
bool test_code_owns(struct resolver *resolver, uint32_t stack);
